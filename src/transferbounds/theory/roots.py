"""Bisections that end on the safe side of a root, so that rounding never shrinks a bound."""

from collections.abc import Callable

# Results are raised by this share. It is far above the rounding error of the functions that are
# inverted, and far below the promised accuracy of 1e-9.
MARGIN = 1e-13


def least_integer(enough: Callable[[int], bool], start: int = 1) -> int:
    """The least integer from `start` on for which `enough` is true.

    It must stay true after that.
    """
    low, high = start - 1, start
    while not enough(high):
        low, high = high, 2 * high + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def least_probability(enough: Callable[[float], bool], low: float = 0.0) -> float:
    """The least number in (low, 1) for which `enough` is true, rounded up; 1 if there is none.

    `enough` must stay true for all larger numbers.
    """
    high = 1.0
    middle = (low + high) / 2
    # Bisect until the two ends are neighbouring floats.
    while low < middle < high:
        low, high = (low, middle) if enough(middle) else (middle, high)
        middle = (low + high) / 2
    return min(1.0, high * (1 + MARGIN))
