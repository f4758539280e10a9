"""The heaviest cell of each subject at the full scale, against what its rules request.

Each job runs in a process of its own, as on a cluster. Samples and networks keep their full size.
Replicates and some counts of tasks are cut, and the planner's costs scale the time back up.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from benchmarks.timing import Row, at_most, usage
from transferbounds.pipeline.planner.jobs import PlannedJob, ancestry
from transferbounds.pipeline.planner.plan import plan_study
from transferbounds.pipeline.planner.settings import RunSettings, config_folder
from transferbounds.pipeline.snakemake.cluster import megabytes, minutes
from transferbounds.pipeline.snakemake.job_description import describe_job

_WORKER = "transferbounds.pipeline.worker.__main__"
_SETTINGS = RunSettings(scale="full", device="cpu")


class Heaviest(NamedTuple):
    """The job of this kind that should take longest, with all that it is made from."""

    study: str
    kind: str
    cuts: dict[str, Any]


_FEW = {"validation": 2, "certificate": 2, "truth": 6}
CELLS = {
    "tasks and pac_bayes": Heaviest("pac_bayes_sizes", "gaussian_posterior", {}),
    "fine_tuning": Heaviest("fine_tuning", "scratch", {"target.tasks": _FEW}),
    "sign_networks": Heaviest("sign_network_bounds", "worst_layer", {}),
    "stability": Heaviest("self_taught", "sparse_bases", {}),
    "finite_families": Heaviest("compatibility_gap", "compatibility", {}),
    "heldout": Heaviest("coverage", "pooled_queries", {"replicates": 20}),
    "table": Heaviest("certify_coverage", "certify_redraws", {}),
    "episodes": Heaviest("few_shot_learners", "maml", {}),
    # This one downloads ResNet-18.
    "encoders": Heaviest("tuned_images", "fine_tuned_encoder", {}),
}


def _jobs(cell: Heaviest, cuts: dict[str, Any]) -> list[PlannedJob]:
    document = yaml.safe_load((config_folder() / f"studies/{cell.study}.yaml").read_text())
    document["scales"]["full"] |= cuts
    jobs = ancestry([plan_study(cell.study, document, _SETTINGS)])
    of_kind = (job for job in jobs if job.specs[0].kind == cell.kind)
    return ancestry([max(of_kind, key=lambda job: job.cost.seconds)])


def _shares(job: PlannedJob, whole: PlannedJob, folder: Path) -> tuple[float, float, str]:
    """Of the memory and the time that `whole` requests, by a run of its smaller form `job`."""
    order = describe_job(job, folder, _SETTINGS)
    log = Path(order["log"])
    log.parent.mkdir(parents=True, exist_ok=True)
    log.with_suffix(".json").write_text(json.dumps(order))
    libraries = ", ".join(name for name in order["libraries"] if "." not in name)
    script = f"import {libraries}, sys; from {_WORKER} import main; sys.exit(main(sys.argv[1]))"
    used = usage([sys.executable, "-c", script, str(log.with_suffix(".json"))], folder)
    (work,) = map(float, re.findall(r"^work: (\S+)", log.read_text(), re.M))
    # The libraries were imported before the work began, since that time does not scale.
    seconds = used.cpu - work + work * whole.cost.seconds / job.cost.seconds
    asked_mb, asked_minutes = megabytes(whole), minutes(whole)
    detail = (
        f"{whole.key.rpartition('-')[0]}: {used.peak_mb:,.0f} of {asked_mb:,.0f} MB; "
        f"{work:.1f} CPU s, so {seconds / 60:,.1f} of {asked_minutes:,.0f} minutes"
    )
    return used.peak_mb / asked_mb, seconds / 60 / asked_minutes, detail


def measure(subjects: Sequence[str] = tuple(CELLS)) -> Iterator[Row]:
    for subject in subjects:
        cell = CELLS[subject]
        pairs = list(zip(_jobs(cell, {"replicates": 1} | cell.cuts), _jobs(cell, {}), strict=True))
        with tempfile.TemporaryDirectory() as name:
            found = {pair: _shares(*pair, Path(name)) for pair in pairs}
        # A factory that was cut to a few tasks spends its time on loading, which does not scale.
        kept = (
            shares
            for (job, whole), shares in found.items()
            if job.params.get("size") == whole.params.get("size")
        )
        memory, time, details = zip(*kept, strict=True)
        work = f"The heaviest cell of {subject}: the largest share of a request"
        yield at_most(work, max(*memory, *time), 1, "\n    ".join(details))
