import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

from transferbounds.evaluation.choice import choose
from transferbounds.evaluation.losses import QUANTITY, Ruler, loss_unit
from transferbounds.numerics import likelihood


def measure(ruler, loss, scores, y, queries=None):
    """One task's loss, capped and as it is, in the loss's own units."""
    scores, y = np.reshape(scores, (1, 1, len(y), -1)), np.reshape(y, (1, 1, -1)).astype(float)
    mask = np.ones(y.shape, bool) if queries is None else queries[None, None]
    unit = loss_unit(loss, np.ptp(ruler.limits))
    return [unit * each.item() for each in ruler.measure(QUANTITY[loss], scores, y, mask)]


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
        assert measure(Ruler(2, (0, 1)), loss, scores, y, asked) == pytest.approx([expected] * 2)
    y, scores, shares = rng.integers(3, size=60), rng.normal(size=(60, 3)), np.array([7, 2, 1])
    chances, ruler = softmax(scores, axis=1), Ruler(3, (0, 1), shares=shares / 10)
    for loss, expected in {
        "brier": ((chances - np.eye(3)[y]) ** 2).sum(1).mean() / 2,
        "log": metrics.log_loss(y, chances),
        "balanced": 1 - metrics.balanced_accuracy_score(y, (chances / shares).argmax(1)),
    }.items():
        assert measure(ruler, loss, scores, y)[0] == pytest.approx(expected)


def test_a_miss_is_capped_for_the_mean_alone():
    assert measure(Ruler(0, (-1, 2)), "absolute", [9, 0], [0, 50]) == pytest.approx([2.5, 26])
    assert measure(Ruler(0, (-1, 2)), "squared", [9, 0], [0, 50]) == pytest.approx([6.5, 1252])
    as_given = Ruler(0, (-1, 2), capped=False, clipped=False)
    assert measure(as_given, "absolute", [9, 0], [0, 50]) == pytest.approx([29.5, 29.5])


@pytest.mark.parametrize(("classes", "unseen", "outputs"), [(2, 0, 1), (3, -1, 3)])
def test_an_unseen_class_has_the_largest_loss(classes, unseen, outputs):
    assert not likelihood.targets(np.array([unseen]), classes)[1][0]
    for loss, largest in (("error", 1), ("brier", 1), ("log", np.log(1000))):
        found = measure(Ruler(classes, (0, 1)), loss, [-5.0] * outputs, [unseen])
        assert found == pytest.approx([largest] * 2)


def test_one_class_leaves_a_loss_undefined_and_certainty_is_floored():
    for loss in ("auc", "balanced"):
        assert np.isnan(measure(Ruler(2, (0, 1)), loss, [1.0, -1.0], [1, 1])).all()
    assert measure(Ruler(2, (0, 1)), "log", [-50.0], [1])[0] == pytest.approx(np.log(1000))


def test_the_loss_steers_the_choice():
    names = ("risk", "squared_risk", "auc_risk", "log_risk")
    validation = {
        case: {name: np.array([0.1 if name == case else 0.3]) for name in names} for case in names
    }
    validation["squared_risk"]["squared_risk"] = np.array([0.2])
    for loss in ("error", "brier", "auc", "log"):
        assert choose(validation, loss) == QUANTITY[loss]


def test_a_preferred_learner_gives_way_only_to_a_clear_gain():
    def chosen(gains):
        validation = {"other": {"risk": 0.3 - np.array(gains)}, "usual": {"risk": np.full(4, 0.3)}}
        return choose(validation, "absolute", ["usual"]), choose(validation, "absolute")

    assert chosen([0.1, -0.05, 0.05, 0]) == ("usual", "other")
    assert chosen([0.02, 0.03, 0.02, 0.01]) == ("other", "other")
