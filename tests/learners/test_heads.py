from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import multivariate_normal

from transferbounds.data.target import Target
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.new_tasks.prediction import predict_rows
from transferbounds.evaluation.scoring import score
from transferbounds.learners.ridge.heads import fit_heads
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.training import gradients
from transferbounds.tasks.rows import Tasks


def labels(rng, shape, classes):
    if classes == 2:
        return rng.choice([-1.0, 1.0], shape)
    return rng.integers(classes, size=shape).astype(float) if classes else rng.normal(size=shape)


def reference_head(features, offsets, y, classes):
    def objective(flat):
        scores = offsets + features @ flat.reshape(features.shape[1], -1)
        if classes > 2:
            losses = -log_softmax(scores, axis=1)[np.arange(len(y)), y.astype(int)]
        else:
            t = scores[:, 0]
            losses = np.logaddexp(0, -y * t) if classes else (y - t) ** 2 / 2
        return losses.sum() + flat @ flat / 2

    start = np.zeros(features.shape[1] * offsets.shape[1])
    return minimize(objective, start, jac="3-point", tol=1e-9).x.reshape(features.shape[1], -1)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize(("rows", "width"), [(12, 3), (4, 7)])
def test_heads_equal_a_general_optimiser(classes, rows, width):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3, rows, width)) * np.array([0.3, 1, 6])[:, None, None]
    features[:, 1] = features[:, 0]
    offsets = 3 * rng.normal(size=(3, rows, classes if classes > 2 else 1))
    y = labels(rng, (3, rows), classes)
    found = fit_heads(features, offsets, y, classes)
    for task in range(3):
        expected = reference_head(features[task], offsets[task], y[task], classes)
        np.testing.assert_allclose(found[task], expected, atol=2e-3)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize(("rows", "width"), [(150, 110), (110, 150)])
def test_large_heads_equal_those_found_by_factorising(classes, rows, width, monkeypatch):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3, rows, width)) * np.array([0, 0.1, 0.3])[:, None, None]
    given = features, rng.normal(size=(3, rows, classes if classes > 2 else 1))
    y = labels(rng, (3, rows), classes)
    found = fit_heads(*given, y, classes)
    monkeypatch.setattr("transferbounds.learners.ridge.heads.DIRECT", 1000)
    np.testing.assert_allclose(found, fit_heads(*given, y, classes), atol=2e-3)


def test_gradients_are_those_of_the_evidence():
    rng, noise = np.random.default_rng(0), 0.7
    task = np.repeat([0, 1], [5, 8])
    tasks = Tasks.from_rows(
        rng.normal(size=(6, 2)), task, rng.integers(6, size=13), rng.normal(size=13), 0
    )
    shapes = {"mean": (6, 1), "loading": (6, 2), "hidden": (3, 3)}
    model = replace(RidgeModel.blank(2, 0), **{k: rng.normal(size=v) for k, v in shapes.items()})

    def evidence(model):
        total = 0
        for each in (0, 1):
            h = model.expand(tasks.pool[tasks.rows[task == each]])
            features = h @ model.loading
            covariance = noise * (np.eye(len(h)) + features @ features.T)
            total -= multivariate_normal.logpdf(
                tasks.y[task == each], h @ model.mean[:, 0], covariance
            )
        return total

    found, _ = gradients(model, tasks.pool, tasks.draw(np.arange(2), 8, rng), 0, noise, True)
    for name, shape in shapes.items():
        step = 1e-6 * rng.normal(size=shape)
        up, down = (replace(model, **{name: getattr(model, name) + s}) for s in (step, -step))
        assert (found[name] * step).sum() == pytest.approx(
            (evidence(up) - evidence(down)) / 2, 1e-5
        )


def test_supports_are_uniform_and_never_scored():
    task = np.repeat([0, 1, 2], [3, 9, 5])
    tasks = Tasks.from_rows(np.zeros((17, 1)), task, np.arange(17), np.zeros(17), 0)
    rng, counts = np.random.default_rng(0), np.zeros(17)
    for _ in range(400):
        (episodes,) = tasks.episodes(3, 2, rng, queries=4)
        support = episodes.pick(episodes.batch.rows)
        counts += np.bincount(support.ravel(), minlength=17)
        for place, queries in enumerate([4, 2]):
            asked = episodes.batch.rows[place, episodes.queries[place, 0]]
            assert len({*asked, *support[place, 0]}) == 3 + queries
    np.testing.assert_allclose(counts / 800, np.array([0, 3 / 9, 3 / 5])[task], atol=0.06)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_what_is_scored_is_what_predict_would_give(classes, monkeypatch):
    monkeypatch.setattr("transferbounds.evaluation.new_tasks.prediction.CHUNK_VALUES", 100)
    rng, outputs = np.random.default_rng(1), classes if classes > 2 else 1
    task = np.repeat(np.arange(6), rng.integers(6, 15, 6))
    pool, y = rng.normal(size=(len(task), 2)), labels(rng, len(task), classes)
    tasks = Tasks.from_rows(pool, task, np.arange(len(task)), y, classes)
    model = replace(
        RidgeModel.blank(2, classes),
        mean=rng.normal(size=(3, outputs)),
        loading=rng.normal(size=(3, 2)),
        scales=np.array([1, 0.5, 2]),
    )
    batches = list(tasks.episodes(4, 1, rng))
    known = np.isin(tasks.rows, np.concatenate([each.pick(each.batch.rows) for each in batches]))
    found = predict_rows(model, lambda rows: pool[rows], task, np.where(known, y, np.nan), classes)
    if classes:
        losses = (found.argmax(1) if classes > 2 else np.sign(found[:, 0] - 0.5)) != y
    else:
        losses = np.abs(found[:, 0] - y)
    expected = [losses[(task == each) & ~known].mean() for each in range(6)]
    loss = Loss.for_target(None, Target("y", list("abc"[:classes])))
    (scored,) = score(model, tasks, batches, [loss])
    np.testing.assert_allclose(scored.mean, expected, atol=1e-8)
