"""Whether two models differ by more than the luck of the tasks, by Student's t. No guarantee."""

import numpy as np
from scipy.special import stdtrit


def margin(values: np.ndarray, level: float = 0.975) -> float:
    """How far the mean of these values may stray: by default, half of a 95% interval."""
    count = len(values)
    if count < 2:
        return np.inf
    return float(stdtrit(count - 1, level) * values.std(ddof=1) / np.sqrt(count))


def clearly_above(first: np.ndarray, second: np.ndarray, level: float = 0.975) -> bool:
    """Whether the first losses exceed the second, on the same tasks, by more than noise."""
    differences = first - second
    # Two models that agree can still differ by the rounding of their single-precision scores.
    rounding = 1e-5 * float(np.abs(second).mean())
    return bool(differences.mean() > margin(differences, level) + rounding)
