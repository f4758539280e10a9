"""Checks. A check's function is `check(spec, data)` and returns a verdict with its evidence.

Intervals are 95% intervals over replicates. One that spans both answers is inconclusive.
"""

from typing import Literal, Self

from pydantic import model_validator

from transferbounds.core.specs import NonNegative, Number, Spec
from transferbounds.pipeline.figures.specs.selection import Selection


class CheckSpec(Spec):
    """The settings that every check has."""

    stage = "check"

    label: str = ""
    """Words that open its evidence."""
    negate: bool = False
    """Swap supported and refuted, as for a control that must fail."""


class SelectingCheck(CheckSpec, Selection):
    """A check that is judged on each group of the rows that it selects."""

    groups: Literal["all", "any"] = "all"
    """Whether it must hold in every group of rows, or in one."""
    exact: bool = False
    """The numbers have no sampling error. Otherwise one replicate cannot decide."""


class Covers(CheckSpec, Selection):
    """The selected bounds hold beside their truths, and somewhere say more than guessing.

    A certificate holds if it never misses, or significantly less often than δ, and is supported
    only if a setting in which it is informative has 200 redraws. It is refuted if misses by more
    than twice the truth's standard error are significantly more frequent than δ.
    A bound in expectation is compared with the mean truth. Any other is refuted by one miss.
    """

    kind = "covers"
    run = "transferbounds.pipeline.figures.checks.covers:check"


class Trend(SelectingCheck):
    """How `y` changes from the least `x` to the greatest, paired by replicate."""

    kind = "trend"
    run = "transferbounds.pipeline.figures.checks.comparisons:trend"

    x: str
    """The column that varies."""
    direction: Literal["falls", "rises", "flat"]
    """`flat`: the change is within `margin` of zero."""
    margin: NonNegative = 0
    """A change no greater than this does not count."""


class Slope(SelectingCheck):
    """The least-squares slope of `y` in `x` lies in a range."""

    kind = "slope"
    run = "transferbounds.pipeline.figures.checks.comparisons:slope"

    x: str
    """The column that varies."""
    between: tuple[Number, Number]
    """The range."""
    log: bool = True
    """Take logarithms of both, so that the slope is an exponent."""


class Optimum(SelectingCheck):
    """The best `x` lies between the ends, and beats both; the interval pays for the choice."""

    kind = "optimum"
    run = "transferbounds.pipeline.figures.checks.comparisons:optimum"

    x: str
    """The column that varies."""
    best: Literal["lowest", "highest"] = "lowest"
    """Which `y` is best."""


class Correlation(SelectingCheck):
    """Spearman's correlation of `y` with `x`, within each replicate, lies in a range."""

    kind = "correlation"
    run = "transferbounds.pipeline.figures.checks.comparisons:correlation"

    x: str
    """The other column, such as `against`. Name in `over` the columns along which both vary."""
    between: tuple[Number, Number]
    """The range."""


class Threshold(SelectingCheck):
    """The mean of `y` is below or above a level, or between two."""

    kind = "threshold"
    run = "transferbounds.pipeline.figures.checks.comparisons:threshold"

    below: Number | None = None
    """The upper level."""
    above: Number | None = None
    """The lower level."""

    @model_validator(mode="after")
    def _has_level(self) -> Self:
        if self.below is None and self.above is None:
            raise ValueError("Give `below` or `above`")
        return self


class Difference(SelectingCheck):
    """`y` is lower or higher than the selection `against`, or close to it, paired by replicate."""

    kind = "difference"
    run = "transferbounds.pipeline.figures.checks.comparisons:difference"

    direction: Literal["lower", "higher", "close"]
    """`close`: the difference is within `margin` of zero."""
    margin: NonNegative = 0
    """A difference no greater than this does not count."""

    @model_validator(mode="after")
    def _has_other(self) -> Self:
        if self.against is None:
            raise ValueError("Give `against`, the selection to compare with")
        return self


class Equals(SelectingCheck):
    """Every selected `y` equals `to`, or else the selection `against`."""

    kind = "equals"
    run = "transferbounds.pipeline.figures.checks.comparisons:equals"

    to: Number | None = None
    """The expected number."""
    tolerance: NonNegative = 1e-9
    """The greatest absolute difference."""

    @model_validator(mode="after")
    def _has_other(self) -> Self:
        if (self.to is None) == (self.against is None):
            raise ValueError("Give either `to` or `against`")
        return self
