"""What is fixed before any task is seen: how a candidate wins, and how δ is spent on it."""

from collections.abc import Mapping
from typing import Literal

Loss = Literal["error", "absolute", "squared"]

MEAN_SHARE = 0.5
TAIL_SHARE = 0.25
TAIL = 0.1


def loss_unit(loss: Loss, width: float) -> tuple[str, float]:
    """The measured quantity in [0, 1], and what 1 of it is for a range of this width."""
    if loss == "squared":
        return "squared_risk", width**2
    return "risk", width if loss == "absolute" else 1.0


def choose(means: Mapping[str, tuple[float, float]], loss: Loss) -> str:
    """The name with the least loss, given each one's mean error and mean squared error.

    The 0-1 error gets the Brier score added, since with a rare class it alone is mostly noise.
    The first of equals wins.
    """
    first, second = {"error": (1, 1), "absolute": (1, 0), "squared": (0, 1)}[loss]
    return min(means, key=lambda name: first * means[name][0] + second * means[name][1])
