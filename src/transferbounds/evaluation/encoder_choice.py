"""Which pretrained models' features serve a table best, by a quick learner on training tasks."""

from dataclasses import replace

import numpy as np

from transferbounds.core.streams import stream
from transferbounds.learners.problem import TuningProblem
from transferbounds.tasks.rows import Tasks

TURNS = 3


def quick_loss(tasks: Tasks, labels: int, seed: int) -> float:
    """Of the pooled linear model with a ridge head for each task, on tasks that it did not see.

    So it counts what all tasks share and what each adds. The draws depend on the tasks' sizes
    alone, and so are the same for all features.
    """
    losses = []
    for turn in range(TURNS):
        turned = tasks.select(np.roll(np.arange(len(tasks)), turn))
        problem = TuningProblem(turned, labels, stream(seed, "encoder", turn))
        scales = problem.scales(0, 1, 0.5) * (labels > 0)
        model = replace(problem.blank, mean=problem.pooled[1], scales=scales)
        losses.append(problem.trials.loss(problem.trials.tune(model)))
    return float(np.mean(losses))
