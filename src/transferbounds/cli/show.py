"""`transferbounds show`: one artifact, and the artifacts that it was made from."""

import argparse
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from transferbounds.core.artifacts.files import open_verified, read_record
from transferbounds.core.errors import InputError
from transferbounds.pipeline.snakemake.inventory import flat_parameters


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a file under results/")
    parser.add_argument("--json", action="store_true", help="print its metadata and its lineage")


def _lineage(record: dict[str, Any], root: Path, found: dict[str, Any]) -> dict[str, Any]:
    """Every ancestor's metadata by its name; None for one that is deleted or damaged."""
    for name in record.get("inputs", {}).values():
        if name not in found:
            found[name] = None
            with suppress(InputError):
                found[name] = read_record(root / f"{name}.parquet")
            _lineage(found[name] or {}, root, found)
    return found


def _print_tree(
    record: dict[str, Any], root: Path, found: dict[str, Any], seen: set[str], depth: int
) -> None:
    for name in dict.fromkeys(record.get("inputs", {}).values()):
        gone = " (damaged)" if (root / f"{name}.parquet").exists() else " (deleted)"
        note = gone if found[name] is None else " (see above)" if name in seen else ""
        print(f"{'  ' * depth}{name}{note}")
        if not note:
            seen.add(name)
            _print_tree(found[name], root, found, seen, depth + 1)


def run(args: argparse.Namespace) -> None:
    # A picture's metadata is in the table beside it.
    path = args.path.with_suffix(".parquet") if args.path.suffix in (".png", ".pdf") else args.path
    _, record = open_verified(path)
    root = path.resolve().parent
    root = root.parent if "stage" in record else root
    found = _lineage(record, root, {})
    if args.json:
        print(json.dumps({**record, "lineage": found}))
        return
    print(path)
    facts = ("stage", "key", "format", "code", "commit", "dirty", "device", "threads")
    for name, value in (
        {n: record[n] for n in facts if record.get(n) is not None} | flat_parameters(record)
    ).items():
        print(f"  {name}: {value}")
    if "versions" in record:
        print("  versions:", ", ".join(f"{k} {v}" for k, v in record["versions"].items()))
    if found:
        print("made from")
        _print_tree(record, root, found, set(), 1)
