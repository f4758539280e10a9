"""The target `pair_cases`: the learner in the proof of Lemma 2, followed case by case as printed.

The family is that of `families/sines.py`, in which a bias holds a wave and the line hx. The proof
looks at two different examples of one source task, and decides from a list of cases whether they
come from the line or the wave. The target is then the other member. The cases assume that a wave's
lower value is 0, though the paper defines it as −1, so the argument `negative` selects either.
"""

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.sines import WAVE, Sines
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import PairCases

# An input and its label.
Example = tuple[float, float]


def slope_seen(first: Example, second: Example) -> float | None:
    """The slope h if the proof's cases take two different examples for a line's, and else None."""
    for (x1, y1), (x2, y2) in ((first, second), (second, first)):
        zero_away_from_origin = y1 == 0 and x1 != 0 and x2 != 0
        if zero_away_from_origin or y1 == y2 == 1:
            return None
        if x1 == y1 == 0:
            return y2 / x2
    x, y = max(first, second)
    _, other_y = min(first, second)
    return y / x if y != other_y and y != 0 and other_y != 0 else None


def _with_lower_value(y: np.ndarray, member: float, negative: int) -> np.ndarray:
    """The labels y, with −1 replaced by `negative` if they are a wave's."""
    return np.where(y < 0, negative, y) if member == WAVE else y


def _two_examples(source: Samples, negative: int) -> tuple[Example, Example] | None:
    """Two examples with different inputs from the first source task that has such; else None."""
    assert source.latent is not None
    for x, y, latent in zip(source.x[..., 0], source.y, source.latent, strict=True):
        differs = x != x[0]
        if differs.any():
            other = int(differs.argmax())
            labels = _with_lower_value(y, latent[0], negative)
            return (x[0], labels[0]), (x[other], labels[other])
    return None


def hypothesis(
    pair: tuple[Example, Example] | None,
    x: np.ndarray,
    y: np.ndarray,
    inputs: np.ndarray,
    negative: int,
) -> np.ndarray:
    """The values at `inputs` of the hypothesis that the proof's learner returns.

    Args:
        pair: Two different examples of one source task, or None if there are none.
        x: The target's inputs (labels,).
        y: The target's labels (labels,).
        inputs: Where the hypothesis is evaluated.
        negative: The lower value of a wave.
    """
    if pair is None:
        return np.full(len(inputs), y[0])
    slope = slope_seen(*pair)
    if slope is not None:
        return np.where(np.sin(slope * inputs) >= 0, 1.0, negative)
    # The source is a wave, so the target is a line. If all its inputs are 0, any line fits.
    target_slope = y[x.argmax()] / x.max() if x.any() else 0.5
    return target_slope * inputs


def run(job: Job[PairCases]) -> pd.DataFrame:
    """Measures the learner's exact risk on each truth task.

    The best risk is 0, so that is its excess.
    """
    environment = restore(job.tasks().meta)
    assert isinstance(environment, Sines), "the spec needs sines"
    negative, rows = job.spec.negative, []
    for replicate in range(job.replicates):
        pair = _two_examples(job.tasks().replicate(replicate), negative)
        drawn = job.tasks("truth").replicate(replicate)
        assert drawn.latent is not None
        for task, (member, subject) in enumerate(drawn.latent.astype(int).tolist()):
            x, y = drawn.x[task, :, 0], _with_lower_value(drawn.y[task], member, negative)
            truth = _with_lower_value(environment.values(member, subject), member, negative)
            for count in job.spec.labels:
                guess = hypothesis(pair, x[:count], y[:count], environment.inputs, negative)
                risk = environment.weights @ (guess - truth) ** 2 / 2
                rows += [(replicate, task, count, name, risk) for name in ("risk", "excess_risk")]
    return pd.DataFrame(rows, columns=["replicate", "task", "labels", "quantity", "value"])
