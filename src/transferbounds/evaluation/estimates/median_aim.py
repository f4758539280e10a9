"""Tells a user when their loss has made the model predict far less, or more, than the total."""

from transferbounds.evaluation.loss_names import LOSS_WORDS
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scoring import ScoredRows

NOTABLE = 0.1
"""A total that is off by less than this share is not worth a sentence."""


def share_of_total(rows: ScoredRows, loss: Loss) -> float | None:
    """The sum of the predictions over the sum of the targets, on these rows.

    It is None unless the target is an amount, which is never negative, and the loss aims at a
    median. Amounts are mostly skewed, so their medians add up to less than they do.
    """
    target = loss.target
    if target.classes or target.sign == "any" or loss.aim not in ("median", "relative"):
        return None
    actual = float(target.decode(rows.y).sum())
    predicted = float(target.decode(target.within_range(rows.predicted)).sum())
    return predicted / actual if actual > 0 else None


def median_sentence(rows: ScoredRows, loss: Loss) -> str | None:
    """What to print if the predictions miss the total of these rows notably. It quotes no cell."""
    share = share_of_total(rows, loss)
    if share is None or abs(share - 1) < NOTABLE:
        return None
    aim = "median, and not at its mean" if loss.aim == "median" else "median or below it"
    return (
        f"The {LOSS_WORDS[loss.name]} aims at each row's {aim}. On the rows that were scored, the "
        f"predictions add up to {share:.0%} of the true total of {loss.target.name!r}. If you need "
        "totals or means, use --loss poisson, tweedie or squared."
    )
