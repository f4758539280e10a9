"""Counts verdicts and faults, in the words that every page uses.

Several refuted statements may rest on one fault, so it is the faults that are counted.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

# A row of `claims.parquet`.
Claim = Mapping[str, Any]
SEVERITIES = {
    "false": "a counter-example meets every stated condition",
    "conditional": "it fails under one reading, which the evidence names",
    "degenerate": "only a trivial case fails, which one more condition would exclude",
    "typo": "the paper's own final statement is right",
}
PREPRINT = (
    "The text of Galanti, Wolf and Hazan that we test is their preprint; the journal's differs."
)


class Fault(NamedTuple):
    """One mistake in a paper, with the refuted claims that rest on it."""

    name: str
    matters: bool
    claims: list[Claim]


def claim_order(claim: str) -> str:
    """A key that sorts the ids of claims, with thm2 before thm10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), claim)


def find_faults(claims: Iterable[Claim]) -> list[Fault]:
    """The faults behind the refuted statements of papers. Those that matter come first."""
    by_name: dict[str, list[Claim]] = {}
    for claim in claims:
        if claim["origin"] == "paper" and claim["verdict"] == "refuted":
            by_name.setdefault(claim["fault"] or claim["claim"], []).append(claim)
    faults = []
    for name, rows in by_name.items():
        # A fault that matters is listed with the claim that says so, before those that repeat it.
        rows.sort(key=lambda row: (not row["matters"], claim_order(row["claim"])))
        faults.append(Fault(name, bool(rows[0]["matters"]), rows))
    return sorted(faults, key=lambda f: (not f.matters, claim_order(f.claims[0]["claim"])))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _on_the_papers(claims: Sequence[Claim]) -> str:
    verdicts = Counter(claim["verdict"] for claim in claims)
    sentences = [
        f"Of {_counted(len(claims), 'statement')} of the papers, the checks support "
        f"{verdicts['supported']} and leave {verdicts['inconclusive']} inconclusive."
    ]
    if faults := find_faults(claims):
        sentence = f"The rest come down to {_counted(len(faults), 'fault')}"
        if mattering := sum(fault.matters for fault in faults):
            sentence += f", of which {mattering} {'matters' if mattering == 1 else 'matter'}"
        sentences.append(f"{sentence}.")
    if any(claim["claim"].startswith("galanti-") for claim in claims):
        sentences.append(PREPRINT)
    return " ".join(sentences)


def _on_our_own(claims: Sequence[Claim]) -> str:
    verdicts = Counter(claim["verdict"] for claim in claims)
    return (
        f"Of {_counted(len(claims), 'statement')} of our own, the checks support "
        f"{verdicts['supported']}, refute {verdicts['refuted']} and leave "
        f"{verdicts['inconclusive']} inconclusive."
    )


def tally(claims: Sequence[Claim]) -> dict[str, str]:
    """The counts for these claims in words, by origin: "paper" and "ours", if there are such."""
    counts = {}
    for origin, count in (("paper", _on_the_papers), ("ours", _on_our_own)):
        if own := [claim for claim in claims if claim["origin"] == origin]:
            counts[origin] = count(own)
    return counts
