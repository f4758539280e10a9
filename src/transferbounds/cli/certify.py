"""`transferbounds certify`: a table in, a model and its guarantee out."""

import csv
import json
import re
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from transferbounds.core.errors import InputError


def _columns(text: str) -> list[str]:
    return [name for name in next(csv.reader([text], skipinitialspace=True), []) if name]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    # So that `--missing -9,-99` is a value and not an option.
    parser._negative_number_matcher = re.compile(r"-[\d.]")
    add("table", nargs="?", metavar="TABLE", help="CSV, TSV (either gzipped), Parquet or xlsx")
    add("--example", action="store_true", help="use the VerbAgg questionnaire in place of TABLE")
    add("--task", metavar="COL", help="the column that names each row's task, or several: A,B")
    add("--target", metavar="COL", help="the column to predict")
    add("--labels", metavar="N", type=int, help="how many labels a new task will have; may be 0")
    add("--out", metavar="DIR", required=True, help="folder for the model and the report")
    add("--features", metavar="A,B", type=_columns, help="predict from these (default: all others)")
    add("--ignore", metavar="A,B", type=_columns, help="leave these columns out")
    add("--categorical", metavar="A,B", type=_columns, help="these hold codes, not quantities")
    add("--text", metavar="COLS", type=_columns, help="these hold text, for a pretrained model")
    add("--image", metavar="COLS", type=_columns, help="these hold paths from the table's folder")
    add("--encoder", metavar="NAMES", type=_columns, help="models to try: hub names, or folders")
    add("--missing", metavar="CODE,CODE", type=_columns, help="these stand for a gap, such as -999")
    add(
        "--target-type",
        choices=("auto", "classes", "number"),
        help="auto takes words, two values, or at most 10 whole numbers for classes",
    )
    add(
        "--target-range",
        metavar=("LOW", "HIGH"),
        nargs=2,
        type=float,
        help="of a numeric target (default: that of the training tasks)",
    )
    add(
        "--loss",
        choices=("absolute", "squared", "error", "auc", "brier", "log", "balanced"),
        help="the first two for a number, the others for classes (default: absolute, or error)",
    )
    add("--predictions", metavar="COL", help="certify these: values, classes or probabilities")
    add("--against", metavar="COL", help="another model's predictions, to compare with")
    add("--holdout", metavar="A,B", help="test on these tasks, or on those listed in this file")
    add("--order", metavar="COL", help="a task's labels are its first rows in this order")
    add("--worst", metavar="N", type=int, help="name the N worst tasks, in the report too")
    add("--bound", choices=("gaffke", "betting"), help="on the mean (default: gaffke)")
    add("--delta", metavar="D", type=float, help="chance that any bound fails (default: 0.05)")
    add("--seed", metavar="S", type=int, help="fixes the split and every draw (default: 0)")
    add("--cores", metavar="C", type=int, help="learners fitted at once (default: all)")
    add("--json", action="store_true", help="print the result's fields, and nothing else")


def say(text: str) -> None:
    """Print, whatever the terminal's encoding can show."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def run(args: Namespace) -> None:
    from transferbounds.certification import example
    from transferbounds.certification.run import certify

    own = ("table", "example", "json")
    given: dict[str, Any] = {k: v for k, v in vars(args).items() if v is not None and k not in own}
    if args.example == (args.table is not None):
        raise InputError("Give either a TABLE or --example.")
    given = example.OPTIONS | given if args.example else given
    if missing := [f"--{key}" for key in ("task", "target", "labels") if key not in given]:
        raise InputError(f"Add {' and '.join(missing)}; --help explains each.")
    certificate = certify(example.load_example() if args.example else args.table, **given)
    if args.json:
        for warning in certificate.warnings:
            print(f"Warning: {warning}", file=sys.stderr)
        print(json.dumps(certificate.to_json()))
    else:
        say(f"{certificate}\n\nReport: {certificate.out / 'report.html'}")
