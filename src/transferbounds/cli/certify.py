"""`transferbounds certify`: a table in, a model and its guarantee out."""

import re
from argparse import ArgumentParser, Namespace

from transferbounds.cli.outcome import add_common_options, given_options, names, show_outcome
from transferbounds.core.errors import InputError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    # So that `--missing -9,-99` is a value and not an option.
    parser._negative_number_matcher = re.compile(r"-[\d.]")
    add("table", nargs="?", metavar="TABLE", help="CSV, TSV (either gzipped), Parquet or xlsx")
    add("--example", action="store_true", help="use the VerbAgg questionnaire in place of TABLE")
    add("--task", metavar="COL", help="the column that names each row's task, or several: A,B")
    add("--target", metavar="COL", help="the column to predict")
    add("--labels", metavar="N", type=int, help="how many labels a new task will have; may be 0")
    add("--features", metavar="A,B", type=names, help="predict from these (default: all others)")
    add("--ignore", metavar="A,B", type=names, help="leave these columns out")
    add("--categorical", metavar="A,B", type=names, help="these hold codes, not quantities")
    add("--text", metavar="COLS", type=names, help="these hold text, for a pretrained model")
    add("--image", metavar="COLS", type=names, help="these hold paths from the table's folder")
    add("--encoder", metavar="NAMES", type=names, help="models to try: hub names, or folders")
    add("--missing", metavar="CODE,CODE", type=names, help="these stand for a gap, such as -999")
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
    add_common_options(parser)


def run(args: Namespace) -> None:
    from transferbounds.certification import example
    from transferbounds.certification.run import certify

    given = given_options(args, "table", "example")
    if args.example == (args.table is not None):
        raise InputError("Give either a TABLE or --example.")
    given = example.OPTIONS | given if args.example else given
    if missing := [f"--{key}" for key in ("task", "target", "labels") if key not in given]:
        raise InputError(f"Add {' and '.join(missing)}; --help explains each.")
    certificate = certify(example.load_example() if args.example else args.table, **given)
    show_outcome(certificate, args.json)
