"""Brings `config/verdicts.csv` and the manual's marked parts up to date with the studies.

    python -m transferbounds.pipeline.snakemake.claims_pages [results/claims.parquet]

Verdicts, quoted numbers and pictures stay as they are, unless a run's table is named: then those
that the run has are taken from it.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.tally import claim_order, tally
from transferbounds.pipeline.planner.documents import read_yaml
from transferbounds.pipeline.planner.presentation import claim_layout
from transferbounds.pipeline.snakemake import quotes
from transferbounds.pipeline.snakemake.expected import (
    COLUMNS,
    FILE,
    Row,
    read_expected,
    study_digest,
)

MARKED = re.compile(r"(<!-- make docs: ([\w.-]+) -->)(.*?)(<!-- end -->)", re.DOTALL)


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


def _studies(config: Path) -> str:
    paths = sorted((config / "studies").glob("*.yaml"))
    rows = (f"| `{path.stem}` | {read_yaml(path)['question'].strip()} |" for path in paths)
    return "\n".join(["| Study | Question |", "|---|---|", *rows])


def pages(
    root: Path, accepted: Mapping[str, str], numbers: Mapping[str, str] | None = None
) -> dict[Path, str]:
    """Each file as it should be, with these verdicts and `numbers` in place of the stored ones."""
    config = root / "config"
    stored = {row["claim"]: row["verdict"] for row in read_expected(config)}
    rows = sorted(_rows(config, {**stored, **accepted}), key=lambda row: claim_order(row["claim"]))
    blocks = {origin: _table(rows, origin) for origin in ("paper", "ours")}
    blocks["counts"] = "\n".join(f"- {sentence}" for sentence in tally(rows).values())
    blocks["studies"] = _studies(config)

    def filled(found: re.Match[str]) -> str:
        start, name, stored, end = found.groups()
        text = (numbers or {}).get(name, stored) if "." in name else f"\n{blocks[name]}\n"
        return f"{start}{text}{end}"

    manual = (root / "README.md", *(root / "docs").glob("*.md"))
    texts = {page: MARKED.sub(filled, page.read_text("utf-8")) for page in manual}
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return {config / FILE: table.to_csv(index=False, lineterminator="\n"), **texts}


if __name__ == "__main__":
    runs = [read_frame(Path(name)) for name in sys.argv[1:]]
    reached = {row.claim: row.verdict for run in runs for row in run.itertuples()}
    folders = [Path(name).parent for name in sys.argv[1:]]
    quoted = {name: text for folder in folders for name, text in quotes.numbers(folder).items()}
    try:
        for page, text in pages(Path(), reached, quoted).items():
            page.write_text(text, "utf-8")
        for folder in folders:
            quotes.copy_pictures(folder, Path())
    except InputError as error:
        sys.exit(str(error))
