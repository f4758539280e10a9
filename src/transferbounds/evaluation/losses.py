"""How a model's scores on the rows of a task become that task's loss, in the user's own units."""

from dataclasses import dataclass
from math import log

import numpy as np
from scipy.special import xlogy

from transferbounds.core.errors import InputError
from transferbounds.data.target import Target
from transferbounds.evaluation.loss_names import AMOUNTS, NUMERIC, LossName
from transferbounds.learners.numbers.aim import Aim
from transferbounds.numerics import likelihood

LOG_FLOOR = 0.001
"""The log loss counts a smaller probability as this one."""
AMOUNT_FLOOR = 1e-6
"""A deviance counts a prediction below this share of the row's target as that share of it."""
_AIMS: dict[str, Aim] = {
    "absolute": "median",
    "poisson": "positive_mean",
    "tweedie": "positive_mean",
    "relative": "relative",
}


@dataclass(frozen=True)
class Loss:
    """A loss for one target. Lower is better, so `auc` is 1 − AUC.

    Predictions are clipped to the declared range, and floored as `LOG_FLOOR` and `AMOUNT_FLOOR`
    say. The loss is not capped beyond that.
    """

    name: LossName
    target: Target

    @classmethod
    def for_target(cls, wanted: LossName | None, target: Target) -> "Loss":
        """The wanted loss if it suits the target, and by default the usual one."""
        classes = len(target.classes)
        if wanted is None:
            return cls("error" if classes else "absolute", target)
        if classes and wanted in NUMERIC:
            raise InputError(
                f"{target.name!r} was read as classes, which have no {wanted} loss. If it is a "
                "quantity, set the target type to number. For classes, the loss error counts "
                "mistakes, and the loss brier is the squared error of probabilities."
            )
        if not classes and wanted not in NUMERIC:
            raise InputError(
                f"{target.name!r} was read as a number, and the loss {wanted} is for classes. "
                f"Choose one of {', '.join(NUMERIC)}, or set the target type to classes."
            )
        if wanted == "auc" and classes > 2:
            raise InputError(
                f"The AUC needs two classes, and {target.name!r} has {classes}. Merge some, name "
                "those that are no answer in --missing, or choose the loss balanced, brier or log."
            )
        loss = cls(wanted, target)
        if target.range is not None and loss.undefined_for(np.array(target.range[0])):
            raise InputError(
                f"The declared range starts at {target.range[0]:,.9g}, but {loss.domain}. Raise "
                "the range's lower end, or choose the loss absolute or squared."
            )
        return loss

    @property
    def aim(self) -> Aim:
        """What the best prediction of a number is under this loss."""
        return _AIMS.get(self.name, "mean")

    @property
    def domain(self) -> str:
        """For a loss of amounts, a clause that says which targets it takes."""
        needed = "above 0" if self.name == "relative" else "of 0 or more"
        return f"the loss {self.name} needs targets {needed}"

    def undefined_for(self, values: np.ndarray) -> np.ndarray:
        """Whether this loss cannot score each target. Only signs matter, so any scale will do."""
        if self.name not in AMOUNTS:
            return np.zeros(values.shape, bool)
        return values <= 0 if self.name == "relative" else values < 0

    @property
    def largest(self) -> float | None:
        """The largest value that it can take. A mean can be bounded only if there is one."""
        if self.name not in NUMERIC:
            return -log(LOG_FLOOR) if self.name == "log" else 1.0
        if self.target.range is None:
            return None
        # Each loss of a number is largest when target and prediction are at opposite ends.
        ends = np.array(self.target.range, float)
        return float(self._of_numbers(ends, ends[::-1]).max())

    def of_rows(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each row's loss, for `scores` (..., outputs) and labels `y` (...).

        `y` is encoded as by `Target.encode`. The AUC and the balanced error have no per-row loss.
        A class that training never saw has the largest loss.
        """
        classes = len(self.target.classes)
        if self.name in NUMERIC:
            if self.undefined_for(y - self.target.zero).any():
                raise InputError(f"Some targets cannot be scored, since {self.domain}.")
            predicted = self.target.within_range(scores[..., 0].astype(float))
            return self._of_numbers(self.target.decode(predicted), self.target.decode(y))
        if self.name == "error":
            return _wrong(scores, y, classes)
        wanted, known = likelihood.targets(y, classes)
        if self.name == "log":
            values = np.minimum(likelihood.loss(scores, wanted, classes), -log(LOG_FLOOR))
            return np.where(known, values, -log(LOG_FLOOR))
        assert self.name == "brier", f"the loss {self.name} is no mean over rows"
        squared = ((likelihood.predictions(scores, classes) - wanted) ** 2).sum(-1)
        return np.where(known, squared if classes == 2 else squared / 2, 1)

    def _of_numbers(self, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        """Both are in the target's own units."""
        if self.name == "absolute":
            return np.asarray(np.abs(predicted - actual))
        if self.name == "squared":
            return np.asarray((predicted - actual) ** 2)
        if self.name == "relative":
            return np.asarray(np.abs(predicted - actual) / actual)
        # Standardising and undoing it can move a target of 0 by a rounding error.
        actual = np.where(actual > 1e-12 * abs(self.target.centre), actual, 0.0)
        predicted = np.maximum(predicted, np.maximum(AMOUNT_FLOOR * actual, 1e-300))
        if self.name == "poisson":
            deviance = 2 * (xlogy(actual, actual / predicted) - actual + predicted)
            return np.asarray(np.maximum(deviance, 0))
        # The Tweedie deviance with power 1.5.
        return np.asarray(4 * (np.sqrt(actual) - np.sqrt(predicted)) ** 2 / np.sqrt(predicted))

    def of_episodes(
        self, scores: np.ndarray, y: np.ndarray, queries: np.ndarray, class_shares: np.ndarray
    ) -> np.ndarray:
        """The loss (tasks, draws) on the queries, and NaN where it is undefined.

        `scores` is (tasks, draws, rows, outputs), `y` is (tasks, 1, rows), and `queries` is a mask
        (tasks, draws, rows). For the balanced error, the predicted class is the one with the
        largest ratio of its probability to its entry in `class_shares`.
        """
        if self.name == "auc":
            return 1 - _auc(scores[..., 0], queries & (y > 0), queries & (y < 0))
        if self.name == "balanced":
            wrong = _wrong(rebalanced(scores, class_shares), y, len(self.target.classes))
            _, known = likelihood.targets(y, len(self.target.classes))
            return _balanced(wrong, y, queries & known, unseen=(queries & ~known).sum(-1))
        return _mean(self.of_rows(scores, y), queries)


def rebalanced(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The scores if the classes, which have these shares, were equally common."""
    logs = np.log(shares)
    return np.asarray(scores - (logs[1] - logs[0] if len(shares) == 2 else logs))


def _mean(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(mask, values, 0).sum(-1, dtype=float) / mask.sum(-1))


def _wrong(scores: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    if classes == 2:
        return np.asarray(((scores[..., 0] > 0) != (y > 0)) | (y == 0))
    return np.asarray(scores.argmax(-1) != y)


def _auc(scores: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """By the sum of the positives' ranks, so that a tie counts half."""
    from scipy.stats import rankdata

    ranks = rankdata(np.where(positive | negative, scores, np.inf), axis=-1)
    ups, downs = positive.sum(-1), negative.sum(-1)
    pairs = np.where(ups * downs > 0, ups * downs, np.nan)
    return np.asarray(((ranks * positive).sum(-1, dtype=float) - ups * (ups + 1) / 2) / pairs)


def _balanced(
    wrong: np.ndarray, y: np.ndarray, queries: np.ndarray, unseen: np.ndarray
) -> np.ndarray:
    """The mean error within each class that the queries hold, if they hold two or more.

    Classes that training never saw share one code, and are always wrong. Each of their `unseen`
    rows counts as a class of its own, so that the result is never too low.
    """
    errors = np.stack([_mean(wrong, queries & (y == label)) for label in np.unique(y)])
    present = np.isfinite(errors).sum(0) + unseen
    return np.asarray((np.nansum(errors, axis=0) + unseen) / np.where(present > 1, present, np.nan))
