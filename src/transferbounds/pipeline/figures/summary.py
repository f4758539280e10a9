"""Joins the current studies into the page and the tables of a run, and exports each."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from transferbounds.core.artifacts.files import read_frame, read_record, write_table
from transferbounds.core.atomic import replacing
from transferbounds.data import write
from transferbounds.pipeline.figures import latex
from transferbounds.pipeline.figures.front_page import render
from transferbounds.pipeline.figures.scope import Scope
from transferbounds.pipeline.figures.tally import claim_order

_NUMBER_COLUMNS = ["study", "name", "text", "value", "low", "high", "replicates"]
_CLAIM_COLUMNS = ["claim", "study", "verdict", "evidence", "statement", "origin", "severity"]
_FIRST = ["letter", "panel", "quantity", "series", "along", "x", "name"]


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8")


def _write_csv(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as temporary:
        write.write_table(table, temporary, ".csv")


def export(root: Path, study: str, table: Path) -> None:
    """Writes the numbers in a figure's `table` as CSV and LaTeX, and the figure's own LaTeX."""
    record, plotted = read_record(table), read_frame(table)
    plotted = plotted[[*dict.fromkeys([*(name for name in _FIRST if name in plotted), *plotted])]]
    _write_csv(root / f"tables/{study}.csv", plotted)
    _write_text(root / f"tables/{study}.tex", latex.tables(record["params"]["question"], plotted))
    _write_text(root / f"figures/{study}.tex", latex.figure(record["params"] | record["meta"]))


def write_summaries(root: Path, figures: Mapping[str, Path], scope: Scope) -> None:
    """`figures` has each study's keyed path, less its ending."""
    records = [read_record(Path(f"{stem}.parquet")) for stem in figures.values()]
    studies = [record | record["params"] | record["meta"] for record in records]
    claims = [{**claim, "study": study["study"]} for study in studies for claim in study["claims"]]
    record = {"inputs": {study: f"figure/{stem.name}" for study, stem in figures.items()}}
    bounds = [read_frame(Path(f"{stem}.bounds.parquet")) for stem in figures.values()]
    write_table(root / "bounds.parquet", pd.concat(bounds, ignore_index=True), record)
    claims.sort(key=lambda claim: claim_order(claim["claim"]))
    table = pd.DataFrame(claims, columns=_CLAIM_COLUMNS, dtype="str")
    write_table(root / "claims.parquet", table, record)
    numbers = [
        {"study": study["study"], "name": name, **number}
        for study in studies
        for name, number in study["numbers"].items()
        if "missing" not in number
    ]
    _write_csv(root / "numbers.csv", pd.DataFrame(numbers, columns=_NUMBER_COLUMNS))
    _write_text(root / "index.html", render(studies, claims, scope))
