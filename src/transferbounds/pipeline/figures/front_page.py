"""`index.html`: the leading findings, the studies by paper and subject, and the claims."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from transferbounds.pipeline.figures.scope import Scope
from transferbounds.pipeline.figures.tally import tally

Values = Mapping[str, Any]
_LEADING = 5


def _sections(studies: Sequence[Values], key: str) -> list[tuple[str, list[Values]]]:
    """In alphabetical order, and last those that name none."""
    ordered = sorted(studies, key=lambda study: (not study[key], study[key].casefold(), study[key]))
    return [(name, list(group)) for name, group in groupby(ordered, lambda study: study[key])]


def render(studies: Sequence[Values], claims: Sequence[Values], scope: Scope) -> str:
    templates = Environment(
        loader=PackageLoader("transferbounds", "pipeline/figures"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    ranked = sorted((s for s in studies if s["finding"]), key=lambda s: s["finding"]["rank"])
    return templates.get_template("index.html").render(
        studies=studies,
        leading=ranked[:_LEADING],
        papers=[(name, _sections(each, "subject")) for name, each in _sections(studies, "paper")],
        claims=claims,
        counts=tally(claims),
        verdicts=Counter(claim["verdict"] for claim in claims),
        commits=sorted({(s["commit"], s["dirty"]) for s in studies if s.get("commit")}),
        **scope._asdict(),
    )
