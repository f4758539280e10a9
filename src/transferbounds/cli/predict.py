"""`transferbounds predict`: a certified model applied to new tasks."""

import sys
import warnings
from pathlib import Path
from typing import Any

from transferbounds.api import predict as library


def predict(run: Path, table: Path, *, out: Path, **options: Any) -> None:
    """Apply a certified model to new tasks.

    Args:
        run: The folder that `certify` or `fewshot` wrote, or its model.parquet.
        table: The rows of new tasks. Leave the target empty where it is unknown.
        out: The file to write: a .csv, .tsv, .parquet or .xlsx.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", library.PredictionWarning)
        result = library.predict(run, table, out=out, **options)
    for note in dict.fromkeys(str(each.message) for each in caught):
        print(note, file=sys.stderr)
    print(f"Wrote {len(result):,} rows to {out}.", file=sys.stderr)
