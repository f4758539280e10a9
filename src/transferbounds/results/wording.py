"""Numbers and names as a reader wants them."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

from transferbounds.core.words import counted
from transferbounds.evaluation.loss_names import RATES

UP, DOWN, NEAREST = ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN
"""A limit is rounded away from what it promises, and an estimate to the nearest value."""
OVER_TABLES = "Averaged over the data that you might have collected"
"""How a sentence about the next task starts, since its chance includes the luck of the table."""
_LONGEST_TASK_WORD = 24
_IRREGULAR_PLURALS = {"person": "people", "child": "children", "woman": "women", "man": "men"}


@dataclass(frozen=True)
class TaskWord:
    """What sentences call a task: the name of its column, such as "hospital"."""

    one: str = "task"
    many: str = "tasks"

    @classmethod
    def of(cls, columns: Sequence[str]) -> "TaskWord":
        name = "/".join(columns)
        if not name[:1].isalpha() or len(name) > _LONGEST_TASK_WORD or name.casefold() == "id":
            return cls()
        if name in _IRREGULAR_PLURALS:
            return cls(name, _IRREGULAR_PLURALS[name])
        if name.endswith(("ss", "x", "z", "ch", "sh")):
            return cls(name, f"{name}es")
        if name.endswith("y") and name[-2:-1] not in "aeiou":
            return cls(name, f"{name[:-1]}ies")
        return cls(name, name if name.endswith("s") else f"{name}s")

    def counted(self, count: int) -> str:
        return counted(count, self.one, self.many)


def rounded(value: float, loss: str, rounding: str = NEAREST) -> Decimal:
    """A loss with the digits that are printed: three decimals of a rate, or three in all."""
    if loss in (*RATES, "auc"):
        return Decimal(f"{value:.12f}").quantize(Decimal("0.001"), rounding)
    places = 2 - math.floor(math.log10(abs(value))) if value else 0
    return Decimal(f"{value:.12g}").quantize(Decimal(1).scaleb(-places), rounding)


def amount(value: float, loss: str, rounding: str = NEAREST, gain: bool = False) -> str:
    """A loss or a difference of two, as it is printed. The loss 1 − AUC is given as the AUC."""
    number = rounded(value, loss, rounding)
    if loss in RATES:
        return f"{100 * number:.1f}{' points' if gain else '%'}"
    if loss == "auc":
        return str(number if gain else 1 - number)
    return f"{number:,f}" if -7 < number.adjusted() < 11 else f"{number:e}"


def at_worst(limit: float, loss: str) -> str:
    return f"at {'least' if loss == 'auc' else 'most'} {amount(limit, loss, UP)}"


def span(low: float, high: float, loss: str) -> str:
    high = min(high, 1) if loss in (*RATES, "auc", "brier") else high
    ends = (high, low) if loss == "auc" else (low, high)
    return " to ".join(amount(end, loss) for end in ends)


def sure(delta: float) -> str:
    return f"{100 * (1 - delta):.10g}% sure"


def percent(share: float, rounding: str = NEAREST) -> str:
    return f"{Decimal(f'{100 * share:.10f}').quantize(Decimal(1), rounding)}%"


def joined(parts: Sequence[str], connective: str = "and") -> str:
    """As a sentence lists things: a, b and c."""
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} {connective} {parts[-1]}"


def wrapped(groups: Iterable[Iterable[str]]) -> str:
    """Each sentence on lines of its own, and an empty line between groups."""
    blocks = (
        "\n".join(
            textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)
            for line in group
        )
        for group in groups
    )
    return "\n\n".join(filter(None, blocks))
