"""The counts of verdicts, in the words that every page uses."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

ORIGINS = {"paper": "of the papers", "ours": "of our own"}
_SEVERITIES = {"false": "as stated", "conditional": "under one reading", "typo": "as a typo"}


def claim_order(claim: str) -> str:
    """Padded, so that thm2 comes before thm10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), claim)


def tally(claims: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """A sentence for each origin that has a claim."""
    rows, sentences = list(claims), {}
    for origin, words in ORIGINS.items():
        if not (own := [row for row in rows if row["origin"] == origin]):
            continue
        verdicts, severities = (Counter(row[key] for row in own) for key in ("verdict", "severity"))
        ways = ", ".join(
            f"{severities[s]} {way}" for s, way in _SEVERITIES.items() if severities[s]
        )
        sentences[origin] = (
            f"Of {len(own)} statement{'s' * (len(own) > 1)} {words}, "
            f"the checks support {verdicts['supported']}, "
            f"refute {verdicts['refuted']}{f' ({ways})' if ways else ''} and leave "
            f"{verdicts['inconclusive']} inconclusive."
        )
    return sentences
