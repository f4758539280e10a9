"""Every place where this package reaches past the public interface of Snakemake or a plugin.

Each patch says why no option or plugin interface serves. It is applied only to the versions named
here, and only if what it changes is still there; otherwise Snakemake runs as it would without it.
`test_patches.py` has a test for each that fails once the patch is not needed.
"""

import logging
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from packaging.specifiers import SpecifierSet
from snakemake.jobs import GroupJob
from snakemake.logging import logger

PATCHED_VERSIONS = {
    "snakemake": SpecifierSet(">=9.27,<10"),
    "snakemake-executor-plugin-slurm": SpecifierSet(">=2.8,<3"),
}
# The default of --max-jobs-per-timespan, as jobs and seconds.
DEFAULT_RATE_LIMIT = (100, 1)


def _is_patched(distribution: str) -> bool:
    return PATCHED_VERSIONS[distribution].contains(version(distribution), prereleases=True)


def replace_terminal_handler(make: Callable[[Any], logging.Handler]) -> None:
    """Puts `make(handler)` in the place of the handler that writes to the terminal.

    A logger plugin would be given the same events. But Snakemake sets plugins up before it reads
    the Snakefile, and finds them only among installed packages, which a checkout need not be.
    """
    if not _is_patched("snakemake"):
        return
    for handler in list(logger.handlers):
        if handler.name == "DefaultStreamHandler" and hasattr(handler, "can_color_tty"):
            logger.removeHandler(handler)
            logger.addHandler(make(handler))


def remove_default_rate_limit(scheduler: Any) -> None:
    """Turns off the limit of 100 new jobs a second, which no option can. A user's own limit stays.

    While there is a limit, each round of the scheduler starts a timer for another round, and each
    finished job starts one more such chain. In a long run they fill a core.
    """
    limiter = getattr(scheduler, "job_rate_limiter", None)
    if not _is_patched("snakemake") or limiter is None:
        return
    if (limiter.max_jobs, limiter.timespan) == DEFAULT_RATE_LIMIT:
        scheduler.job_rate_limiter = None


def give_groups_a_rule() -> None:
    """Lets the Slurm plugin report that a group of jobs could not be submitted.

    Its report names `job.rule`, which a group lacks. So the report fails too, unseen in its
    thread, and the run waits for ever.
    """
    if _is_patched("snakemake-executor-plugin-slurm") and not hasattr(GroupJob, "rule"):
        GroupJob.rule = property(lambda group: next(iter(group.jobs)).rule)


def retry_preempted_jobs() -> None:
    """Makes the Slurm plugin count a job that stays PREEMPTED as failed, so that it is retried.

    The plugin waits for Slurm to queue such a job again, which never happens where preemption
    cancels jobs. A job that is queued again leaves that state at once, so one that is in it at two
    queries in a row is over.
    """
    import snakemake_executor_plugin_slurm as plugin

    query = getattr(plugin, "query_job_status", None)
    if not _is_patched("snakemake-executor-plugin-slurm") or query is None:
        return
    times_seen: dict[str, int] = {}

    async def query_and_fail_preempted(*arguments: Any, **options: Any) -> Any:
        states, seconds = await query(*arguments, **options)
        for job_id, state in (states or {}).items():
            times_seen[job_id] = times_seen.get(job_id, 0) + 1 if state == "PREEMPTED" else 0
            if times_seen[job_id] == 2:
                logger.warning(f"Slurm preempted job {job_id}, which counts as a failed attempt.")
            if times_seen[job_id] >= 2:
                states[job_id] = "CANCELLED"
        return states, seconds

    plugin.query_job_status = query_and_fail_preempted
