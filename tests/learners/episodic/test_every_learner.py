"""What holds for every N-way K-shot learner."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import torch
from tiny_models import blobs

from transferbounds.core.artifacts.arrays import read_model, write_arrays
from transferbounds.learners.episodic.catalogue import WITHOUT_NETWORK, restore, with_network
from transferbounds.learners.episodic.metric_choice import fit_metric
from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.learners.episodic.settings import WholeInnerLoop
from transferbounds.learners.protocols import Fitted, Support, embedded
from transferbounds.tasks.episodes import Classes, draw_episodes

NAMES = [*WITHOUT_NETWORK, *with_network()]


def pool(pixels, seed):
    y = np.repeat(np.arange(30), 20)
    if not pixels:
        return Classes(blobs(seed=seed).iloc[:, :-1].to_numpy(np.float32), y)
    rng = np.random.default_rng(seed)
    x = (rng.random((30, 60))[y] + rng.random((600, 60))) / 2
    return Classes(x.astype(np.float32), y, (2, 5, 6))


def fit(name, pixels, steps=4):
    rng = np.random.default_rng(0)
    if name == "learned_metric":
        return fit_metric(pool(pixels, 0), 5, 1, rng)
    if name in WITHOUT_NETWORK:
        return restore(name, {})
    settings = WholeInnerLoop(
        steps=steps, ways=8, channels=(4, 4) * pixels, hidden=16, turned_classes=pixels
    )
    return with_network()[name].fit(pool(pixels, 0), settings, rng)


fitted = cache(fit)


def scores(model, x, support, y, queries):
    z = embedded(model, x)
    return model.adapt(Support(z[support], y), z[queries])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("pixels", [False, True])
@pytest.mark.parametrize("sizes", [(1, 1), (3, 1, 2, 1, 1, 4, 1, 1, 2, 1, 1)])
def test_a_score_depends_on_its_support_and_query_alone(name, pixels, sizes, tmp_path):
    model, x, rng = fitted(name, pixels), pool(pixels, 1).x, np.random.default_rng(0)
    y = rng.permuted(np.tile(np.repeat(np.arange(len(sizes)), sizes), (3, 1)), axis=1)
    support, queries = rng.integers(600, size=y.shape), rng.integers(600, size=(3, 7))
    together = scores(model, x, support, y, queries)
    assert together.shape == (3, 7, len(sizes)) and np.diff(together).std(axis=1).min() > 0

    assert isinstance(model, Fitted)
    write_arrays(tmp_path / "model.parquet", [model.arrays()], {})
    restored = restore(name, read_model(tmp_path / "model.parquet").arrays[0])
    assert (scores(restored, x, support, y, queries) == together).all()

    shown, asked = embedded(model, x[support[1]]), embedded(model, x[queries[1, 4:5]])
    alone = model.adapt(Support(shown[None], y[1:2]), asked[None])
    assert alone[0, 0] == pytest.approx(together[1, 4], rel=1e-3, abs=1e-3)

    names = rng.permutation(len(sizes))
    renamed = scores(model, x, support, names[y], queries)
    assert renamed[..., names] == pytest.approx(together, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_a_class_without_support_changes_nothing_and_is_never_chosen(name):
    model, x, rows = fitted(name, True), pool(True, 1).x, np.array([[0, 1, 20], [40, 60, 80]])
    found = scores(model, x, rows, np.array([[0, 0, 2], [0, 1, 2]]), rows + 2)
    assert (found[0, :, 1] == -np.inf).all() and np.isfinite(found[1]).all()
    two = scores(model, x, rows[:1], np.array([[0, 0, 1]]), rows[:1] + 2)
    assert found[0][:, [0, 2]] == pytest.approx(two[0], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("name", ["learned_metric", *with_network()])
def test_training_finds_the_features_that_tell_new_classes_apart(name):
    new = pool(False, 1)
    rows = draw_episodes(new.y, 5, 6, 100, np.random.default_rng(0))

    def error(model):
        found = scores(model, new.x, rows[:, :5], np.tile(np.arange(5), (100, 1)), rows[:, 5:])
        return (found.argmax(2) != np.arange(25) % 5).mean()

    untrained = NearestMean() if name == "learned_metric" else fit(name, False, steps=1)
    assert error(fit(name, False, steps=120)) < error(untrained) - 0.1


def test_learners_in_threads_neither_use_nor_change_the_global_generator():
    state = torch.get_rng_state()
    # The reference is fitted in a new thread too. The main one may have been left another number
    # of cores by an earlier test, which changes the last bits of a sum.
    with ThreadPoolExecutor(1) as thread:
        alone = thread.submit(fit, "protonet", True).result()
    with ThreadPoolExecutor(3) as threads:
        models = list(threads.map(lambda _: fit("protonet", True), range(3)))
    assert (torch.get_rng_state() == state).all()
    for model in models:
        np.testing.assert_equal(model.arrays(), alone.arrays())
