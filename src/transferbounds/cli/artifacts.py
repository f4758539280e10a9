"""`transferbounds ls`, `show` and `gc`: look at the artifacts under `results/`, and remove some."""

import sys
from collections import Counter
from contextlib import suppress
from json import dumps
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from transferbounds.cli.kinds import KeyValues, parse_pairs
from transferbounds.core.artifacts.files import open_verified, read_record
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.lock import WORKFLOW_LOCK, locked
from transferbounds.pipeline.snakemake.inventory import (
    artifacts,
    flat_parameters,
    job_files,
    key_of,
    studies_by_job,
)

Record = dict[str, Any]
# What `ls` says of the artifact itself. A kind's setting of the same name gets a prefix.
_ARTIFACT_FIELDS = ("path", "stage", "bytes")
_SHOWN_METADATA = ("stage", "key", "format", "code", "commit", "dirty", "device", "threads")


def ls(
    *filters: Annotated[str, Parameter(metavar="KEY=VALUE")],
    config: KeyValues = (),
    json: bool = False,
) -> None:
    """List stored artifacts by their parameters, with the studies that need them.

    Args:
        filters: List only those that match, such as stage=source, kind=frozen or study=NAME.
        config: As in `run`, such as scale=smoke.
        json: Print a JSON list.
    """
    wanted_values, overrides = parse_pairs(filters), parse_pairs(config)
    try:
        studies, no_study = studies_by_job(overrides), "not needed by this config"
    except InputError as error:
        print(f"Not showing which studies need what: {error}", file=sys.stderr)
        studies, no_study = {}, "?"
    rows = [
        {
            "path": str(path),
            "stage": stage,
            **_parameters(path),
            "study": studies.get((stage, key_of(path)), []),
            "bytes": path.stat().st_size,
        }
        for stage, path in artifacts()
    ]
    known = {name for row in rows for name in row}
    for name, wanted in wanted_values.items():
        if known and name not in known:
            raise InputError(f"No artifact has the parameter {name!r}. {suggest(name, known)}")
        rows = [row for row in rows if name in row and _matches(row[name], wanted)]
    if json:
        print(dumps(rows))
        return
    for row in rows:
        print(
            f"{row['path']}  {row['bytes'] / 1e6:.2f} MB  [{', '.join(row['study']) or no_study}]"
        )
        parameters = [
            f"{name}={dumps(value, separators=(',', ':'))}"
            for name, value in row.items()
            if name not in (*_ARTIFACT_FIELDS, "study") and value not in (None, [])
        ]
        print("   ", *parameters)
    print(f"{len(rows)} artifact(s)")


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(value, list) and not isinstance(wanted, list):
        return any(_matches(item, wanted) for item in value)
    try:
        return bool(value == wanted or float(value) == float(wanted))
    except (TypeError, ValueError):
        return False


def _parameters(path: Path) -> dict[str, Any]:
    try:
        found = flat_parameters(read_record(path))
    except InputError as error:
        print(error, file=sys.stderr)
        return {}
    return {
        f"settings.{name}" if name in _ARTIFACT_FIELDS else name: value
        for name, value in found.items()
    }


def show(path: Path, /, *, json: bool = False) -> None:
    """Show an artifact and what it was made from.

    Args:
        path: A file under results/.
        json: Print its metadata and that of its ancestors as JSON.
    """
    if path.suffix in (".png", ".pdf"):
        # A picture's metadata is in the table beside it.
        path = path.with_suffix(".parquet")
    _, record = open_verified(path)
    folder = path.resolve().parent
    root = folder.parent if "stage" in record else folder
    ancestors = _ancestors(record, root)
    if json:
        print(dumps({**record, "lineage": ancestors}))
        return
    print(path)
    metadata = {name: record[name] for name in _SHOWN_METADATA if record.get(name) is not None}
    for name, value in (metadata | flat_parameters(record)).items():
        print(f"  {name}: {value}")
    if "versions" in record:
        versions = (f"{package} {version}" for package, version in record["versions"].items())
        print("  versions:", ", ".join(versions))
    if ancestors:
        print("made from")
        _print_tree(record, root, ancestors)


def _inputs(record: Record | None) -> list[str]:
    return list(dict.fromkeys((record or {}).get("inputs", {}).values()))


def _ancestors(record: Record, root: Path) -> dict[str, Record | None]:
    """Every ancestor's metadata by its name; None for one that is deleted or damaged."""
    found: dict[str, Record | None] = {}

    def visit(child: Record | None) -> None:
        for name in _inputs(child):
            if name not in found:
                found[name] = None
                with suppress(InputError):
                    found[name] = read_record(root / f"{name}.parquet")
                visit(found[name])

    visit(record)
    return found


def _print_tree(record: Record, root: Path, ancestors: dict[str, Record | None]) -> None:
    printed = set()

    def visit(child: Record | None, indent: str) -> None:
        for name in _inputs(child):
            if ancestors[name] is None:
                state = "damaged" if (root / f"{name}.parquet").exists() else "deleted"
                print(f"{indent}{name} ({state})")
            elif name in printed:
                print(f"{indent}{name} (see above)")
            else:
                print(f"{indent}{name}")
                printed.add(name)
                visit(ancestors[name], indent + "  ")

    visit(record, "  ")


def gc(*, yes: bool = False, dry_run: bool = False, config: KeyValues = ()) -> int:
    """Remove the artifacts that no study needs at any scale, and what killed jobs left.

    Args:
        yes: Do not ask first.
        dry_run: List the files, and remove none.
        config: As in `run`. With scale=NAME, only what that scale needs is kept.
    """
    unneeded = _unneeded_files(parse_pairs(config))
    if not unneeded:
        print("Nothing to remove.")
        return 0
    counts = Counter(unneeded.values())
    stages = ", ".join(f"{count} of {stage}" for stage, count in counts.items())
    megabytes = sum(path.stat().st_size for path in unneeded) / 1e6
    summary = f"{len(unneeded)} files ({stages}; {megabytes:.1f} MB)"
    if dry_run:
        print(*unneeded, f"Would remove {summary}.", sep="\n")
        return 0
    with locked(Path(), WORKFLOW_LOCK):
        if not yes and not _confirmed(f"No study needs {summary}. Remove them?"):
            print("Nothing was removed.")
            return 1
        for path in unneeded:
            path.unlink(missing_ok=True)
    print(f"Removed {summary}.")
    return 0


def _unneeded_files(overrides: dict[str, Any]) -> dict[Path, str]:
    """The stage of each file that no study needs."""
    files = list(job_files())
    if not files:
        return {}
    scales = [overrides["scale"]] if "scale" in overrides else ["smoke", "default", "full"]
    # A study that is too large to run here may have run elsewhere.
    overrides = overrides | {"limits": {"samples": 10**18, "memory_mb": 10**18}}
    needed = {job for scale in scales for job in studies_by_job(overrides | {"scale": scale})}
    return {path: stage for stage, path in files if (stage, key_of(path)) not in needed}


def _confirmed(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        raise InputError("There was no answer, so nothing was removed. Pass --yes to go ahead.")
    return answer.strip().lower() in ("y", "yes")
