"""What a run on a cluster needs besides its profile: groups of jobs, and guards against hangs."""

import hashlib
import re
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.jobs import GroupJob
from snakemake.logging import logger

from transferbounds.core.errors import InputError
from transferbounds.pipeline.planner.jobs import PlannedJob, ancestry

_SHORT_SECONDS = 60


def groups(figures: Mapping[str, PlannedJob]) -> dict[PlannedJob, str]:
    """The group of each short job behind these studies' figures.

    A group fails as a whole, and waits for the inputs of all its members. So it holds only jobs
    that the very same studies need, which any one failure would stop anyway. It also stays in one
    stage, and so can form no cycle.
    """
    users: dict[PlannedJob, list[str]] = {}
    for study, figure in sorted(figures.items()):
        for job in ancestry([figure]):
            users.setdefault(job, []).append(study)
    return {
        job: f"{kind_of_group(job.stage)}_{_label(studies)}"
        for job, studies in users.items()
        if not job.trains and job.cost.seconds <= _SHORT_SECONDS
    }


def kind_of_group(stage: str) -> str:
    """The name under which a profile's `group-components` sets the size of a stage's groups."""
    return f"short_{stage}"


def _label(studies: list[str]) -> str:
    if len(studies) == 1:
        return studies[0]
    return f"shared_{hashlib.sha256(' '.join(studies).encode()).hexdigest()[:12]}"


def prepare_slurm(workflow: Any) -> None:
    """Mends the two ways in which the Slurm plugin 2.8 waits for ever."""
    # It reports a failed submission under the name of the job's rule. A group has none, so the
    # report fails too, unseen in its thread.
    GroupJob.rule = property(lambda group: next(iter(group.jobs)).rule)
    # It asks `sacct` how jobs are doing, even where no database stands behind that.
    shown = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True).stdout
    if re.search(r"^AccountingStorageType *= *(accounting_storage/none|\(null\))", shown, re.M):
        workflow.executor_settings.status_command = "squeue"
    _check_accounts(workflow.dag.needrun_jobs())


def _check_accounts(jobs: Iterable[Any]) -> None:
    """Once, where the plugin would print a traceback for every job and retry."""
    from snakemake_executor_plugin_slurm.accounts import validate_account

    given = {str(job.resources.get("slurm_account") or "") for job in jobs if not job.is_local}
    for account in sorted({name for names in given for name in re.findall(r"[^,\s]+", names)}):
        try:
            validate_account(account, logger)
        except WorkflowError as error:
            raise InputError(
                f"slurm_account: cannot use {account!r}, so nothing was submitted. Correct it, or "
                f"leave it out if the cluster keeps no accounts. {' '.join(str(error).split())}"
            ) from None
