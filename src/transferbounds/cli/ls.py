"""`transferbounds ls`: stored artifacts with their parameters."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from transferbounds.core.artifacts.files import read_record
from transferbounds.core.errors import InputError, suggest
from transferbounds.pipeline.snakemake.inventory import (
    artifacts,
    config_pairs,
    flat_parameters,
    key_of,
    users,
)

# What a row says of the artifact itself. A kind may have a setting of the same name.
_OWN = ("path", "stage", "bytes")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "filters",
        nargs="*",
        metavar="key=value",
        help="such as stage=source, kind=frozen, study=NAME",
    )
    parser.add_argument(
        "--config",
        nargs="+",
        default=[],
        metavar="key=value",
        help="as in `run`, such as scale=smoke",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list")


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
    return {f"settings.{name}" if name in _OWN else name: value for name, value in found.items()}


def run(args: argparse.Namespace) -> None:
    filters, config = config_pairs(args.filters), config_pairs(args.config)
    try:
        needed, unused = users(config), "not needed by this config"
    except InputError as error:
        print(f"Not showing which studies need what: {error}", file=sys.stderr)
        needed, unused = {}, "?"
    rows = [
        {
            "path": str(path),
            "stage": stage,
            **_parameters(path),
            "study": needed.get((stage, key_of(path)), []),
            "bytes": path.stat().st_size,
        }
        for stage, path in artifacts()
    ]
    known = {name for row in rows for name in row}
    for name, wanted in filters.items():
        if known and name not in known:
            raise InputError(f"No artifact has the parameter {name!r}. {suggest(name, known)}")
        rows = [row for row in rows if name in row and _matches(row[name], wanted)]
    if args.json:
        print(json.dumps(rows))
        return
    for row in rows:
        path, studies, size = row.pop("path"), row.pop("study"), row.pop("bytes")
        del row["stage"]
        print(f"{path}  {size / 1e6:.2f} MB  [{', '.join(studies) or unused}]")
        words = (
            f"{k}={json.dumps(v, separators=(',', ':'))}"
            for k, v in row.items()
            if v not in (None, [])
        )
        print("   ", *words)
    print(f"{len(rows)} artifact(s)")
