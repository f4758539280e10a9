"""Estimates how many jobs a sweep makes from a few of its cells, since planning all takes long."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from transferbounds.pipeline.planner.planned import PlannedJob

Sweep = Mapping[str, list[Any]]
# The jobs of the cell at one point of a sweep, by their names in it.
JobsAt = Callable[[dict[str, Any]], Mapping[str, PlannedJob]]
_VALUES_TRIED = 6


def _keys(jobs: Mapping[str, PlannedJob], above: str = "") -> Iterator[tuple[str, str]]:
    """The place in the cell and the key of each job, and of those that it is made from."""
    for name, job in jobs.items():
        yield f"{above}/{name}", job.key
        if job.stage != "bounds":
            yield from _keys(job.inputs, f"{above}/{name}")


def _copies(sweep: Sweep, jobs_at: JobsAt) -> Iterator[tuple[str, int]]:
    """The key of each job of the first cell, and how many jobs the sweep has in its place.

    Each swept setting is varied alone. If every value that was tried gives the job a new key, so
    will the others.
    """
    first = {key: values[0] for key, values in sweep.items()}
    tried = {
        key: [dict(_keys(jobs_at(first | {key: value}))) for value in values[:_VALUES_TRIED]]
        for key, values in sweep.items()
    }
    for place, job in _keys(jobs_at(first)):
        copies = 1
        for key, cells in tried.items():
            distinct = len({cell[place] for cell in cells if place in cell})
            copies *= len(sweep[key]) if distinct == len(cells) else distinct
        yield job, copies


def running_totals(cases: Iterable[tuple[Sweep, JobsAt]]) -> Iterator[int]:
    """The jobs so far, after each case. A job that cells share counts once."""
    most: dict[str, int] = {}
    total = 0
    for sweep, jobs_at in cases:
        for job, copies in _copies(sweep, jobs_at):
            total += max(0, copies - most.get(job, 0))
            most[job] = max(copies, most.get(job, 0))
        yield total
