"""Joins the current studies into the page and the tables of a run, and exports each study."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from transferbounds.core.artifacts.files import read_frame, read_record, write_table
from transferbounds.core.atomic import replacing
from transferbounds.data import write
from transferbounds.pipeline.figures import latex
from transferbounds.pipeline.figures.scope import Scope, headlines, subject_order
from transferbounds.pipeline.figures.tally import SEVERITIES, Claim, claim_order, find_faults, tally

_NUMBER_COLUMNS = ["study", "name", "text", "value", "low", "high", "replicates"]
_CLAIM_TEXTS = ["claim", "study", "verdict", "evidence", "statement", "origin", "severity", "fault"]
_CLAIM_TYPES = dict.fromkeys(_CLAIM_TEXTS, "str") | {"matters": "bool"}
_FIRST_COLUMNS = ["letter", "panel", "quantity", "series", "along", "x", "name"]


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8")


def _write_csv(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as temporary:
        write.write_table(table, temporary, ".csv")


def export(root: Path, study: str, table: Path) -> None:
    """Writes a study's numbers as CSV and LaTeX, and the LaTeX that includes its figure.

    Args:
        root: The folder of results.
        study: The study's name.
        table: The result of its figure job.
    """
    record, plotted = read_record(table), read_frame(table)
    first = [column for column in _FIRST_COLUMNS if column in plotted]
    plotted = plotted[first + [column for column in plotted if column not in first]]
    _write_csv(root / f"tables/{study}.csv", plotted)
    _write_text(root / f"tables/{study}.tex", latex.tables(record["params"]["question"], plotted))
    _write_text(root / f"figures/{study}.tex", latex.figure(record["params"] | record["meta"]))


def _front_page(records: Mapping[str, Any], claims: Sequence[Claim], scope: Scope) -> str:
    """`index.html`: the headline findings, the studies by subject, and the claims."""
    # What the job found, such as the judged finding, replaces what the study declared.
    studies = {name: record | record["params"] | record["meta"] for name, record in records.items()}
    leading = headlines({name: record["params"] for name, record in records.items()})
    subjects: dict[str, list[Any]] = {}
    for name in dict.fromkeys([*leading, *studies]):
        subjects.setdefault(studies[name]["subject"], []).append(studies[name])
    templates = Environment(
        loader=PackageLoader("transferbounds", "pipeline/figures"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("index.html").render(
        studies=list(studies.values()),
        leading=[studies[name] for name in leading],
        subjects=[(name, subjects[name]) for name in sorted(subjects, key=subject_order)],
        claims=claims,
        counts=tally(claims),
        faults=find_faults(claims),
        severities=SEVERITIES,
        verdicts=Counter(claim["verdict"] for claim in claims),
        commits=sorted({(s["commit"], s["dirty"]) for s in studies.values() if s.get("commit")}),
        **scope._asdict(),
    )


def write_summaries(root: Path, figures: Mapping[str, Path], scope: Scope) -> None:
    """Writes `index.html`, `bounds.parquet`, `claims.parquet` and `numbers.csv`.

    Args:
        root: The folder of results.
        figures: The path of each current study's figure job, without its ending.
        scope: The scale of the run, and the studies that it lacks.
    """
    records = {study: read_record(Path(f"{stem}.parquet")) for study, stem in figures.items()}
    lineage = {"inputs": {study: f"figure/{stem.name}" for study, stem in figures.items()}}
    bounds = [read_frame(Path(f"{stem}.bounds.parquet")) for stem in figures.values()]
    write_table(root / "bounds.parquet", pd.concat(bounds, ignore_index=True), lineage)

    claims, numbers = [], []
    for study, record in records.items():
        claims += [{**claim, "study": study} for claim in record["meta"]["claims"]]
        for name, number in record["meta"]["numbers"].items():
            if "missing" not in number:
                numbers.append({"study": study, "name": name, **number})
    claims.sort(key=lambda claim: claim_order(claim["claim"]))
    table = pd.DataFrame(claims, columns=list(_CLAIM_TYPES)).astype(_CLAIM_TYPES)
    write_table(root / "claims.parquet", table, lineage)
    _write_csv(root / "numbers.csv", pd.DataFrame(numbers, columns=_NUMBER_COLUMNS))
    _write_text(root / "index.html", _front_page(records, claims, scope))
