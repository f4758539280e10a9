"""Scales, aims and far tasks: what the learners of a numeric target share."""

import numpy as np
import pandas as pd
import pytest
from task_tables import fitted, held_losses, prepared

from transferbounds.evaluation.estimates.median_aim import median_sentence, share_of_total
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scoring import scored_rows
from transferbounds.learners.protocols import Support, embedded
from transferbounds.learners.ridge.random_intercepts import fit_random_intercepts
from transferbounds.tasks.rows import Tasks


def table(tasks, rows, target, seed=0):
    """`target(x, noise, task)` gives y."""
    rng, task = np.random.default_rng(seed), np.repeat(np.arange(tasks), rows)
    x, noise = rng.normal(size=(2, len(task)))
    return pd.DataFrame({"site": [f"t{t}" for t in task], "x": x, "y": target(x, noise, task)})


def alike(x, noise, task):
    return 10 + 2 * x + noise


def predicted(data, fit, new, labels=8):
    """For the rows of one new task after its first `labels`, in the target's own units."""
    x = embedded(fit.model, data.encoder.expand(data.encoder.compact(new)))[None]
    support = Support(x[:, :labels], data.target.encode(new)[None, :labels])
    return data.target.decode(fit.model.adapt(support, x[:, labels:]))[0, :, 0]


@pytest.mark.parametrize("name", ["target_only", "pooled_intercept", "boosted_trees"])
@pytest.mark.parametrize("huge_role", [None, "source", "validation"])
def test_a_task_far_from_all_training_tasks_follows_its_labels(name, huge_role):
    frame = table(40, 20, alike)
    if huge_role:
        frame.loc[frame["site"] == prepared(frame).names[huge_role][0], "y"] *= 1000
    data = prepared(frame)
    fit, new = fitted(data, name, 8), table(1, 200, alike, seed=1)
    # The noise alone gives an absolute error of 0.8, and the labels' mean gives 1.9.
    for factor, offset in ((1, 0), (1000, 0), (0.001, 0), (1, 10_000), (1, -50), (-30, 0)):
        moved = new.assign(y=factor * new["y"] + offset)
        error = np.abs(predicted(data, fit, moved) - moved["y"][8:]).mean() / abs(factor)
        assert error < (1.4 if factor > 0 else 4), (factor, offset)


def test_a_users_corrected_predictions_follow_far_labels_too():
    frame = table(30, 20, alike)
    data = prepared(frame.assign(p=10 + 2 * frame["x"]), predictions="p").with_predictions("p")
    new = table(1, 100, alike, seed=1)
    new = new.assign(p=10 + 2 * new["x"], y=1000 * new["y"])
    found = predicted(data, fitted(data, "predictions_corrected", 8), new)
    assert np.abs(found - new["y"][8:]).mean() < 1400


def cities(sizes, seed=0):
    """Sales are proportional to listings, with a tenth of noise."""
    frame = table(len(sizes), 40, lambda x, noise, task: np.exp(0.1 * noise), seed)
    listings = np.repeat(sizes, 40) * np.exp(0.5 * frame["x"])
    return frame.assign(x=listings, y=frame["y"] * listings / 5)


@pytest.mark.parametrize("name", ["pooled_intercept", "boosted_trees", "gaussian_prior"])
def test_a_city_far_beyond_eight_deviations_is_predicted_as_well_as_any(name):
    data = prepared(cities(100 * np.exp(np.random.default_rng(0).normal(size=40))))
    fit, houston = fitted(data, name, 8), cities([50_000], seed=1)
    (listings,) = data.encoding.numbers
    assert houston["x"].min() > listings.centre + 20 * listings.scale
    assert (fit.model.target.kind, len(fit.model.inputs.places)) == ("log", 1)
    assert np.abs(predicted(data, fit, houston) / houston["y"][8:] - 1).mean() < 0.11


def test_signed_targets_of_unequal_size_get_each_tasks_own_scale():
    sizes = np.exp(2 * np.random.default_rng(1).normal(size=60))
    data = prepared(table(60, 30, lambda x, noise, task: sizes[task] * (x + 0.2 * noise)))
    fit = fitted(data, "pooled_intercept")
    assert fit.model.target.kind == "own"
    assert held_losses(data, fit).mean() < 0.5 * held_losses(data, fitted(data, "pooled")).mean()


def test_the_pooled_model_ignores_labels_on_every_scale():
    sizes = np.exp(2 * np.random.default_rng(1).normal(size=30))
    for shape in (lambda x, noise: x + 0.2 * noise, lambda x, noise: np.exp(x + 0.2 * noise)):
        frame = table(30, 20, lambda x, noise, task, shape=shape: sizes[task] * shape(x, noise))
        data, new = prepared(frame), frame[:20]
        fit = fitted(data, "pooled")
        found = [predicted(data, fit, new.assign(y=new["y"] * by)) for by in (1, -1e4, 1e-6)]
        np.testing.assert_array_equal(found[1:], [found[0]] * 2)


@pytest.mark.parametrize(
    ("loss", "power"), [("poisson", 0.5), ("tweedie", 0.5), ("absolute", 0), ("relative", -1)]
)
def test_predictions_aim_where_the_loss_asks(loss, power):
    """For lognormal noise of variance 1, the best prediction is e^power times the median."""
    frame = table(200, 50, lambda x, noise, task: np.exp(2 * x + noise))
    data = prepared(frame, loss=loss)
    fit = fitted(data, "pooled_intercept", loss=loss)
    new = table(1, 300, lambda x, noise, task: np.exp(2 * x), seed=1)
    assert np.log(predicted(data, fit, new) / new["y"][8:]).mean() == pytest.approx(power, abs=0.15)

    loss = Loss.for_target(loss, data.target)
    rows = scored_rows(fit.model, data.certificate, 10, np.random.default_rng(0))
    if power > 0:
        assert median_sentence(rows, loss) is None
    else:
        share = share_of_total(rows, loss)
        assert share == pytest.approx(np.exp(power - 0.5), rel=0.35)
        assert f"add up to {share:.0%} of the true total" in median_sentence(rows, loss)


@pytest.mark.parametrize("name", ["target_only", "pooled", "boosted_trees"])
def test_counts_are_never_predicted_as_zero_under_a_deviance(name):
    rng = np.random.default_rng(0)
    data = prepared(
        table(40, 30, lambda x, noise, task: rng.poisson(np.exp(x - 1))), loss="poisson"
    )
    nothing = table(1, 100, lambda x, noise, task: 0 * x).assign(x=np.linspace(0, -6, 100))
    assert predicted(data, fitted(data, name, loss="poisson"), nothing).min() > 1e-3


def test_random_intercepts_find_the_slope_within_tasks():
    rng, task = np.random.default_rng(0), np.repeat(np.arange(40), 25)
    size, within = 3 * rng.normal(size=40)[task], rng.normal(size=1000)
    x, y = size + within, size - within + 0.3 * rng.normal(size=1000)
    tasks = Tasks.from_rows(x[:, None].astype(np.float32), task, np.arange(1000), y, 0)
    assert np.polyfit(x, y, 1)[0] > 0.5
    assert fit_random_intercepts(tasks).weights[1, 0] == pytest.approx(-1, abs=0.03)


@pytest.mark.parametrize("kind", ["number", "binary", "classes"])
def test_the_last_label_is_repeated(kind):
    frame = table(12, 15, lambda x, noise, task: np.cumsum(noise)).assign(day=np.arange(180))
    if kind != "number":
        frame["y"] = pd.qcut(frame["y"], 2 if kind == "binary" else 3, labels=False)
    data = prepared(frame[::-1], order="day", ignore=["x"])
    misses = (frame["y"] - frame["y"].where(frame["day"] % 15 == 9).ffill()).abs()
    misses = misses if kind == "number" else misses > 0
    expected = misses[frame["day"] % 15 > 9].groupby(frame["site"]).mean()
    found = held_losses(data, fitted(data, "last_label"))
    np.testing.assert_allclose(found, expected[data.names["certificate"]])
