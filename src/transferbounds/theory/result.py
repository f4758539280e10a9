"""What every formula returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Bound:
    """The value of a formula, with its parts and the conditions under which it holds.

    Attributes:
        value: The bound. It is never clipped to 1.
        terms: The parts that it was computed from, by name.
        conditions: Each side condition of the theorem, and whether the inputs meet it.
        caveat: A warning if the statement is known to be false or its proof flawed; otherwise
            empty.
    """

    value: float
    terms: Mapping[str, float] = field(default_factory=dict)
    conditions: Mapping[str, bool] = field(default_factory=dict)
    caveat: str = ""

    @property
    def unmet(self) -> list[str]:
        """The side conditions that fail. Unless it is empty, the value promises nothing."""
        return [condition for condition, met in self.conditions.items() if not met]

    def __float__(self) -> float:
        return float(self.value)


def total(
    terms: Mapping[str, float], conditions: Mapping[str, bool] | None = None, caveat: str = ""
) -> Bound:
    """The bound that is the sum of its terms."""
    return Bound(sum(terms.values()), terms, conditions or {}, caveat)
