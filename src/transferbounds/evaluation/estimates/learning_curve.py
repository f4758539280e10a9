"""How a model's loss depends on the number of labels. Every count is scored on the same rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from transferbounds.core.streams import stream
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scoring import embedded_once, score
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.tasks.rows import DRAWS, Tasks

ROUND_COUNTS = (1, 2, 5, 10, 20, 50, 100)
MOST_TASKS = 200
SUPPORT_SETS = 200
"""About so many are scored at each count, over all tasks together."""
MOST_QUERIES = 256


def learning_curve(
    fit: FittedCandidate, tasks: Tasks, losses: Sequence[Loss], *, labels: Sequence[int], seed: int
) -> dict[int, list[TaskLosses]]:
    """Each of the losses, at these counts of labels and at round ones.

    The largest support set is drawn first, and the smaller ones are its first rows. So only the
    labels change along the curve, and a model that ignores them has a flat one.
    """
    counts = _counts(tasks, labels)
    large = np.flatnonzero(tasks.sizes > max(counts))[: max(40, MOST_TASKS // tasks.outputs)]
    if not len(large):
        return {}
    some = tasks.select(large).alone()
    model, pool = embedded_once(fit.model, some.pool)
    some = replace(some, pool=pool)
    draws = int(np.clip(SUPPORT_SETS / len(some) / tasks.outputs, 1, DRAWS))
    batches = list(some.episodes(max(counts), draws, stream(seed, "curve"), MOST_QUERIES))
    curve = {}
    for count in counts:
        episodes = (batch.with_fewer_labels(count) for batch in batches)
        found = score(model, some, episodes, losses, fit.shares)
        curve[count] = [replace(each, task=large[each.task]) for each in found]
    return curve


def mean_curve(
    fit: FittedCandidate, tasks: Tasks, loss: Loss, *, labels: int, seed: int
) -> dict[int, float]:
    """The mean of one loss at each count."""
    curve = learning_curve(fit, tasks, [loss], labels=[labels], seed=seed)
    return {count: float(each.mean.mean()) for count, (each,) in curve.items() if len(each.task)}


def _counts(tasks: Tasks, wanted: Sequence[int]) -> list[int]:
    """The wanted counts, and round ones that leave most tasks a quarter of their rows to score."""
    affordable = 2 * ROUND_COUNTS[-1] / tasks.outputs**0.5
    most = min(0.75 * np.quantile(tasks.sizes, 0.25), affordable)
    return sorted({*wanted, *(count for count in ROUND_COUNTS if count <= most)})
