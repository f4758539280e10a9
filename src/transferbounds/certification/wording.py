"""Numbers and lists as a reader wants them."""

import math
import textwrap
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

LOSS_NAMES = {
    "error": "error",
    "absolute": "absolute error",
    "squared": "squared error",
    "auc": "AUC",
    "brier": "Brier score",
    "log": "log loss",
    "balanced": "balanced error",
}
RATES = ("error", "balanced")
UP, DOWN = ROUND_CEILING, ROUND_FLOOR


def amount(value: float, loss: str, rounding: str = ROUND_HALF_EVEN, gain: bool = False) -> str:
    """A loss, or the AUC for 1 − AUC. A bound is rounded away from what it promises."""
    if loss in RATES:
        percent = Decimal(f"{100 * value:.10f}").quantize(Decimal("0.1"), rounding)
        return f"{percent}{' points' if gain else '%'}"
    if loss == "auc":
        share = Decimal(f"{value:.12f}").quantize(Decimal("0.001"), rounding)
        return str(share if gain else 1 - share)
    places = 2 - math.floor(math.log10(abs(value))) if value else 0
    exact = Decimal(f"{value:.12g}").quantize(Decimal(1).scaleb(-places), rounding)
    return f"{exact:,f}" if abs(places) < 9 else f"{exact:e}"


def at_worst(bound: float, loss: str) -> str:
    return f"at {'least' if loss == 'auc' else 'most'} {amount(bound, loss, UP)}"


def span(low: float, high: float, loss: str) -> str:
    high = min(high, 1) if loss in (*RATES, "auc", "brier") else high
    ends = (high, low) if loss == "auc" else (low, high)
    return " to ".join(amount(end, loss) for end in ends)


def sure(delta: float) -> str:
    return f"{100 * (1 - delta):.10g}% sure"


def percent(share: float, rounding: str = ROUND_HALF_EVEN) -> str:
    return f"{Decimal(f'{100 * share:.10f}').quantize(Decimal(1), rounding)}%"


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
