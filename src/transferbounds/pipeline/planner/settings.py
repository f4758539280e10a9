"""The settings of a run: `config/config.yaml`, overlaid with Snakemake's `--config`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import DirectoryPath, Field

from transferbounds.core.errors import InputError
from transferbounds.core.paths import workflow_root
from transferbounds.core.specs import Count, DataFile, NonNegative, Settings, Several
from transferbounds.pipeline.planner.documents import inside, read_yaml, validate

CONFIG = Path("config")


class Limits(Settings):
    """A study past one of these is refused before any job runs."""

    jobs: Count = 20_000
    """Jobs of one study."""
    samples: Count = 200_000_000
    """Samples in one factory artifact, over all its replicates."""
    memory_mb: Count = 32_000
    """Memory that one job is expected to need."""


class RunSettings(Settings):
    """None of these is part of a key, except through the overrides that `scale` selects."""

    studies: Several[str] | None = None
    """Names of the studies to run; all of `config/studies` if unset."""
    scale: Literal["smoke", "default", "full"] = "default"
    """Which of a study's `scales` applies: toy size, laptop size or cluster size."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where torch trains. On a cluster only `cuda` asks for a GPU."""
    gpu_partition: str | None = None
    """The Slurm partition for the jobs that ask for a GPU, if it is not that of the others."""
    data: DirectoryPath | None = None
    """A folder in which data files are looked for before they are downloaded."""
    downloads: bool = False
    """Also run the studies that need a download. Naming one in `studies` runs it too."""
    plugins: Several[DataFile] = ()
    """Your Python files that add kinds."""
    threads: Count = 1
    """Threads of a training job. More than 1 may change the last digits of its results."""
    checkpoint_seconds: NonNegative = 120
    """Time between the checkpoints of a training job."""
    limits: Limits = Field(default_factory=Limits)
    """What counts as too large."""


def config_folder() -> Path:
    """The working directory's `config`, if it has studies; otherwise the packaged one."""
    if (CONFIG / "studies").is_file():
        raise InputError(f"{CONFIG / 'studies'} is a file. Make it a folder, a study to a file.")
    return CONFIG if (CONFIG / "studies").is_dir() else workflow_root() / CONFIG


def read_settings(overrides: Mapping[str, Any]) -> RunSettings:
    path = config_folder() / "config.yaml"
    with inside(path):
        stored = read_yaml(path) if os.path.lexists(path) else {}
        validate(RunSettings, stored)
    merged = {**stored, **overrides}
    if isinstance(overrides.get("limits"), Mapping):
        merged["limits"] = {**stored.get("limits", {}), **overrides["limits"]}
    with inside("--config or --configfile"):
        return validate(RunSettings, merged)
