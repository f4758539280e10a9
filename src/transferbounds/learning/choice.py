"""How a candidate wins. It is fixed before any task is seen."""

from collections.abc import Mapping

import numpy as np

from transferbounds.learning.losses import QUANTITY

_COUNTING = ("error", "auc", "balanced")


def choose(validation: Mapping[str, Mapping[str, np.ndarray]], loss: str) -> str:
    """The name with the least loss, given each one's quantities on the validation tasks.

    A loss that counts rows or pairs gets the Brier score added, since with a rare class it alone
    is mostly noise, or undefined. The first of equals wins.
    """
    wanted = [QUANTITY[loss], *([QUANTITY["brier"]] if loss in _COUNTING else [])]

    def total(name: str) -> float:
        measured = (validation[name].get(quantity, ()) for quantity in wanted)
        return sum(float(np.mean(values)) for values in measured if len(values))

    return min(validation, key=total)
