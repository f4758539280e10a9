"""What `certify` and `fewshot` have in common on the command line."""

import csv
import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any


def names(text: str) -> list[str]:
    return [name for name in next(csv.reader([text], skipinitialspace=True), []) if name]


def add_common_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="folder for the model and the report")
    add("--bound", choices=("gaffke", "betting"), help="on the mean (default: gaffke)")
    add("--delta", metavar="D", type=float, help="chance that any bound fails (default: 0.05)")
    add("--seed", metavar="S", type=int, help="fixes the split and every draw (default: 0)")
    add("--cores", metavar="C", type=int, help="default: all")
    add("--json", action="store_true", help="print JSON alone")


def given_options(args: Namespace, *without: str) -> dict[str, Any]:
    return {k: v for k, v in vars(args).items() if v is not None and k not in ("json", *without)}


def say(text: str) -> None:
    """Print, whatever the terminal's encoding can show."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def show_outcome(certificate: Any, as_json: bool) -> None:
    if as_json:
        for warning in certificate.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
        print(json.dumps(certificate.to_json()))
    else:
        say(f"{certificate}\n\nReport: {certificate.out / 'report.html'}")
