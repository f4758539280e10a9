"""Runs a study in a run's folder, and finds the way back from its artifacts."""

import sys
from pathlib import Path
from typing import Any

import yaml

from transferbounds.core.paths import RESULTS
from transferbounds.core.progress import showing_progress
from transferbounds.pipeline.planner.jobs import PlannedJob
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.snakemake.in_process import plan_study, run_jobs
from transferbounds.pipeline.snakemake.publish import publish
from transferbounds.results.folder import Folder
from transferbounds.results.study import SETTINGS, exported_files, study_text


def run_in_folder(
    folder: Folder, name: str, study: dict[str, Any], cores: int | None, progress: bool
) -> PlannedJob:
    """Writes the study to the folder, where Snakemake can run it too, and runs it here."""
    folder.write_text(exported_files(name)[-1], study_text(study))
    figure, root = _planned(folder, name, study), folder.path / RESULTS
    _run([figure], root, cores, "Fitting and scoring" * progress)
    publish(root, {name: figure.key}, _settings().scale)
    return figure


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
