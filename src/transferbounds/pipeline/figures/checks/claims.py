"""How the checks of a claim make its row of `claims.parquet`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.checks.verdicts import Verdict, all_of, opposite
from transferbounds.pipeline.figures.data import StudyData

# A panel or a check: its spec, and the function that runs it.
Kind = tuple[Any, Callable[..., Any]]
_OPENINGS = {"given": "Given: ", "checks": "", "also": "Also: "}


def verdict_of(kind: Kind, data: StudyData) -> Verdict:
    """Runs one check on the study's tables. Its evidence opens with its label."""
    spec, check = kind
    answer, evidence = check(spec, data)
    answer = opposite(answer) if spec.negate else answer
    return Verdict(answer, f"{spec.label or spec.kind.capitalize()} ({answer}): {evidence}.")


def _row(claim: Mapping[str, Any], found: Mapping[str, list[Verdict]]) -> dict[str, Any]:
    answer = all_of(verdict.answer for verdict in found["checks"])
    remarks = [claim["note"]]
    if any(verdict.answer != "supported" for verdict in found["given"]):
        answer = "inconclusive"
        remarks.append("These cases are not shown to meet the statement's conditions.")
    elif claim["doubt"] and answer != "refuted":
        answer = "inconclusive"
        remarks.append(f"No check can support it: {claim['doubt']}")
    lines = [" ".join(remark.split()) for remark in remarks if remark]
    for part, verdicts in found.items():
        lines += [_OPENINGS[part] + verdict.evidence for verdict in verdicts]
    is_refuted = answer == "refuted"
    return {
        "statement": claim["statement"],
        "verdict": answer,
        "evidence": "\n".join(lines),
        "origin": claim["origin"],
        "severity": claim["severity"] if is_refuted else "",
        "fault": claim["fault"] if is_refuted else "",
        "matters": is_refuted and claim["matters"],
    }


def judge_claims(
    claims: Mapping[str, Any], kinds: Iterator[Kind], data: StudyData
) -> Iterator[dict[str, Any]]:
    """The rows of `claims.parquet` for one study.

    Args:
        claims: The study's claims, by their ids.
        kinds: The checks of each claim in turn: its `given`, then `checks`, then `also`.
        data: The study's tables.
    """
    for name, claim in claims.items():
        try:
            found = {
                part: [verdict_of(next(kinds), data) for _ in claim[part]] for part in _OPENINGS
            }
        except InputError as error:
            raise InputError(f"claims.{name}: {error}") from None
        yield {"claim": name, **_row(claim, found)}
