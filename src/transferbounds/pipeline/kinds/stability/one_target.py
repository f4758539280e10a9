"""Reads the samples of a single target task, and scores a predictor on them.

A replicate has one target, and each of its truth "tasks" is another sample of it, called a draw.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isnan

import numpy as np

from transferbounds.core.job import Job
from transferbounds.numerics.anchored import Domain
from transferbounds.pipeline.kinds.stability.specs import LinearTarget

# One row of a target's table, by column.
Row = dict[str, float | str]


@dataclass(frozen=True)
class Draws:
    """A replicate's labelled points, and which of them each draw is trained and tested on."""

    x: np.ndarray
    """The inputs (points, inputs)."""
    y: np.ndarray
    """The labels (points,), each −1 or +1."""
    support: np.ndarray
    """The indices (draws, labels) of each draw's training points."""
    tests: np.ndarray
    """The indices (draws, test points) of each draw's test points."""
    exact: bool
    """Whether the test points are the whole population, so that a mean over them is exact."""

    def scores(self, draw: int, trained: np.ndarray, **losses: np.ndarray) -> dict[str, float]:
        """The mean of each loss over a draw's test points, with its standard error.

        The standard error is named `<name>_error`. If the test points are the whole population,
        they include the points that were `trained` on, and `risk_outside_support` is the risk on
        the others.
        """
        scores = {}
        for name, each in losses.items():
            scores[name] = each.mean()
            scores[f"{name}_error"] = 0.0 if self.exact else each.std() / np.sqrt(len(each))
        unseen = ~np.isin(self.tests[draw], trained)
        if self.exact and unseen.any():
            scores["risk_outside_support"] = losses["risk"][unseen].mean()
        return scores


def read_draws(job: Job[LinearTarget], replicate: int) -> Draws:
    """The draws of one replicate. They are tested on the target's whole pool if it has one."""
    file = job.tasks("truth")
    samples = file.replicate(replicate)
    if file.pool is None or file.pool_y is None or samples.latent is None:
        index = np.arange(samples.y.size).reshape(samples.y.shape)
        x = samples.x.reshape(index.size, -1).astype(np.float64)
        support, tests = np.hsplit(index, [samples.support])
        return Draws(x, samples.y.ravel(), support, tests, exact=False)
    # The latent vector gives the label of each class, or 0 for a class that the target lacks.
    labels = samples.latent[0, file.pool_y.astype(int)]
    members = np.flatnonzero(labels)
    support = np.searchsorted(members, samples.stored[:, : samples.support])
    tests = np.tile(np.arange(len(members)), (len(support), 1))
    return Draws(file.pool[members], labels[members], support, tests, exact=True)


def declared_domain(job: Job[LinearTarget]) -> Domain:
    """The inputs that the target may have: the factory's points, or else the spec's ball."""
    points = job.tasks("truth").meta.get("domain")
    return Domain(points=np.array(points)) if points else Domain(job.spec.radius)


def target_meta(job: Job[LinearTarget]) -> dict[str, bool]:
    """The `meta` of a target's table, which tells bounds whether its risks are exact."""
    return {"exact": job.tasks("truth").pool is not None}


def as_rows(keys: Mapping[str, float | str], values: Mapping[str, float]) -> Iterator[Row]:
    """A row for each quantity, with the columns `keys`.

    NaN marks a quantity that the learner lacks.
    """
    for quantity, value in values.items():
        if not isnan(value):
            yield {**keys, "quantity": quantity, "value": value}
