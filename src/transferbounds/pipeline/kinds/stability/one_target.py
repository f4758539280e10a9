"""Samples of a single target task, and the error of a predictor on it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np

from transferbounds.core.job import Job
from transferbounds.numerics.anchored import Domain
from transferbounds.pipeline.kinds.stability.specs import LinearTarget

Row = dict[str, Any]


@dataclass(frozen=True)
class Draws:
    """A replicate's labelled points, and which of them each draw trains and is scored on."""

    x: np.ndarray
    y: np.ndarray
    support: np.ndarray
    """Indices, (draws, labels)."""
    tests: np.ndarray
    """Indices, (draws, points)."""
    exact: bool
    """The test points are the whole population."""

    def scores(self, draw: int, trained: np.ndarray, **losses: np.ndarray) -> dict[str, float]:
        """The mean of each loss on the test points, with its standard error."""
        scores = {}
        for name, each in losses.items():
            scores[name] = each.mean()
            scores[f"{name}_error"] = 0.0 if self.exact else each.std() / np.sqrt(len(each))
        if self.exact and (unseen := ~np.isin(self.tests[draw], trained)).any():
            scores["risk_outside_support"] = losses["risk"][unseen].mean()
        return scores


def read_draws(job: Job[LinearTarget], replicate: int) -> Draws:
    file = job.tasks("truth")
    samples = file.replicate(replicate)
    if file.pool is None or file.pool_y is None or samples.latent is None:
        index = np.arange(samples.y.size).reshape(samples.y.shape)
        x = samples.x.reshape(index.size, -1).astype(np.float64)
        support, tests = np.hsplit(index, [samples.support])
        return Draws(x, samples.y.ravel(), support, tests, exact=False)
    labels = samples.latent[0, file.pool_y.astype(int)]
    members = np.flatnonzero(labels)
    support = np.searchsorted(members, samples.stored[:, : samples.support])
    tests = np.tile(np.arange(len(members)), (len(support), 1))
    return Draws(file.pool[members], labels[members], support, tests, exact=True)


def declared_domain(job: Job[LinearTarget]) -> Domain:
    points = job.tasks("truth").meta.get("domain")
    return Domain(points=np.array(points)) if points else Domain(job.spec.radius)


def target_facts(job: Job[LinearTarget]) -> dict[str, bool]:
    return {"exact": job.tasks("truth").pool is not None}


def as_rows(where: Row, values: Mapping[str, float]) -> Iterator[Row]:
    """A row for each quantity; NaN marks a constant that this learner does not have."""
    for quantity, value in values.items():
        if not isnan(value):
            yield where | {"quantity": quantity, "value": value}
