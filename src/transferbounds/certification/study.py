"""The study that `certify` writes, and the way back from its artifacts."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from transferbounds.certification.folder import TABLE, Folder
from transferbounds.core.artifacts.arrays import read_model
from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.paths import RESULTS, artifact_path
from transferbounds.kinds.table.stored import unpack
from transferbounds.learning.choice import Loss
from transferbounds.learning.learners.catalogue import LEARNERS
from transferbounds.learning.prepare import Prepared, TableColumns
from transferbounds.learning.protocols import Fitted
from transferbounds.planner.jobs import PlannedJob
from transferbounds.planner.settings import RunSettings
from transferbounds.runner.in_process import plan_study, run_jobs
from transferbounds.runner.publish import publish

CANDIDATES = [name for name in LEARNERS if name != "guess_median"]
# The table's own limits were checked; the planner's guess assumes that every task is the largest.
SETTINGS = "limits: {samples: 10000000000000, memory_mb: 10000000000000}\n"


class _Quoted(str):
    """A column's name, which must not be read back as a number."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", str(text), '"')
)


def study_text(study: dict[str, Any]) -> str:
    factory = dict(study["factory"])
    factory |= {key: _Quoted(factory[key]) for key in ("task", "target")}
    factory |= {key: [*map(_Quoted, factory[key])] for key in ("features", "categorical")}
    return yaml.dump(
        study | {"factory": factory}, Dumper=_Dumper, sort_keys=False, default_flow_style=None
    )


def certify_study(
    layout: TableColumns, data: Prepared, labels: int, loss: Loss, delta: float, seed: int
) -> dict[str, Any]:
    sizes = pd.concat(pd.Series(tasks.sizes) for tasks in data.tasks.values())
    learners = {name: name for name in CANDIDATES}
    learners["guess"] = "guess_median" if loss == "absolute" else "guess"
    return {
        "question": "How does each learner's loss on a new task fall with its labels?",
        "factory": {
            "kind": "table",
            "path": TABLE,
            "task": layout.task,
            "target": layout.target,
            "features": list(layout.features or ()),
            "categorical": list(layout.categorical),
            "target_type": layout.target_type,
            "target_range": layout.target_range and list(layout.target_range),
            # This and the source's `labels` are coarse, so that most new counts retrain nothing.
            "min_rows": int(sizes[sizes > labels].min()),
            "whole": True,
            "tasks": len(data.tasks["source"]) + len(data.tasks["validation"]),
            "samples": int(sizes.max()),
        },
        "source": {"kind": "table_learner", "labels": 10 if labels <= 25 else 50},
        "target": {"kinds": ["table_head"], "labels": [labels]},
        "bounds": {
            "kinds": ["chosen_case"],
            "delta": delta,
            "loss": "squared" if loss == "squared" else "absolute",
        },
        "cases": {case: {"source.learner": learner} for case, learner in learners.items()},
        "replicates": 1,
        "seed": seed,
        "figure": curve_figure(),
    }


def curve_figure() -> dict[str, Any]:
    return {
        "kind": "curves",
        "x": "labels",
        "ylabel": "error, as a share of the largest possible",
        "guess": False,
        "series": [{"measured": {"role": "certificate", "quantity": "risk_curve"}}],
    }


class Results:
    """The artifacts of one study in a run's folder."""

    def __init__(self, root: Path, figure: PlannedJob) -> None:
        self.cases = [cell["case"] for cell in figure.params["cells"]]
        self._paths = {
            name: artifact_path(job.stage, job.key, root) for name, job in figure.inputs.items()
        }

    def model(self, case: str) -> Fitted:
        return unpack("final", read_model(self._paths[f"{self.cases.index(case)}/source"]))

    def measurements(self) -> pd.DataFrame:
        frames = (
            read_frame(self._paths[f"{index}/target/table_head"]).assign(case=case)
            for index, case in enumerate(self.cases)
        )
        return pd.concat(frames, ignore_index=True)

    def bounds(self) -> pd.DataFrame:
        return read_frame(self._paths["study/bounds/0"])


def run_study(
    folder: Folder, name: str, study: dict[str, Any], cores: int | None, progress: bool
) -> Results:
    """Writes the study to the folder, where Snakemake can run it too, and runs it here."""

    def show(done: int, total: int, job: PlannedJob) -> None:
        line = f"Fitting and scoring: {done + 1} of {total} steps"
        if progress and sys.stderr.isatty():
            print(f"\r{line}", end="\n" * (done + 1 == total), file=sys.stderr, flush=True)
        elif progress and done % 5 == 4:
            print(line, file=sys.stderr, flush=True)

    folder.write_text(f"config/studies/{name}.yaml", study_text(study))
    settings, root = RunSettings.model_validate(yaml.safe_load(SETTINGS)), folder.path / RESULTS
    here = study | {"factory": study["factory"] | {"path": folder.path / TABLE}}
    figure = plan_study(name, here, settings)
    run_jobs([figure], root, settings, show)
    publish(root, {name: figure.key}, settings.scale)
    return Results(root, figure)
