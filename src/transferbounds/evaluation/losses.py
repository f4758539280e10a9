"""The measures of a task, each as a share of its largest value."""

from dataclasses import dataclass
from math import log
from typing import Literal

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.numerics import likelihood

LossName = Literal["error", "absolute", "squared", "auc", "brier", "log", "balanced"]
NUMERIC = ("absolute", "squared")
QUANTITY = {
    "error": "risk",
    "absolute": "risk",
    "squared": "squared_risk",
    "brier": "squared_risk",
    "auc": "auc_risk",
    "log": "log_risk",
    "balanced": "balanced_risk",
}
"""The name under which each is measured."""
LOG_FLOOR = 0.001
"""The log loss counts a smaller probability as this one."""


def loss_unit(loss: str, width: float) -> float:
    """What a share of 1 is, for a numeric target whose range has this width."""
    return {"absolute": width, "squared": width**2, "log": -log(LOG_FLOOR)}.get(loss, 1.0)


@dataclass(frozen=True)
class Ruler:
    """How scores become answers, and what a miss counts for."""

    classes: int
    limits: tuple[float, float]
    """Of a standardised number. A miss is measured in their width."""
    capped: bool = True
    """Whether a miss counts as at most that width, as a bound on the mean needs."""
    clipped: bool = True
    """Whether predictions are kept within the limits."""
    shares: np.ndarray | None = None
    """Of the classes. The balanced error answers with the class most above its share."""

    def answers(self, predicted: np.ndarray) -> np.ndarray:
        """Predictions as the user gets them."""
        return np.clip(predicted, *self.limits) if self.clipped and not self.classes else predicted

    def measure(
        self, quantity: str, scores: np.ndarray, y: np.ndarray, queries: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The loss (tasks, draws) with misses capped, and as it is. NaN where it is undefined.

        `scores` is (tasks, draws, rows, outputs), `y` (tasks, 1, rows), `queries` a mask.
        """
        if not self.classes:
            miss = np.abs(self.answers(scores[..., 0].astype(float)) - y)
            miss = (miss / (self.limits[1] - self.limits[0])) ** (1 if quantity == "risk" else 2)
            real = _mean(miss, queries)
            return _mean(np.minimum(miss, 1), queries) if self.capped else real, real
        if quantity == "auc_risk":
            if self.classes > 2:
                raise InputError("The AUC needs two classes. Merge some, or choose another loss.")
            found = 1 - _auc(scores[..., 0], queries & (y > 0), queries & (y < 0))
        elif quantity == "balanced_risk":
            shares = np.ones(self.classes) if self.shares is None else self.shares
            found = _balanced(_wrong(rebalanced(scores, shares), y, self.classes), y, queries)
        else:
            found = _mean(_row_losses(quantity, scores, y, self.classes), queries)
        # Rounding alone can pass 1.
        return (found := np.minimum(found, 1)), found


def rebalanced(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The scores if the classes, which have these shares, were equally common."""
    odds = np.log(shares)
    return np.asarray(scores - (odds[1] - odds[0] if len(shares) == 2 else odds))


def _mean(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.asarray((values * mask).sum(-1, dtype=float) / mask.sum(-1))


def _wrong(scores: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    if classes == 2:
        return np.asarray(((scores[..., 0] > 0) != (y > 0)) | (y == 0))
    return np.asarray(scores.argmax(-1) != y)


def _row_losses(quantity: str, scores: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    """A class that training never saw has the largest loss."""
    if quantity == "risk":
        return _wrong(scores, y, classes)
    wanted, known = likelihood.targets(y, classes)
    if quantity == "log_risk":
        values = np.minimum(likelihood.loss(scores, wanted, classes) / -log(LOG_FLOOR), 1)
    else:
        squared = ((likelihood.predictions(scores, classes) - wanted) ** 2).sum(-1)
        values = squared if classes == 2 else squared / 2
    return np.where(known, values, 1)


def _auc(scores: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """By the sum of the positives' ranks, so that a tie counts half."""
    from scipy.stats import rankdata

    ranks = rankdata(np.where(positive | negative, scores, np.inf), axis=-1)
    ups, downs = positive.sum(-1), negative.sum(-1)
    pairs = np.where(ups * downs > 0, ups * downs, np.nan)
    return np.asarray(((ranks * positive).sum(-1, dtype=float) - ups * (ups + 1) / 2) / pairs)


def _balanced(wrong: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The mean error within each class that the queries hold, if they hold two or more."""
    errors = np.stack([_mean(wrong, queries & (y == label)) for label in np.unique(y)])
    present = np.isfinite(errors).sum(0)
    return np.asarray(np.nansum(errors, axis=0) / np.where(present > 1, present, np.nan))
