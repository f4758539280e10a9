"""Brings `config/verdicts.csv` and the manual's counts up to date with the studies.

    python -m transferbounds.runner.claims_pages [results/claims.parquet]

Verdicts stay as the file has them, unless a run's table is named: then they are taken from it.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.errors import InputError
from transferbounds.planner.documents import read_yaml
from transferbounds.planner.presentation import claim_layout
from transferbounds.report.tally import claim_order, tally
from transferbounds.runner.expected import COLUMNS, FILE, Row, read_expected, study_digest

_PAGES = ("README.md", "docs/errata.md", "docs/claims.md")
_BLOCK = re.compile(r"(<!-- make docs: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _rows(config: Path, verdicts: Mapping[str, str]) -> Iterator[dict[str, str]]:
    for path in (config / "studies").glob("*.yaml"):
        for name, values in read_yaml(path).get("claims", {}).items():
            if name not in verdicts:
                raise InputError(
                    f"{name} has no expected verdict. Run {path.stem}, and name its claims.parquet."
                )
            claim = claim_layout(name, values)
            yield {
                "claim": name,
                "study": path.stem,
                "verdict": verdicts[name],
                "origin": claim.origin,
                "severity": claim.severity if verdicts[name] == "refuted" else "",
                "digest": study_digest(path),
                "statement": claim.statement,
            }


def _table(rows: Sequence[Row], origin: str) -> str:
    lines = ["| Claim | Verdict | Statement | Study |", "|---|---|---|---|"]
    for row in rows:
        if row["origin"] == origin:
            verdict = f"**refuted**, `{row['severity']}`" if row["severity"] else row["verdict"]
            statement = row["statement"].replace("|", "\\|")
            lines.append(f"| `{row['claim']}` | {verdict} | {statement} | `{row['study']}` |")
    return "\n".join(lines)


def pages(root: Path, accepted: Mapping[str, str]) -> dict[Path, str]:
    """Each file as it should be, with the `accepted` verdicts in place of the stored ones."""
    config = root / "config"
    stored = {row["claim"]: row["verdict"] for row in read_expected(config)}
    rows = sorted(_rows(config, {**stored, **accepted}), key=lambda row: claim_order(row["claim"]))
    blocks = {origin: _table(rows, origin) for origin in ("paper", "ours")}
    blocks["counts"] = "\n".join(f"- {sentence}" for sentence in tally(rows).values())
    texts = {
        root / page: _BLOCK.sub(
            lambda found: f"{found[1]}{blocks[found[2]]}\n{found[3]}",
            (root / page).read_text("utf-8"),
        )
        for page in _PAGES
    }
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return {config / FILE: table.to_csv(index=False, lineterminator="\n"), **texts}


if __name__ == "__main__":
    runs = [read_frame(Path(name)) for name in sys.argv[1:]]
    reached = {row.claim: row.verdict for run in runs for row in run.itertuples()}
    try:
        for page, text in pages(Path(), reached).items():
            page.write_text(text, "utf-8")
    except InputError as error:
        sys.exit(str(error))
