"""Runs jobs one after another in this process. Snakemake makes the same artifacts of them."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from transferbounds.planner.jobs import JobMaker, PlannedJob
from transferbounds.planner.kinds import all_kinds
from transferbounds.planner.settings import RunSettings
from transferbounds.planner.studies import expand_study
from transferbounds.runner.orders import order_for
from transferbounds.runner.stored import Stored, remove_partial_files
from transferbounds.worker.execute import execute

Progress = Callable[[int, int, PlannedJob], None]
"""Is told, before each job, how many are done and how many there are."""


def plan_study(name: str, document: Mapping[str, Any], settings: RunSettings) -> PlannedJob:
    """The figure job of a study. A data file has the same key by whatever path it is named."""
    all_kinds()
    return JobMaker(settings.limits).figure(expand_study(name, dict(document), settings))


def run_jobs(
    wanted: Iterable[PlannedJob],
    root: Path,
    settings: RunSettings,
    progress: Progress = lambda done, total, job: None,
) -> None:
    """Makes what is missing or damaged in `root`, of these jobs and all that they are made from."""
    remove_partial_files(root)
    stored = Stored(root)
    waiting = stored.lacking(list(wanted))
    for done, job in enumerate(waiting):
        progress(done, len(waiting), job)
        # Through JSON, so that the job sees the very values that a worker would.
        order = json.loads(json.dumps(order_for(job, root, settings)))
        threads = settings.threads if job.trains else 1
        with threadpool_limits(threads):
            execute(order, threads)
    stored.remember(waiting)
