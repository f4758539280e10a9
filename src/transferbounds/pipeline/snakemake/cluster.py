"""What a run on a cluster needs besides its profile: requests, groups, and checks of Slurm."""

import hashlib
import re
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from transferbounds.core.errors import InputError
from transferbounds.pipeline.planner.jobs import PlannedJob, ancestry
from transferbounds.pipeline.snakemake.patches import give_groups_a_rule, retry_preempted_jobs

_SHORT_SECONDS = 60
_START_MB, _START_MB_WITH_TORCH = 600, 1200
_START_MINUTES = 5
# The Slurm plugin asks how its jobs are doing at least every 180 seconds.
_LEAST_JOB_AGE_SECONDS = 200


def megabytes(job: PlannedJob) -> float:
    """The memory that a job asks for at its first attempt."""
    return job.cost.memory_mb + (_START_MB_WITH_TORCH if job.trains else _START_MB)


def minutes(job: PlannedJob) -> float:
    """The time that a job asks for at its first attempt."""
    return job.cost.seconds / 60 + _START_MINUTES


def groups(figures: Mapping[str, PlannedJob]) -> dict[PlannedJob, str]:
    """The group of each short job behind these studies' figures.

    A group fails as a whole, and waits for the inputs of all its members. So it holds only jobs
    that the very same studies need, which any one failure would stop anyway. It also stays in one
    stage, and so can form no cycle.
    """
    studies_by_job: dict[PlannedJob, list[str]] = {}
    for study, figure in sorted(figures.items()):
        for job in ancestry([figure]):
            studies_by_job.setdefault(job, []).append(study)
    return {
        job: f"{group_family(job.stage)}_{_label(studies)}"
        for job, studies in studies_by_job.items()
        if not job.trains and job.cost.seconds <= _SHORT_SECONDS
    }


def group_family(stage: str) -> str:
    """The name under which a profile's `group-components` sets the size of a stage's groups."""
    return f"short_{stage}"


def _label(studies: list[str]) -> str:
    if len(studies) == 1:
        return studies[0]
    return f"shared_{hashlib.sha256(' '.join(studies).encode()).hexdigest()[:12]}"


def prepare_slurm(workflow: Any) -> None:
    """Before the first submission, rules out the ways in which the Slurm plugin waits for ever."""
    give_groups_a_rule()
    retry_preempted_jobs()
    config = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True).stdout
    choose_status_command(workflow.executor_settings, config)
    _check_accounts(workflow.dag.needrun_jobs())


def choose_status_command(executor_settings: Any, slurm_config: str) -> None:
    """Uses `squeue` where Slurm has no accounting database, since `sacct` then reports nothing."""
    no_database = r"^AccountingStorageType *= *(accounting_storage/none|\(null\))"
    if not re.search(no_database, slurm_config, re.MULTILINE):
        return
    # `squeue` forgets a finished job after MinJobAge. If that is under three times the first pause
    # between queries, the plugin also goes back to `sacct`.
    needed = max(_LEAST_JOB_AGE_SECONDS, 3 * executor_settings.init_seconds_before_status_checks)
    job_age = re.search(r"^MinJobAge *= *(\d+)", slurm_config, re.MULTILINE)
    if job_age and int(job_age[1]) < needed:
        raise InputError(
            f"This Slurm has no accounting database, and its MinJobAge is {job_age[1]} s, so "
            "Snakemake could not learn how jobs end. Nothing was submitted. Have MinJobAge set to "
            f"{needed} or more, or run without the Slurm profile inside one allocation."
        )
    executor_settings.status_command = "squeue"


def _check_accounts(jobs: Iterable[Any]) -> None:
    """Checks each account once. The plugin would print a traceback for every job and retry."""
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
