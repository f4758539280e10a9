import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from task_tables import prepared, related_tasks

from transferbounds.core.errors import InputError
from transferbounds.data.target import Target
from transferbounds.evaluation.loss_names import NUMERIC
from transferbounds.evaluation.losses import Loss
from transferbounds.numerics import likelihood

TWO, THREE = Target("y", ["a", "b"]), Target("y", ["a", "b", "c"])


def measure(name, target, scores, y, queries=None, shares=None):
    """One task's loss."""
    scores, y = np.reshape(scores, (1, 1, len(y), -1)), np.reshape(y, (1, 1, -1)).astype(float)
    mask = np.ones(y.shape, bool) if queries is None else queries[None, None]
    shares = np.ones(len(target.classes)) if shares is None else shares
    return Loss(name, target).of_episodes(scores, y, mask, shares).item()


def of_numbers(name, predicted, actual, declared=None):
    target = Target("y", [], centre=7.3, scale=2.9, range=declared)
    return measure(name, target, *((np.array(each) - 7.3) / 2.9 for each in (predicted, actual)))


def test_the_losses_of_classes_equal_scikit_learn():
    rng = np.random.default_rng(0)
    y, asked = rng.choice([-1, 1], 60, p=[0.8, 0.2]), rng.random(60) < 0.7
    scores = (y + rng.normal(size=60)).round()
    truth, chances = y[asked] > 0, expit(scores[asked])
    for loss, expected in {
        "error": 1 - metrics.accuracy_score(truth, chances > 0.5),
        "auc": 1 - metrics.roc_auc_score(truth, chances),
        "brier": metrics.brier_score_loss(truth, chances),
        "log": metrics.log_loss(truth, chances),
        "balanced": 1 - metrics.balanced_accuracy_score(truth, chances > 0.5),
    }.items():
        assert measure(loss, TWO, scores, y, asked) == pytest.approx(expected)
    y, scores, shares = rng.integers(3, size=60), rng.normal(size=(60, 3)), np.array([7, 2, 1])
    chances = softmax(scores, axis=1)
    for loss, expected in {
        "brier": ((chances - np.eye(3)[y]) ** 2).sum(1).mean() / 2,
        "log": metrics.log_loss(y, chances),
        "balanced": 1 - metrics.balanced_accuracy_score(y, (chances / shares).argmax(1)),
    }.items():
        assert measure(loss, THREE, scores, y, shares=shares / 10) == pytest.approx(expected)


def test_the_losses_of_numbers_equal_scikit_learn():
    rng = np.random.default_rng(0)
    counts, predicted = rng.poisson(2, 50), rng.gamma(2, size=50)
    assert (counts == 0).any()
    for loss, expected in {
        "absolute": metrics.mean_absolute_error(counts, predicted),
        "squared": metrics.mean_squared_error(counts, predicted),
        "poisson": metrics.mean_poisson_deviance(counts, predicted),
        "tweedie": metrics.mean_tweedie_deviance(counts, predicted, power=1.5),
    }.items():
        assert of_numbers(loss, predicted, counts) == pytest.approx(expected)
    relative = metrics.mean_absolute_percentage_error(counts + 1, predicted)
    assert of_numbers("relative", predicted, counts + 1) == pytest.approx(relative)


def test_a_miss_is_never_capped_and_a_prediction_moves_only_into_a_declared_range():
    assert of_numbers("absolute", [9, 0], [0, 50]) == pytest.approx(29.5)
    assert of_numbers("absolute", [90, 0], [0, 50], declared=(0, 60)) == pytest.approx(55)


@pytest.mark.parametrize(("loss", "power"), [("poisson", 1), ("tweedie", 1.5)])
def test_a_deviance_counts_a_prediction_of_zero_as_a_millionth_of_the_target(loss, power):
    expected = metrics.mean_tweedie_deviance([5], [5e-6], power=power)
    assert of_numbers(loss, [0, -3], [5, 5]) == pytest.approx(expected)
    assert of_numbers(loss, [0, -3], [0, 0]) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("loss", NUMERIC)
@pytest.mark.parametrize("declared", [(0, 40), (0.5, 40), (39, 40)])
def test_the_largest_loss_is_reached_and_never_passed(loss, declared):
    target = Target("y", [], range=declared)
    if loss == "relative" and declared[0] == 0:
        with pytest.raises(InputError, match=r"range starts at 0.*above 0"):
            Loss.for_target(loss, target)
        return
    y, predicted = np.meshgrid(np.linspace(*declared, 81), np.linspace(-10, 50, 241))
    found = Loss.for_target(loss, target)
    assert found.of_rows(predicted[..., None], y).max() == pytest.approx(found.largest)
    assert Loss(loss, Target("y", [])).largest is None


@pytest.mark.parametrize(("loss", "value"), [("poisson", -1), ("tweedie", -0.01), ("relative", 0)])
def test_a_target_that_a_loss_cannot_score_is_refused_in_any_task(loss, value):
    frame = related_tasks(kind="amount")
    line = frame.index[frame["site"] == prepared(frame).names["certificate"][0]][0]
    frame.loc[line, "y"] = value
    with pytest.raises(InputError, match=rf"Row {line + 1}, .* the loss {loss} needs targets"):
        prepared(frame, loss=loss)


def test_a_few_small_counts_are_numbers_under_a_loss_of_amounts():
    frame = related_tasks(8)
    frame["y"] = np.resize([0, 1, 2, 3], len(frame))
    assert prepared(frame).target.classes
    target = prepared(frame, loss="poisson").target
    assert (target.classes, target.sign) == ([], "not_negative")


@pytest.mark.parametrize(("target", "unseen", "outputs"), [(TWO, 0, 1), (THREE, -1, 3)])
def test_an_unseen_class_has_the_largest_loss(target, unseen, outputs):
    assert not likelihood.targets(np.array([unseen]), len(target.classes))[1][0]
    for loss, largest in (("error", 1), ("brier", 1), ("log", np.log(1000))):
        assert measure(loss, target, [-5.0] * outputs, [unseen]) == pytest.approx(largest)
        assert Loss(loss, target).largest == pytest.approx(largest)


def test_one_class_leaves_a_loss_undefined_and_certainty_is_floored():
    for loss in ("auc", "balanced"):
        assert np.isnan(measure(loss, TWO, [1.0, -1.0], [1, 1]))
    assert measure("log", TWO, [-50.0], [1]) == pytest.approx(np.log(1000))


def test_the_balanced_error_is_never_lowered_by_merging_unseen_classes():
    scores = 5 * np.eye(3)[[0, 1, 0, 0]]
    assert measure("balanced", THREE, scores, [0, 1, -1, -1]) == pytest.approx(2 / 4)
    assert measure("balanced", TWO, [-5, 5, 5, 5, 5], [-1, 1, 0, 0, 0]) == pytest.approx(3 / 5)
