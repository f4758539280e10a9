"""`transferbounds predict`: a certified model applied to new tasks."""

import sys
from pathlib import Path
from typing import Any

from transferbounds.api.predict import model_path, predict_with_notes
from transferbounds.data.write import table_format, write_table
from transferbounds.results.folder import Folder


def predict(run: Path, table: Path, *, out: Path, **options: Any) -> None:
    """Apply a certified model to new tasks.

    Args:
        run: The folder that `certify` or `fewshot` wrote, or its model.parquet.
        table: The rows of new tasks. Leave the target empty where it is unknown.
        out: The file to write: a .csv, .tsv, .parquet or .xlsx.
    """
    ending = table_format(Path(out))
    frame, notes = predict_with_notes(run, table, typed=ending in (".parquet", ".xlsx"), **options)
    with Folder(model_path(run).parent, "predict").writing(Path(out)) as temporary:
        guarded = write_table(frame, temporary, ending)
    if guarded:
        notes.append(
            f"An apostrophe was put before text that a spreadsheet would run as a formula "
            f"({guarded:,} cells). Parquet and xlsx need none."
        )
    print(*notes, f"Wrote {len(frame):,} rows to {out}.", sep="\n", file=sys.stderr)
