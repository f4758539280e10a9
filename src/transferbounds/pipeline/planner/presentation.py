"""The figure, the claims and the finding of a study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from transferbounds.core.errors import suggest
from transferbounds.core.specs import Count, Number, Settings, Several
from transferbounds.pipeline.figures.specs.checks import CheckSpec
from transferbounds.pipeline.figures.specs.figures import PanelSpec, Schematic
from transferbounds.pipeline.figures.specs.selection import PLACEHOLDER, NamedNumber
from transferbounds.pipeline.planner.documents import KeyProblem, validate
from transferbounds.pipeline.planner.kinds import build

# YAML reads a bare `false` as a Boolean.
Severity = Annotated[
    Literal["false", "conditional", "degenerate", "typo"],
    BeforeValidator(lambda value: "false" if value is False else value),
]
_PARTS = ("given", "checks", "also")


class FigureLayout(Settings):
    """A study's `figure`. One panel may stand in place of `panels`, beside the other keys."""

    panels: Several[dict[str, Any]] = Field(min_length=1)
    """Each a `kind` and its settings."""
    columns: Count = 3
    """Panels in a row, at most. No more than 3 fit."""
    width: Literal["auto", "one", "two"] = "auto"
    """Columns of a paper: 3.25 or 6.75 inches. `auto` is one for a single panel."""
    caption: str = ""
    """What a reader must know to read the figure. It stands beside it, as text."""
    names: dict[str, str] = Field(default_factory=dict)
    """Words to show in place of a case, a learner, a bound, another value or a column. For a
    column of numbers, `{}` marks the place of the number, as in `"{} hidden unit(s)"`."""


class ClaimLayout(Settings):
    """One entry of a study's `claims`. One check may stand in its place."""

    statement: str = ""
    """The claim, in words."""
    origin: Literal["paper", "ours"] = "ours"
    """`paper` only for a paper's own statement, under its own conditions and quantifiers."""
    severity: Severity = "false"
    """What a refutation would mean. `false`: the counter-example meets every stated condition.
    `conditional`: it needs a reading of the statement. `degenerate`: only a trivial case fails.
    `typo`: the paper's own final statement is right."""
    fault: str = ""
    """The paper's mistake, in a few words. Refuted claims with the same words count as one."""
    matters: bool = False
    """Whether that mistake would mislead someone who relies on the paper."""
    note: str = ""
    """Words that open the evidence. A `conditional` claim names its reading here."""
    doubt: str = ""
    """Why checks that pass leave it inconclusive, such as a flaw in its proof."""
    given: Several[dict[str, Any]] = ()
    """Checks that the cases meet the statement's conditions. It is inconclusive unless all hold."""
    checks: Several[dict[str, Any]] = Field(min_length=1)
    """Refuted if one of them is, supported if all are, and otherwise inconclusive."""
    also: Several[dict[str, Any]] = ()
    """Checks that are reported as evidence but do not decide."""

    @model_validator(mode="after")
    def _names_its_reading(self) -> Self:
        if self.severity == "conditional" and not self.note:
            raise ValueError("A conditional refutation needs a reading. Name it in `note`")
        return self


class FindingLayout(Settings):
    """A study's `finding`. Its words are printed only by a run that meets its conditions."""

    text: str
    """The finding in a sentence. `{name}` stands for one of the study's `numbers`."""
    title: str = ""
    """Its headline, which may quote numbers too. Only a finding with one can open the page."""
    rank: Number = 0
    """The page opens with the five headlines of the lowest rank."""
    verdicts: dict[str, Literal["supported", "refuted", "inconclusive"]] = Field(
        default_factory=dict
    )
    """The study's claims that it rests on, each with the verdict that it needs."""
    checks: Several[dict[str, Any]] = ()
    """Further checks, all of which must be supported."""


@dataclass(frozen=True)
class Claim:
    """A validated claim."""

    # What it declares, such as its statement; and its checks, under `given`, `checks` and `also`.
    words: dict[str, str | bool]
    parts: dict[str, list[CheckSpec]]

    @property
    def checks(self) -> list[CheckSpec]:
        return [check for part in self.parts.values() for check in part]


@dataclass(frozen=True)
class Presentation:
    """A study's validated figure, claims, numbers and finding."""

    # All that the figure job needs besides its kinds, as plain values.
    words: dict[str, Any]
    panels: list[PanelSpec]
    claims: dict[str, Claim]
    finding_checks: list[CheckSpec]


def _as_listed(values: Any, layout: type[Settings], key: str) -> Any:
    """Moves a lone `kind` and its settings into the list under `key`."""
    if not isinstance(values, Mapping) or key in values:
        return values
    own = {name: value for name, value in values.items() if name in layout.model_fields}
    return {**own, key: [{name: value for name, value in values.items() if name not in own}]}


def claim_layout(name: str, values: Any) -> ClaimLayout:
    """Validates the `values` that a study's `claims` have under this `name`."""
    return validate(ClaimLayout, _as_listed(values, ClaimLayout, "checks"), f"claims.{name}")


def _finding(
    values: Mapping[str, Any], claims: Mapping[str, Any], numbers: Mapping[str, Any]
) -> FindingLayout:
    finding = validate(FindingLayout, values, "finding")
    quoted = PLACEHOLDER.findall(f"{finding.title} {finding.text}")
    for key, names, known in (("claims", finding.verdicts, claims), ("numbers", quoted, numbers)):
        for name in names:
            if name not in known:
                fix = suggest(name, known) if known else "Add it there."
                raise KeyProblem("finding", f"the study's `{key}` have no {name!r}. {fix}")
    return finding


def present(
    figure: Mapping[str, Any],
    claims: Mapping[str, Any],
    numbers: Mapping[str, Any],
    finding: Mapping[str, Any] | None,
    **headings: str,
) -> Presentation:
    """Validates the sections of a study that its figure job reads.

    Args:
        figure: The study's `figure`.
        claims: Its `claims`.
        numbers: Its `numbers`.
        finding: Its `finding`, if it has one.
        **headings: Its `question`, `paper` and `subject`.
    """
    layout = validate(FigureLayout, _as_listed(figure, FigureLayout, "panels"), "figure")
    judged = {}
    for name, values in claims.items():
        claim = claim_layout(name, values)
        parts = {
            part: [build("check", check, f"claims.{name}") for check in getattr(claim, part)]
            for part in _PARTS
        }
        judged[name] = Claim(claim.model_dump(exclude=set(_PARTS)), parts)
    panels = [build("figure", panel, "figure") for panel in layout.panels]
    found = None if finding is None else _finding(finding, claims, numbers)
    has_results = not all(isinstance(panel, Schematic) for panel in panels)
    if found and has_results and not (found.verdicts or found.checks):
        raise KeyProblem("finding", "a finding rests on results. Give `verdicts` or `checks`.")
    words = {
        **headings,
        **layout.model_dump(exclude={"panels"}),
        "numbers": {
            name: validate(NamedNumber, values, f"numbers.{name}").model_dump(mode="json")
            for name, values in numbers.items()
        },
        "finding": found and found.model_dump(exclude={"checks"}),
    }
    checks = [build("check", check, "finding") for check in (found.checks if found else ())]
    return Presentation(words, panels, judged, checks)
