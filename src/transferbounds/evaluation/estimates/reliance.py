"""Which columns a model leans on: how far its predictions move when one column is shuffled.

A column that gives the target away cannot always be detected, but it shows up here.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from transferbounds.learners.protocols import Fitted, Support, embedded
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks

MOST_COLUMNS = 40
"""Of more columns, only those that correlate most with the predictions are shuffled."""
_TASKS, _QUERIES = 24, 16


def reliance(
    model: Fitted,
    tasks: Tasks,
    feature_columns: Sequence[str],
    labels: int,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Each column's share of the squared movement of the predictions, largest first.

    It is empty if no column moves them. Only queries are shuffled, and the labelled rows stay.
    """
    some = tasks.select(np.flatnonzero(tasks.sizes > labels)[:_TASKS])
    queries_each = max(_QUERIES, _TASKS * _QUERIES // len(some))
    batch = some.draw(np.arange(len(some)), labels + queries_each, rng)
    x, asked = some.pool[batch.rows], batch.present[:, labels:]

    def embed(rows: np.ndarray) -> np.ndarray:
        features = embedded(model, rows.reshape(-1, rows.shape[-1]))
        return features.reshape(*rows.shape[:-1], features.shape[-1])

    support = Support(embed(x[:, :labels]), batch.y[:, :labels])
    queries = x[:, labels:]

    def predict(rows: np.ndarray) -> np.ndarray:
        scores = model.adapt(support, embed(rows)).astype(float)
        return likelihood.predictions(scores, tasks.classes)

    before = predict(queries)
    columns = _likely_columns(queries[asked], before[asked], feature_columns)
    # The shuffled values come from all tasks, so that a column that describes a task counts too.
    others = tasks.pool[rng.choice(tasks.rows, queries.shape[:2])]
    shuffled = [np.where(np.equal(feature_columns, name), others, queries) for name in columns]
    if not shuffled:
        return {}
    after = np.split(predict(np.concatenate(shuffled, axis=1)), len(columns), axis=1)
    moves = pd.Series([((each - before)[asked] ** 2).mean() for each in after], columns)
    if moves.sum() < 1e-10:
        return {}
    return dict((moves / moves.sum()).sort_values(ascending=False, kind="stable").items())


def _likely_columns(
    x: np.ndarray, predicted: np.ndarray, feature_columns: Sequence[str]
) -> list[str]:
    x, predicted = x - x.mean(0), predicted - predicted.mean(0)
    explained = ((x.T @ predicted) ** 2).sum(1) / ((x**2).sum(0) + 1e-12)
    by_column = pd.Series(explained).groupby(list(feature_columns), sort=False).sum()
    # A table with no usable column has one input with no name.
    return list(by_column.drop("", errors="ignore").nlargest(MOST_COLUMNS).index)
