"""Foresees, from the tasks that train so far, what half as many again would gain."""

import numpy as np

from transferbounds.core.streams import stream
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scale_choice import choose_scaling, fewer_rows, quick_learner
from transferbounds.evaluation.scoring import score
from transferbounds.learners.problem import Recipe
from transferbounds.learners.protocols import Learner
from transferbounds.learners.ridge.random_intercepts import quick_linear_model
from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks
from transferbounds.tasks.splitting import Outlook

FOLDS = 3
GAP_SHARE = 0.2
"""The share of the gap between unseen and seen tasks that half as many tasks again would gain.

If k tasks leave a loss E/k above the best, a fit to all k does E/k better than the best on its
own tasks, and one to two thirds does 1.5 E/k worse on the others. Half as many again gain E/(3k),
which is 0.13 of that gap. The richer learners gain more than this linear one, hence 0.2.
"""
LEAST_GAIN, LEAST_GAIN_WITH_MANY_WEIGHTS = 0.005, 0.02
"""The share of the loss that further tasks are taken to gain, whatever the quick model shows."""
_MOST_LABELS, _MOST_TASKS, _QUERIES, _MOST_ROWS = 10, 600, 256, 20_000


def outlook(tasks: Tasks, loss: Loss, *, labels: int, seed: int, many_weights: bool) -> Outlook:
    """Compares a quick model's loss on tasks that it has seen with that on tasks that it has not.

    Both are measured on the same rows, so that their gap has far less noise than either. With
    `many_weights`, as for a pretrained encoder or thousands of categories, more is expected.
    """
    scorable = np.flatnonzero(tasks.sizes > labels)[:_MOST_TASKS]
    labels = min(labels, _MOST_LABELS)
    tasks = fewer_rows(tasks, max(_QUERIES // 2, _MOST_ROWS // len(tasks)), labels)
    learner: Learner = Recipe(lambda some, rng: quick_linear_model(some, labels))
    shares = None
    if tasks.classes:
        counts = likelihood.targets(tasks.y, tasks.classes)[0].sum(0) + 0.5
        shares = np.r_[len(tasks.y) + 1 - counts, counts] if tasks.classes == 2 else counts
    else:
        learner = quick_learner(choose_scaling(tasks, loss, labels=labels, seed=seed), loss)

    fit_to_all = learner.fit(tasks, stream(seed, "probe"))
    seen, unseen = [], []
    for fold in range(min(FOLDS, len(scorable))):
        held = tasks.select(scorable[fold::FOLDS])
        others = tasks.select(np.setdiff1d(np.arange(len(tasks)), scorable[fold::FOLDS]))
        fit_to_others = learner.fit(others, stream(seed, "probe"))
        episodes = list(held.episodes(labels, 2, stream(seed, "probe"), _QUERIES))
        seen.append(score(fit_to_all, held, episodes, [loss], shares)[0].mean)
        unseen.append(score(fit_to_others, held, episodes, [loss], shares)[0].mean)
    losses, on_seen = np.concatenate(unseen), np.concatenate(seen)
    if not len(losses):
        return Outlook(losses, 0.0, loss.largest, 0.0)
    least = LEAST_GAIN_WITH_MANY_WEIGHTS if many_weights else LEAST_GAIN
    gain = max(GAP_SHARE * float((losses - on_seen).mean()), least * float(losses.mean()))
    return Outlook(losses, gain, loss.largest, len(losses) / len(scorable))
