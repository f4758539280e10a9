"""Lists what is in `results/`, and which studies need each artifact."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from transferbounds.core.atomic import PARTIAL
from transferbounds.core.paths import RESULTS, STAGES
from transferbounds.pipeline.planner.jobs import ancestry
from transferbounds.pipeline.planner.plan import make_plan


def key_of(path: Path) -> str:
    return path.name.partition(".")[0]


def artifacts() -> Iterator[tuple[str, Path]]:
    """The stage and the table of every stored job."""
    for stage in STAGES:
        for path in sorted((RESULTS / stage).glob("*.parquet")):
            if path.name == f"{key_of(path)}.parquet":
                yield stage, path


def job_files() -> Iterator[tuple[str, Path]]:
    """Every file that a job wrote: results, checkpoints, logs and what a kill left behind."""
    for stage in STAGES:
        for folder in (RESULTS / stage, RESULTS / "logs" / stage):
            for path in sorted(folder.glob("*")):
                digest = key_of(path).rpartition("-")[2]
                keyed = len(digest) == 16 and set(digest) <= set("0123456789abcdef")
                if path.is_file() and (keyed or path.suffix == PARTIAL):
                    yield stage, path


def studies_by_job(overrides: Mapping[str, Any]) -> dict[tuple[str, str], list[str]]:
    """The studies that need each job, by its stage and key."""
    needed: dict[tuple[str, str], list[str]] = {}
    for study, figure in make_plan({**overrides, "studies": None}).figures.items():
        for job in ancestry([figure]):
            needed.setdefault((job.stage, job.key), []).append(study)
    return needed


def flat_parameters(record: Mapping[str, Any]) -> dict[str, Any]:
    """An artifact's own parameters by dotted name, without the cells that it read."""

    def flatten(prefix: str, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, value in values.items():
            if isinstance(value, dict):
                yield from flatten(f"{prefix}{name}.", value)
            else:
                yield f"{prefix}{name}", with_paths(value)

    def with_paths(value: Any) -> Any:
        """Shows a data file by its path, where the record has the digest of its content."""
        if isinstance(value, list):
            return [with_paths(item) for item in value]
        if isinstance(value, dict):
            return {name: with_paths(item) for name, item in value.items()}
        return paths.get(value, value)

    paths = {digest: path for path, digest in record.get("data", {}).items() if digest != "absent"}
    params = record.get("params", {})
    shown = {
        name: params[name] for name in ("study", "role", "seed", "replicates") if name in params
    }
    size = dict(zip(("tasks", "support", "queries"), params.get("size", ()), strict=False))
    return dict(flatten("", params.get("settings", {}) | shown | size))
