"""Plans every study of the working directory."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from transferbounds.core.downloads import Access, NeedsDownload, Reach, accessing
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.paths import RESULTS
from transferbounds.pipeline.planner.capabilities import promise_warnings
from transferbounds.pipeline.planner.documents import inside
from transferbounds.pipeline.planner.jobs import JobMaker, PlannedJob, ancestry
from transferbounds.pipeline.planner.kinds import all_kinds
from transferbounds.pipeline.planner.plugins import load_plugins
from transferbounds.pipeline.planner.settings import RunSettings, config_folder, read_settings
from transferbounds.pipeline.planner.studies import expand_study, read_study

# Is there once a run has used a download. Until then, planning need not look into any cache.
DOWNLOADS_MARKER = RESULTS / ".downloads"


@dataclass(frozen=True)
class RunPlan:
    settings: RunSettings
    jobs: dict[tuple[str, str], PlannedJob]
    # The figure job of every valid study, selected or not.
    figures: dict[str, PlannedJob]
    selected: list[str]
    # What is wrong with studies that were not selected.
    problems: list[str]
    # Studies that need a download, and were not may_download for.
    skipped: list[str]
    # What is likely to make a selected study fail later.
    warnings: list[str]
    # Whether a selected study reads a file from a cache or the network.
    uses_downloads: bool

    def skipped_line(self) -> str:
        if not self.skipped:
            return ""
        return (
            f"Skipped, since they need a download: {', '.join(self.skipped)}. "
            "Run them with --config downloads=true."
        )


def _study_files() -> dict[str, Path]:
    folder = config_folder() / "studies"
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        is_study = path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")
        if is_study and files.setdefault(path.stem, path) != path:
            raise InputError(f"{path}: there is also {files[path.stem]}. Rename one.")
    if not files:
        raise InputError(f"{folder} has no study. Add one; `transferbounds init` writes examples.")
    return files


def _study_names(value: object, files: Collection[str]) -> object:
    """Finds the names behind numbers: Snakemake reads `studies=2024_01` as 202401."""
    if isinstance(value, list):
        return [_study_names(item, files) for item in value]
    if not isinstance(value, int | float | date):
        return value
    names = [name for name in files if repr(value) in _readings(name)]
    if len(names) > 1:
        raise InputError(
            f"--config: studies: {' and '.join(names)} are both read as {value}. "
            f"Put the name in brackets: 'studies=[{names[0]}]'."
        )
    return names[0] if names else str(value)


def _readings(name: str) -> Iterator[str]:
    """The values that Snakemake might make of this name."""
    for read in (int, float, yaml.safe_load):
        with suppress(ValueError, yaml.YAMLError):
            yield repr(read(name))


def plan_study(name: str, document: Mapping[str, Any], settings: RunSettings) -> PlannedJob:
    """The figure job of one study that is given as a document. Its ancestors are the other jobs."""
    all_kinds()
    with accessing(Access(settings.data)):
        return JobMaker(settings.limits).figure(expand_study(name, dict(document), settings))


def make_plan(overrides: Mapping[str, Any]) -> RunPlan:
    """Plans the studies of the working directory. `overrides` holds the values of `--config`."""
    files = _study_files()
    if "studies" in overrides:
        overrides = {**overrides, "studies": _study_names(overrides["studies"], files)}
    settings = read_settings(overrides)
    all_kinds()
    load_plugins(settings.plugins)
    selected = list(files if settings.studies is None else dict.fromkeys(settings.studies))
    if not selected:
        raise InputError("studies: the list is empty. Name a study, or remove the key to run all.")
    unknown = next((name for name in selected if name not in files), None)
    if unknown is not None:
        origin = "--config" if "studies" in overrides else config_folder() / "config.yaml"
        raise InputError(f"{origin}: studies: there is no {unknown!r}. {suggest(unknown, files)}")
    maker = JobMaker(settings.limits)
    figures, problems, fetching = {}, [], []
    may_download = selected if settings.downloads or settings.studies else []
    # What an earlier run made of downloads stays published, and safe from `gc`.
    has_downloaded = DOWNLOADS_MARKER.exists() or (RESULTS / "embedding").is_dir()
    offline: Reach = "cache" if has_downloaded else "none"
    for name, path in files.items():
        access = Access(settings.data, "network" if name in may_download else offline)
        try:
            with inside(path), accessing(access), suppress(NeedsDownload):
                if not re.fullmatch(r"\w[\w-]{0,79}", name):
                    raise InputError("name the file with up to 80 letters, digits, _ and -.")
                figures[name] = maker.figure(read_study(path, settings))
        except InputError as error:
            if name in selected and (name in may_download or not access.fetched):
                raise
            problems.append(str(error))
        if access.fetched and name in selected:
            fetching.append(name)
    maker.code.save()
    skipped = [name for name in fetching if name not in may_download]
    running = [name for name in selected if name not in skipped]
    warnings = []
    if settings.plugins:
        warnings = promise_warnings(ancestry(figures[name] for name in running))
    plan = RunPlan(
        settings=settings,
        jobs=maker.jobs,
        figures=figures,
        selected=running,
        problems=problems,
        skipped=skipped,
        warnings=warnings,
        uses_downloads=fetching != skipped,
    )
    if not running:
        raise InputError(plan.skipped_line())
    return plan
