"""Runs jobs, a stage at a time, in this process. Snakemake makes the same artifacts of them."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from transferbounds.core.paths import STAGES
from transferbounds.pipeline.planner.jobs import PlannedJob
from transferbounds.pipeline.planner.plan import plan_study as plan_study
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.snakemake.job_description import describe_job, git_state
from transferbounds.pipeline.snakemake.stored import Stored, remove_partial_files
from transferbounds.pipeline.worker.execute import execute

Progress = Callable[[int, int, PlannedJob], None]
"""Is told, after each job, how many are done and how many there are."""


@contextmanager
def _one_thread() -> Iterator[None]:
    with ExitStack() as undo:
        # Torch keeps a count of its own, which jobs that overlap would put back wrongly.
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_num_threads, torch.get_num_threads())
        undo.enter_context(threadpool_limits(1))
        yield


def run_jobs(
    wanted: Iterable[PlannedJob],
    root: Path,
    settings: RunSettings,
    progress: Progress = lambda done, total, job: None,
    cores: int | None = 1,
) -> None:
    """Makes what is missing or damaged in `root`, of these jobs and all that they are made from.

    Up to `cores` learners run at once, or one for each core. Each has one thread, so that the
    results do not depend on that number. An embedding runs alone, and has them all.
    """

    cores = cores or os.cpu_count() or 1

    def run(job: PlannedJob) -> PlannedJob:
        # Through JSON, so that the job sees the very values that a worker would.
        description = json.loads(json.dumps(describe_job(job, root, settings, git)))
        execute(description, cores if job.stage == "embedding" else 1)
        return job

    remove_partial_files(root)
    stored = Stored(root)
    waiting, done = stored.lacking(list(wanted)), 0
    git = git_state() if waiting else None
    with _one_thread(), ThreadPoolExecutor(cores) as pool:
        for stage in STAGES:
            each = pool.map if cores != 1 and stage in ("source", "target") else map
            for made in each(run, [job for job in waiting if job.stage == stage]):
                progress(done := done + 1, len(waiting), made)
    stored.remember(waiting)
