"""Batches fit the memory that is free, and their size changes no result."""

import weakref

import numpy as np
import pandas as pd
import pytest
import torch
from stages import experiment
from torch.utils._python_dispatch import TorchDispatchMode

from transferbounds.core.job import Samples
from transferbounds.numerics import batch_budget
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning import episodes
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Hyperparameters


class Peak(TorchDispatchMode):
    """The most bytes that the results of torch's operations held at one time."""

    def __init__(self):
        super().__init__()
        self.held, self.most = {}, 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        for part in result if isinstance(result, tuple | list) else [result]:
            if (
                isinstance(part, torch.Tensor)
                and id(kept := part.untyped_storage()) not in self.held
            ):
                self.held[id(kept)] = kept.nbytes()
                weakref.finalize(kept, self.held.pop, id(kept), None)
        self.most = max(self.most, sum(self.held.values()))
        return result


class Pool:
    """Twelve tasks on 300 images."""

    def __init__(self):
        self.meta, rng = {"class_labels": True}, np.random.default_rng(0)
        self.pool, self.pool_y = rng.normal(size=(300, 144)), np.arange(300) % 2
        rows = rng.integers(300, size=(12, 10))
        y, latent = 2.0 * self.pool_y[rows] - 1, np.tile([-1, 1], (12, 1))
        self.samples = Samples(rows, np.ones(rows.shape, bool), y, rows, self.pool, latent)

    def replicate(self, _):
        return self.samples


@pytest.mark.parametrize("moving", [None, 0, 1])
def test_fitting_and_scoring_stay_within_what_is_free(monkeypatch, moving):
    network = Network(channels=(8, 16), hidden=(), max_pooling=True)
    layout = layout_of(network, {"inputs": 144, "image": (12, 12)})
    start = initial_weights(layout, np.random.default_rng(0))
    learner, choice = (
        Adaptation(layout, start, "cpu", moving, False, 0.01, 10),
        Hyperparameters(1, 0.01, 1),
    )

    def peak(free):
        monkeypatch.setattr(batch_budget, "free_bytes", lambda: free)
        with torch.no_grad(), Peak() as seen:
            tasks = episodes.NewTasks(Pool(), 0, learner)
            for chunk, _, weights in tasks.fit(10, choice, [0 if moving is None else 1]):
                tasks.on_pool(chunk, weights, 10)
        return seen.most

    assert peak(2_000_000) < 2_000_000 < peak(10**10)


def test_a_gpu_is_shared_and_its_cache_counts_as_free(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (1200, 8000))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 500)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: 100)
    assert batch_budget.batch_budget("cuda") == 100


def test_one_task_at_a_time_gives_the_same_risks(tmp_path, monkeypatch):
    factory = {"kind": "class_pairs", "dataset": "digits", "tasks": 4, "samples": 20}
    network = {"channels": [4], "hidden": [], "max_pooling": True}
    source = {"kind": "joint_erm", "network": network, "steps": 5}
    tasks = {"validation": 2, "certificate": 5, "truth": 0}
    target = {"kind": "full", "labels": [6], "queries": 12, "steps": 3, "tasks": tasks}
    target |= {"penalty": [1], "learning_rate": [0.01]}
    roomy = experiment(tmp_path / "roomy", factory, source, target)
    monkeypatch.setattr(batch_budget, "free_bytes", lambda: 20_000)
    tight = experiment(tmp_path / "tight", factory, source, target)
    assert roomy.measurements["value"].nunique() > 2
    pd.testing.assert_frame_equal(roomy.measurements, tight.measurements)
    np.testing.assert_array_equal(*(cell.model.arrays[0]["task_errors"] for cell in (roomy, tight)))
