"""A step of training a posterior on its bound, against a plain torch step of the same network."""

import copy
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from benchmarks.timing import Row, at_most, side_by_side
from transferbounds.pac_bayes.certificates import train_posterior
from transferbounds.pac_bayes.objectives import seen_tasks
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pac_bayes.smooth_convnet import SmoothConvNet
from transferbounds.pac_bayes.task_data import TaskData
from transferbounds.pac_bayes.training import train

# A step of the default recipe takes a support of 100 rows and 150 others.
ROWS, STEPS = 250, 25


def _compare(name: str, module: nn.Module) -> Row:
    x, y = torch.rand(4000, 1, 28, 28), torch.randint(10, (4000,))
    data = TaskData.of(x, np.split(y.numpy(), 4), labels=100)
    posterior, _ = train_posterior(module, data, Recipe(steps=0))
    posterior.recipe = Recipe(steps=STEPS)
    plain = nn.Sequential(copy.deepcopy(module), nn.Linear(posterior.network.width, 10))
    optimiser = torch.optim.Adam(plain.parameters(), fused=True)

    def plain_steps() -> None:
        for _ in range(STEPS):
            rows = torch.randint(len(x), (ROWS,))
            optimiser.zero_grad()
            cross_entropy(plain(x[rows]), y[rows]).backward()
            optimiser.step()

    peer, ours = side_by_side(plain_steps, lambda: train(posterior, data, seen_tasks, seed=0))
    return at_most(
        f"A posterior's step, {name} of {len(posterior.prior.centre):,} weights",
        ours / peer,
        1.3,
        f"{1000 * ours / STEPS:.1f} ms against {1000 * peer / STEPS:.1f} ms for fused Adam with a "
        f"linear head, on {ROWS} images",
    )


def measure() -> Iterator[Row]:
    yield _compare("the small ConvNet", SmoothConvNet())
    convolutions = [nn.Conv2d(1, 6, 5), nn.ReLU(), nn.MaxPool2d(2)]
    convolutions += [nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2)]
    dense = [nn.Flatten(), nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84)]
    yield _compare("a LeNet", nn.Sequential(*convolutions, *dense))
    dense = [nn.Flatten(), nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 64)]
    yield _compare("a dense network", nn.Sequential(*dense))
