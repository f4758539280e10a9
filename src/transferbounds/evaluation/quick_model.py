"""A model that is quick to fit, for decisions that come before the learners are compared.

It is one linear model for all tasks, with a ridge head for each. So it learns both what the tasks
share and how they differ.
"""

from dataclasses import replace

import numpy as np

from transferbounds.core.streams import stream
from transferbounds.evaluation.candidate import MOST_TUNING_LABELS
from transferbounds.learners.problem import TuningProblem
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.tasks.rows import Tasks

TURNS = 3


def quick_model(tasks: Tasks, labels: int, rng: np.random.Generator) -> tuple[RidgeModel, float]:
    """The model, fitted to two thirds of the tasks, and its loss on the third that tunes it."""
    problem = TuningProblem(tasks, min(labels, MOST_TUNING_LABELS), rng)
    scales = problem.scales(0, 1, 0.5) if labels else problem.scales(0, 0, 0)
    linear = problem.linear(problem.fitting)
    model = problem.trials.tune(replace(problem.blank, mean=linear, scales=scales))
    return model, problem.trials.loss(model)


def quick_loss(tasks: Tasks, labels: int, seed: int) -> float:
    """Its loss when each third takes a turn. The draws are the same whatever the features."""
    losses = []
    for turn in range(TURNS):
        turned = tasks.select(np.roll(np.arange(len(tasks)), turn))
        _, loss = quick_model(turned, labels, stream(seed, "encoder", turn))
        losses.append(loss)
    return float(np.mean(losses))
