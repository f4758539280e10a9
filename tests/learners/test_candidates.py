import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from task_tables import fitted, held_losses, prepared, related_tasks

from transferbounds.core.artifacts.arrays import read_model, write_arrays
from transferbounds.data.read import read_table
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.learners.catalogue import LEARNERS, OURS
from transferbounds.learners.protocols import Support, embedded
from transferbounds.learners.ridge.pooling import PooledRows


def loss(data, name, labels=10, wanted=None):
    return held_losses(data, fitted(data, name, labels, loss=wanted), labels, wanted).mean()


@pytest.mark.parametrize("kind", ["binary", "classes", "number", "amount"])
def test_every_learner_is_stored_whole_and_scores_a_query_by_its_support_alone(
    kind, tmp_path, monkeypatch
):
    monkeypatch.setattr("transferbounds.learners.shared_features.ROUNDS", 1)
    frame = related_tasks(6, 30, kind)
    data = prepared(frame.assign(p=np.roll(frame["y"], 1)), predictions="p")
    data = data.with_predictions("p")
    held = data.training.plus(data.certificate)
    batch = held.draw(np.arange(3), 20, np.random.default_rng(0))

    def scores(model, tasks, queries):
        x = embedded(model, held.pool[batch.rows.ravel()]).reshape(3, 20, -1)[tasks]
        return model.adapt(Support(x[:, :6], batch.y[tasks, :6]), x[:, queries])

    for name in LEARNERS.keys() - {"own_learner", "estimator", "estimator_corrected"}:
        fit = fitted(data, name, 6)
        write_arrays(tmp_path / "model.parquet", [fit.arrays("it")], {})
        stored = FittedCandidate.restore(
            name, "it", read_model(tmp_path / "model.parquet").arrays[0]
        )
        together = scores(fit.model, slice(None), slice(6, None))
        assert together.shape == (3, 14, held.outputs)
        np.testing.assert_array_equal(scores(stored.model, slice(None), slice(6, None)), together)
        alone = scores(fit.model, slice(1, 2), slice(9, 10))
        np.testing.assert_allclose(alone[0, 0], together[1, 3], atol=2e-3, err_msg=name)
        x = held.pool[batch.rows[0]]
        np.testing.assert_allclose(
            embedded(fit.model, x[:1]), embedded(fit.model, x)[:1], atol=1e-4
        )


def test_the_leading_axes_of_many_inputs_are_the_hessians():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 300)).astype(np.float32) * np.r_[10, 5, np.ones(298)].astype(
        np.float32
    )
    rows = PooledRows(x, np.ones(3000), np.zeros((3000, 1)), 0)
    values, axes, average = rows.hessian_axes(np.zeros((300, 1)), rng)
    assert [*values[:2], average] == pytest.approx([100, 25, 423 / 300], rel=0.1)
    np.testing.assert_allclose(np.abs(axes[:2, :2]), np.eye(2), atol=0.05)


def test_pooled_equals_scikit_learn():
    tasks = prepared(related_tasks(kind="classes")).source
    expected = LogisticRegression(C=0.1, tol=1e-8).fit(tasks.pool[tasks.rows], tasks.y)
    np.testing.assert_allclose(PooledRows.of(tasks).fit(10.0)[1:].T, expected.coef_, atol=3e-3)


@pytest.mark.parametrize("kind", ["binary", "classes", "number"])
def test_a_learned_prior_beats_both_baselines_on_related_tasks(kind):
    data = prepared(related_tasks(60, kind=kind))
    baselines = [loss(data, name, 5) for name in ("target_only", "pooled")]
    assert loss(data, "gaussian_prior", 5) < 0.9 * min(baselines)


def test_only_the_network_and_the_trees_find_what_no_linear_model_can():
    frame = related_tasks(40)
    data = prepared(frame.assign(y=frame["a"] * frame["b"] > 0))
    assert loss(data, "shared_network") < 0.1 < 0.35 < loss(data, "pooled_intercept")
    assert loss(data, "boosted_trees") < 0.1


def test_the_trees_are_corrected_for_each_task():
    frame = related_tasks(40, kind="number")
    shift = frame.groupby("site")["a"].transform("first")
    data = prepared(frame.assign(y=np.sign(frame["a"] * frame["b"]) + 2 * shift))
    fit = fitted(data, "boosted_trees")
    assert held_losses(data, fit, 10).mean() < held_losses(data, fit, 0).mean() / 3


@pytest.mark.parametrize("y", [[0, 1], [0, 1, 2], [0.5, 1.5, 9.25]])
def test_every_candidate_survives_tiny_tasks_with_no_usable_feature(y):
    sizes = {"one row": 1, "b": 3, "c": 3, "d": 3}
    frame = pd.DataFrame({"site": np.repeat(list(sizes), list(sizes.values())), "constant": 1})
    data = prepared(frame.assign(y=np.resize(y, len(frame))), min_rows=3)
    assert all(0 <= loss(data, name, 2) <= np.ptp(y) for name in OURS)


@pytest.mark.slow
def test_school_is_within_a_hundredth_of_the_reference(shared):
    frame = read_table(shared / "data/school.csv")
    frame, ratios = frame.rename(columns={"task": "site", "score": "y"}), []
    for seed in range(3):
        data = prepared(frame, seed)
        ours, guess = (loss(data, name, 10, "squared") for name in ("gaussian_prior", "guess"))
        ratios.append(ours / guess)
    assert np.mean(ratios) <= 0.651 + 0.01


def test_a_prior_does_not_overfit_hundreds_of_idle_inputs():
    rng, task = np.random.default_rng(0), np.repeat(np.arange(60), 20)
    frame = pd.DataFrame(rng.normal(size=(1200, 250))).add_prefix("x").assign(site=task)
    data = prepared(frame.assign(y=rng.normal(size=60)[task] + rng.normal(size=1200)))
    assert loss(data, "gaussian_prior") < 1.06 * loss(data, "target_only")
