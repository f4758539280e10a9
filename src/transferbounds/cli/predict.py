"""`transferbounds predict`: a certified model applied to new tasks."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        metavar="DIR",
        help="the folder that certify or fewshot wrote, or its model.parquet",
    )
    add("table", metavar="TABLE", help="new tasks; leave the target empty where it is unknown")
    add("--out", metavar="FILE", type=Path, required=True, help="a .csv, .tsv, .parquet or .xlsx")
    add(
        "--coverage",
        metavar="P",
        type=float,
        help="add intervals or sets that hold the truth with this chance, such as 0.9",
    )


def run(args: Namespace) -> None:
    from transferbounds.certification.folder import Folder
    from transferbounds.certification.run import model_path, predict_with_notes
    from transferbounds.data.write import table_format, write_table

    ending = table_format(args.out)
    frame, notes = predict_with_notes(
        args.folder, args.table, args.coverage, ending in (".parquet", ".xlsx")
    )
    with Folder(model_path(args.folder).parent, "predict").writing(args.out) as temporary:
        guarded = write_table(frame, temporary, ending)
    if guarded:
        notes.append(
            f"An apostrophe was put before text that a spreadsheet would run as a formula "
            f"({guarded:,} cells). Parquet and xlsx need none."
        )
    print(*notes, f"Wrote {len(frame):,} rows to {args.out}.", sep="\n", file=sys.stderr)
