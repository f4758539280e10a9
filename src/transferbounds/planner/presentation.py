"""The figure and the claims of a study."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from transferbounds.core.specs import Count, Settings, Several
from transferbounds.planner.documents import validate
from transferbounds.planner.kinds import build
from transferbounds.report.specs.checks import CheckSpec
from transferbounds.report.specs.figures import PanelSpec


class FigureLayout(Settings):
    """A study's `figure`. One panel may stand in place of `panels`, beside the other keys."""

    panels: Several[dict[str, Any]] = Field(min_length=1)
    """Each a `kind` and its settings."""
    columns: Count = 3
    """Panels in a row, at most."""
    caption: str = ""
    """What a reader must know to read the figure. It is printed below it."""


class ClaimLayout(Settings):
    """One entry of a study's `claims`. One check may stand in its place."""

    statement: str = ""
    """The claim, in words."""
    checks: Several[dict[str, Any]] = Field(min_length=1)
    """Refuted if one of them is, supported if all are, and otherwise inconclusive."""
    also: Several[dict[str, Any]] = ()
    """Checks that are reported as evidence but do not decide, such as a sound variant's."""


@dataclass(frozen=True)
class Claim:
    statement: str
    checks: list[CheckSpec]
    also: list[CheckSpec]


@dataclass(frozen=True)
class Presentation:
    question: str
    caption: str
    columns: int
    panels: list[PanelSpec]
    claims: dict[str, Claim]


def _lifted(values: Any, layout: type[Settings], key: str) -> Any:
    """Moves a lone `kind` and its settings into the list under `key`."""
    if not isinstance(values, Mapping) or key in values:
        return values
    own = {name: value for name, value in values.items() if name in layout.model_fields}
    return {**own, key: [{name: value for name, value in values.items() if name not in own}]}


def present(question: str, figure: Mapping[str, Any], claims: Mapping[str, Any]) -> Presentation:
    layout = validate(FigureLayout, _lifted(figure, FigureLayout, "panels"), "figure")
    judged = {}
    for name, values in claims.items():
        key = f"claims.{name}"
        claim = validate(ClaimLayout, _lifted(values, ClaimLayout, "checks"), key)
        judged[name] = Claim(
            claim.statement,
            [build("check", check, key) for check in claim.checks],
            [build("check", check, key) for check in claim.also],
        )
    panels = [build("figure", panel, "figure") for panel in layout.panels]
    return Presentation(question, layout.caption, layout.columns, panels, judged)
