"""Searches that end on the safe side of a root."""

from collections.abc import Callable

# Far above the rounding error of the functions that we invert, and far below the 1e-9 we promise.
MARGIN = 1e-13


def least_integer(enough: Callable[[int], bool], start: int = 1) -> int:
    """The least integer from `start` on that is enough; every larger one must be enough too."""
    low, high = start - 1, start
    while not enough(high):
        low, high = high, 2 * high + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def least_probability(enough: Callable[[float], bool], low: float = 0.0) -> float:
    """The least number in (low, 1) that is enough, rounded up, or 1 if there is none."""
    high = 1.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if enough(middle) else (middle, high)
    return min(1.0, high * (1 + MARGIN))
