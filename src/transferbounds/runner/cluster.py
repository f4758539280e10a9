"""What a run on a cluster needs besides its profile: groups of jobs, and a check of the account."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.jobs import GroupJob
from snakemake.logging import logger

from transferbounds.core.errors import InputError
from transferbounds.planner.jobs import PlannedJob, ancestry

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


def prepare_slurm(jobs: Iterable[Any]) -> None:
    """Keeps a submission that fails from hanging the run. `jobs` are Snakemake's.

    The Slurm plugin 2.8 reports such an error under the name of the job's rule. A group has no
    rule, so the report itself fails, unseen in its thread, and Snakemake waits for ever.
    """
    from snakemake_executor_plugin_slurm.accounts import validate_account

    GroupJob.rule = property(lambda group: next(iter(group.jobs)).rule)
    # The likeliest such error, which would otherwise come as a traceback for each job and retry.
    given = {str(job.resources.get("slurm_account") or "") for job in jobs if not job.is_local}
    for account in sorted({name for names in given for name in re.findall(r"[^,\s]+", names)}):
        try:
            validate_account(account, logger)
        except (WorkflowError, OSError) as error:
            raise InputError(
                f"slurm_account: cannot use {account!r}, so nothing was submitted. Correct it, or "
                f"leave it out if the cluster keeps no accounts. {' '.join(str(error).split())}"
            ) from None
