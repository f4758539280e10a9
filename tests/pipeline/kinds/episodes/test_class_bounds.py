"""Both guarantees against their truths, over redraws of the classes."""

import numpy as np
import pandas as pd
import pytest
from stages import evaluate, experiment
from tiny_models import blobs

from transferbounds import InputError
from transferbounds.core.job import Job
from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.pipeline.kinds.episodes.measure import _grouped, errors
from transferbounds.pipeline.kinds.episodes.specs.base import EpisodeTarget
from transferbounds.tasks.episodes import draw_episodes
from transferbounds.theory.heldout import mean_gaffke


def test_the_bound_on_new_classes_covers_where_the_bound_on_the_pool_does_not(monkeypatch):
    """A third of all classes are hard, so twelve of them often mislead."""
    monkeypatch.setattr("transferbounds.pipeline.kinds.episodes.measure._GROUP_EPISODES", 0)
    rng, delta, redraws = np.random.default_rng(0), 0.2, 100

    def classes(count):
        y, spread = np.repeat(np.arange(count), 8), np.where(rng.random(count) < 1 / 3, 10, 0.01)
        return rng.normal(size=(count, 3))[y] + spread[y, None] * rng.normal(size=(len(y), 3)), y

    def scored(x, rows):
        return errors(NearestMean(), x, rows[:, :2], rows[:, 2:], 2)

    x, y = classes(20_000)
    truth = scored(x, np.arange(len(y)).reshape(-1, 2, 8).transpose(0, 2, 1).reshape(-1, 16)).mean()
    missed = {"groups": 0, "pool": 0}
    for seed in range(redraws):
        x, y = classes(12)
        rows = _grouped(Job(EpisodeTarget(queries=14), seed), y, 2, 0)
        assert sorted(np.concatenate([np.unique(y[group]) for group in rows])) == [*range(12)]
        losses = {
            "groups": scored(x, rows.reshape(-1, 16)).reshape(6, -1).mean(1),
            "pool": scored(x, draw_episodes(y, 2, 8, 100, rng)),
        }
        for name, each in losses.items():
            missed[name] += mean_gaffke(losses=each, delta=delta).value < truth
    assert missed["groups"] <= delta * redraws < missed["pool"]


@pytest.fixture(scope="module")
def cell_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    blobs(24).to_csv(folder / "t.csv", index=False)
    factory = {"kind": "n_way", "examples": {"path": folder / "t.csv", "label": "kind"}, "ways": 2}
    tasks = {"validation": 20, "certificate": 100, "truth": 100}
    targets = [{"kind": kind, "tasks": tasks} for kind in ("frozen_mean", "frozen_logistic")]
    return lambda **changes: experiment(folder, factory | changes, None, *targets)


def test_the_choice_reads_validation_tasks_alone(cell_of):
    for better in ("frozen_mean", "frozen_logistic"):
        cell = cell_of()
        rows = cell.measurements
        wins = (rows["learner"] == better) == (rows["role"] == "validation")
        rows["value"] = np.where(wins, 0.0, 0.3)
        chosen = evaluate("chosen_on_classes", cell)
        assert set(chosen["learner"]) == {better} and (chosen["value"] > 0.3).all()
        assert chosen["delta"].tolist() == [0.025, 0.025]


def test_cells_with_other_held_out_classes_are_refused(cell_of):
    with pytest.raises(InputError, match="same held-out classes"):
        evaluate("chosen_on_classes", cell_of(), cell_of(held_out=0.5))


def test_each_learner_gets_a_bound_on_new_classes_from_four_groups(cell_of):
    rows = evaluate("new_classes_mean", cell_of())
    assert len(rows) == 2 and pd.isna(rows[["truth", "tasks", "samples"]]).all(axis=None)
    assert rows["terms"].str.contains('"T": 4.0').all() and (rows["value"] > 1 - 0.05**0.25).all()
