"""Joins the current studies into `bounds.parquet`, `claims.parquet` and `index.html`."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from transferbounds.core.artifacts.files import read_frame, read_record, write_table
from transferbounds.core.atomic import replacing
from transferbounds.report.tally import claim_order, tally
from transferbounds.tables import write

_NUMBER_COLUMNS = ["study", "name", "text", "value", "low", "high", "replicates"]
_CLAIM_COLUMNS = ["claim", "study", "verdict", "evidence", "statement", "origin", "severity"]


def write_summaries(root: Path, figures: Mapping[str, Path], scale: str) -> None:
    """`figures` has each study's keyed path, less its ending."""
    records = {study: read_record(Path(f"{stem}.parquet")) for study, stem in figures.items()}
    studies = [{**record["params"], **record["meta"]} for record in records.values()]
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
    with replacing(root / "numbers.csv") as temporary:
        write.write_table(pd.DataFrame(numbers, columns=_NUMBER_COLUMNS), temporary, ".csv")
    templates = Environment(
        loader=PackageLoader("transferbounds", "report"), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("index.html")
    with replacing(root / "index.html") as temporary:
        temporary.write_text(
            page.render(studies=studies, claims=claims, counts=tally(claims), scale=scale), "utf-8"
        )
