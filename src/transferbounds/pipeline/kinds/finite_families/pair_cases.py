"""The procedure in the proof of Lemma 2, as printed."""

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Samples
from transferbounds.pipeline.kinds.finite_families.families.sines import WAVE, Sines
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.specs.learners import PairCases

Example = tuple[float, float]


def slope_seen(first: Example, second: Example) -> float | None:
    """Case a for two different samples: h if they are taken for a line's, and else None."""
    for (x1, y1), (x2, y2) in ((first, second), (second, first)):
        if (y1 == 0 and x1 and x2) or y1 == y2 == 1:
            return None
        if x1 == y1 == 0:
            return y2 / x2
    (x, y), (_, other) = max(first, second), min(first, second)
    return y / x if y != other and y and other else None


def _written(y: np.ndarray, member: float, negative: int) -> np.ndarray:
    return np.where(y < 0, negative, y) if member == WAVE else y


def _two_samples(source: Samples, negative: int) -> tuple[Example, Example] | None:
    assert source.latent is not None
    for x, y, latent in zip(source.x[..., 0], source.y, source.latent, strict=True):
        if other := int((x != x[0]).argmax()):
            labels = _written(y, latent[0], negative)
            return (x[0], labels[0]), (x[other], labels[other])
    return None


def output(
    pair: tuple[Example, Example] | None,
    x: np.ndarray,
    y: np.ndarray,
    inputs: np.ndarray,
    negative: int,
) -> np.ndarray:
    """The hypothesis at `inputs`, from two samples of a source and the target's sample (x, y)."""
    if pair is None:
        return np.full(len(inputs), y[0])
    if (slope := slope_seen(*pair)) is not None:
        return np.where(np.sin(slope * inputs) >= 0, 1.0, negative)
    # Any line fits samples at the origin.
    return (y[x.argmax()] / x.max() if x.any() else 0.5) * inputs


def run(job: Job[PairCases]) -> pd.DataFrame:
    setting: Sines = restore(job.tasks().meta)
    negative, rows = job.spec.negative, []
    for replicate in range(job.replicates):
        pair = _two_samples(job.tasks().replicate(replicate), negative)
        drawn = job.tasks("truth").replicate(replicate)
        assert drawn.latent is not None
        for task, (member, subject) in enumerate(drawn.latent.astype(int).tolist()):
            x, y = drawn.x[task, :, 0], _written(drawn.y[task], member, negative)
            truth = _written(setting.values(member, subject), member, negative)
            for count in job.spec.labels:
                guess = output(pair, x[:count], y[:count], setting.inputs, negative)
                risk = setting.weights @ (guess - truth) ** 2 / 2
                rows += [(replicate, task, count, name, risk) for name in ("risk", "excess_risk")]
    return pd.DataFrame(rows, columns=["replicate", "task", "labels", "quantity", "value"])
