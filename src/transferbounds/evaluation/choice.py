"""How a candidate wins. It is fixed before any task is seen."""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.special import stdtrit

from transferbounds.evaluation.losses import QUANTITY

PREFERRED = ("boosted_trees",)
"""It holds the pooled linear model and a head for each task, so it is seldom far from the best."""
_COUNTING = ("error", "auc", "balanced")


def margin(values: np.ndarray, level: float = 0.975) -> float:
    """How far Student's t lets their mean stray: by default, half of a 95% interval."""
    if (count := len(values)) < 2:
        return np.inf
    return float(stdtrit(count - 1, level) * values.std(ddof=1) / np.sqrt(count))


def choose(
    validation: Mapping[str, Mapping[str, np.ndarray]], loss: str, preferred: Collection[str] = ()
) -> str:
    """The name with the least loss, given each one's quantities on each validation task.

    A loss that counts rows or pairs gets the Brier score added, since with a rare class it alone
    is mostly noise, or undefined. The best of the `preferred` stays unless another beats it by
    more than noise, since the best of many on a few tasks is often just the luckiest. The first
    of equals wins.
    """
    wanted = [QUANTITY[loss], *([QUANTITY["brier"]] if loss in _COUNTING else [])]
    parts = {
        name: [np.asarray(each[key]) for key in wanted if len(each.get(key, ()))]
        for name, each in validation.items()
    }
    totals = {name: sum(float(values.mean()) for values in each) for name, each in parts.items()}
    usual = min(
        (name for name in totals if name in preferred), key=totals.__getitem__, default=None
    )

    def clear(name: str) -> bool:
        if usual is None or name == usual:
            return True
        noises = [margin(a - b, 0.95) for a, b in zip(parts[name], parts[usual], strict=True)]
        return bool(totals[usual] - totals[name] > np.linalg.norm(noises))

    return min(filter(clear, totals), key=totals.__getitem__)
