"""Runs a study in a run's folder, and finds the way back from its artifacts."""

import shutil
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from transferbounds.certification.folder import Folder, study_file
from transferbounds.certification.study import SETTINGS, study_text
from transferbounds.core.artifacts.arrays import read_model
from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.atomic import replacing
from transferbounds.core.examples import Embedding
from transferbounds.core.paths import RESULTS, artifact_path
from transferbounds.core.progress import showing_progress
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.scoring import TaskLosses
from transferbounds.pipeline.kinds.table.stored import read_candidate, read_losses
from transferbounds.pipeline.planner.jobs import JobMaker, PlannedJob, ancestry
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.snakemake.in_process import plan_study, run_jobs
from transferbounds.pipeline.snakemake.publish import publish
from transferbounds.pipeline.snakemake.stored import Stored


class Results:
    """The artifacts of one study."""

    def __init__(self, root: Path, figure: PlannedJob) -> None:
        self.cases = [cell["case"] for cell in figure.params["cells"]]
        self._paths = {
            name: artifact_path(job.stage, job.key, root) for name, job in figure.inputs.items()
        }
        self._read = cache(read_frame)

    def candidate(self, case: str) -> FittedCandidate:
        source = read_model(self._paths[f"{self.cases.index(case)}/source"])
        return read_candidate(source, "certificate")

    def rows(self, case: str, role: str = "certificate") -> pd.DataFrame:
        rows = self._read(self._paths[f"{self.cases.index(case)}/target/table_head"])
        return rows[rows["role"] == role]

    def losses(self, case: str, quantity: str) -> TaskLosses:
        return read_losses(self.rows(case), quantity)

    def curve(self, case: str, quantity: str) -> pd.Series:
        """The mean by the count of labels, on the tasks that have a loss at every count."""
        rows = self.rows(case)
        rows = rows[rows["quantity"] == f"{quantity}_curve"]
        return rows.pivot(index="task", columns="labels", values="value").dropna().mean().dropna()

    def bounds(self) -> pd.DataFrame:
        return read_frame(self._paths["study/bounds/0"])


def run_in_folder(
    folder: Folder, name: str, study: dict[str, Any], cores: int | None, progress: bool
) -> PlannedJob:
    """Writes the study to the folder, where Snakemake can run it too, and runs it here."""
    folder.write_text(study_file(name), study_text(study))
    figure, root = _planned(folder, name, study), folder.path / RESULTS
    _run([figure], root, cores, "Fitting and scoring" * progress)
    publish(root, {name: figure.key}, _settings().scale)
    return figure


def run_study(
    folder: Folder, name: str, study: dict[str, Any], cores: int | None, progress: bool
) -> Results:
    return Results(folder.path / RESULTS, run_in_folder(folder, name, study, cores, progress))


def measure_aside(
    folder: Folder, name: str, study: dict[str, Any], cores: int | None, progress: bool
) -> Results:
    """A study's measurements alone, kept in a subfolder of that name for the next call."""
    figure, root = _planned(folder, name, study), folder.path / name
    targets = [job for job in figure.inputs.values() if job.stage == "target"]
    for job in ancestry(targets):
        if job.stage == "embedding" and not Stored(root).is_whole(job):
            with replacing(artifact_path(job.stage, job.key, root)) as temporary:
                shutil.copyfile(folder.path / job.path, temporary)
    _run(targets, root, cores, name.replace("_", "-").capitalize() * progress)
    return Results(root, figure)


def run_embedding(folder: Folder, spec: Embedding, cores: int | None, doing: str) -> Path:
    """The job that a study would run, ahead of it. `doing` is said unless it is stored already."""
    job, root = JobMaker(_settings().limits).embedding(spec), folder.path / RESULTS
    if doing and not Stored(root).is_whole(job):
        print(doing, file=sys.stderr, flush=True)
    with showing_progress(bool(doing)):
        run_jobs([job], root, _settings(), cores=cores)
    return folder.path / job.path


def _settings() -> RunSettings:
    return RunSettings.model_validate(yaml.safe_load(SETTINGS))


def _planned(folder: Folder, name: str, study: dict[str, Any]) -> PlannedJob:
    def placed(value: Any, key: str = "") -> Any:
        """The study's paths start at its folder."""
        if isinstance(value, dict):
            return {name: placed(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [placed(each) for each in value]
        return folder.path / value if key in ("path", "values") else value

    return plan_study(name, study | {"factory": placed(study["factory"])}, _settings())


def _run(jobs: list[PlannedJob], root: Path, cores: int | None, doing: str) -> None:
    def show(done: int, total: int, job: PlannedJob) -> None:
        line = f"{doing}: {done} of {total} steps"
        if doing and sys.stderr.isatty():
            print(f"\r{line}", end="\n" * (done == total), file=sys.stderr, flush=True)
        elif doing and (done % 10 == 0 or done == total):
            print(line, file=sys.stderr, flush=True)

    with showing_progress(bool(doing)):
        run_jobs(jobs, root, _settings(), show, cores)
