"""Brings `config/verdicts.csv` and the manual's marked parts up to date with the studies.

    python -m tools.claims_pages [results/claims.parquet]

Verdicts stay as they are, unless a run's table is named: then those that it has are taken from it.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.scope import subject_order
from transferbounds.pipeline.figures.tally import Claim, claim_order, find_faults, tally
from transferbounds.pipeline.planner.documents import read_yaml
from transferbounds.pipeline.planner.presentation import claim_layout
from transferbounds.pipeline.snakemake.expected import COLUMNS, FILE, read_expected, study_digest

# A part of a page that is generated.
MARKED = re.compile(r"(<!-- make docs: (\w+) -->)(.*?)(<!-- end -->)", re.DOTALL)


def _claims(config: Path, verdicts: Mapping[str, str]) -> Iterator[Claim]:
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
                "fault": claim.fault,
                "matters": claim.matters,
                "digest": study_digest(path),
                "statement": claim.statement,
            }


def expected_claims(config: Path, accepted: Mapping[str, str]) -> list[Claim]:
    """Every claim of the studies in `config`, with its `accepted` or else its stored verdict."""
    stored = {row["claim"]: row["verdict"] for row in read_expected(config)}
    return sorted(_claims(config, {**stored, **accepted}), key=lambda c: claim_order(c["claim"]))


def _markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    for row in rows:
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |")
    return "\n".join(lines)


def _claims_table(claims: Sequence[Claim], origin: str) -> str:
    rows = []
    for claim in claims:
        if claim["origin"] == origin:
            verdict = claim["verdict"] + (f", `{claim['severity']}`" if claim["severity"] else "")
            rows.append([f"`{claim['claim']}`", verdict, claim["statement"], f"`{claim['study']}`"])
    return _markdown_table(["Claim", "Verdict", "Statement", "Study"], rows)


def _faults_table(claims: Sequence[Claim]) -> str:
    rows = [
        [
            fault.name,
            "**yes**" if fault.matters else "no",
            ", ".join(f"`{claim['claim']}` ({claim['severity']})" for claim in fault.claims),
        ]
        for fault in find_faults(claims)
    ]
    return _markdown_table(["Fault", "Matters", "Refuted claims"], rows)


def _studies_tables(config: Path) -> str:
    by_subject: dict[str, list[list[str]]] = {}
    for path in sorted((config / "studies").glob("*.yaml")):
        study = read_yaml(path)
        row = [f"`{path.stem}`", study["question"].strip()]
        by_subject.setdefault(study.get("subject") or "Other studies", []).append(row)
    return "\n\n".join(
        f"### {subject}\n\n{_markdown_table(['Study', 'Question'], by_subject[subject])}"
        for subject in sorted(by_subject, key=subject_order)
    )


def pages(root: Path, accepted: Mapping[str, str]) -> dict[Path, str]:
    """The text that each file should have.

    Args:
        root: The repository.
        accepted: Verdicts to take in place of the stored ones, by claim.
    """
    config = root / "config"
    claims = expected_claims(config, accepted)
    blocks = {
        "paper": _claims_table(claims, "paper"),
        "ours": _claims_table(claims, "ours"),
        "counts": "\n".join(f"- {sentence}" for sentence in tally(claims).values()),
        "faults": _faults_table(claims),
        "studies": _studies_tables(config),
    }

    def filled(found: re.Match[str]) -> str:
        start, name, text, end = found.groups()
        if name in blocks:
            text = f"\n{blocks[name]}\n"
        return f"{start}{text}{end}"

    manual = (root / "README.md", *(root / "docs").rglob("*.md"))
    texts = {page: MARKED.sub(filled, page.read_text("utf-8")) for page in manual}
    table = pd.DataFrame(claims, columns=list(COLUMNS))
    return {config / FILE: table.to_csv(index=False, lineterminator="\n"), **texts}


def main(tables: Sequence[Path]) -> None:
    """Rewrites the files of the working directory, from these runs' `claims.parquet`."""
    verdicts = {}
    for table in tables:
        verdicts |= {row.claim: row.verdict for row in read_frame(table).itertuples()}
    for page, text in pages(Path(), verdicts).items():
        page.write_text(text, "utf-8")


if __name__ == "__main__":
    try:
        main([Path(name) for name in sys.argv[1:]])
    except InputError as error:
        sys.exit(str(error))
