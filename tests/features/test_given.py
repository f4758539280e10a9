"""A column of predictions is scored as it stands."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_tweedie_deviance
from task_tables import prepared

from transferbounds.core.errors import InputError
from transferbounds.evaluation.candidate import Candidate
from transferbounds.evaluation.evaluate import evaluate
from transferbounds.evaluation.losses import Loss

SITES = [f"t{task}" for task in np.arange(400) // 20]
MINE = Candidate("predictions", predictions="p", certificate_only=True)
RIVAL = Candidate("against", eligible=False, baseline=True, predictions="p", certificate_only=True)


def losses(frame, loss, candidates):
    """Each candidate's mean loss, and the rows that it is a mean over."""
    data = prepared(frame, loss=loss, predictions="p")
    found = evaluate(candidates, data, labels=0, loss=Loss.for_target(loss, data.target), seed=0)
    means = {name: each.mean.mean() for name, each in found.test_losses.items()}
    return means, frame[frame["site"].isin(data.names["certificate"])]


def with_new_classes(classes):
    """Four rows of each certificate task have a class of its own. Two others are mispredicted."""
    frame = pd.DataFrame({"site": SITES, "y": np.resize(list(classes), 400)})
    held, place = frame["site"].isin(prepared(frame).names["certificate"]), frame.index % 20
    frame["y"] = frame["y"].mask(held & (place < 4), "only in " + frame["site"])
    frame["p"] = frame["y"].mask(place == 0, "a").mask(held & (place == 9), frame["y"].shift(8))
    return frame


@pytest.mark.parametrize("classes", ["ab", "abc"])
@pytest.mark.parametrize(("loss", "largest"), [("error", 1), ("brier", 1), ("log", np.log(1000))])
def test_a_rival_gets_the_credit_for_a_class_that_training_never_saw(classes, loss, largest):
    found, _ = losses(with_new_classes(classes), loss, [MINE, RIVAL])
    assert found == pytest.approx({"against": largest * 2 / 20, "predictions": largest * 5 / 20})


def test_that_credit_changes_no_auc_and_is_refused_for_the_balanced_error():
    found, _ = losses(with_new_classes("ab"), "auc", [MINE, RIVAL])
    assert found["against"] == found["predictions"]
    with pytest.raises(InputError, match="rightly names a class that no training task has"):
        losses(with_new_classes("ab"), "balanced", [MINE, RIVAL])


def test_predictions_too_small_for_single_precision_are_refused():
    y = np.random.default_rng(0).lognormal(size=400)
    frame = pd.DataFrame({"site": SITES, "y": y, "p": 1.5 * y})
    assert losses(frame, "relative", [MINE])[0]["predictions"] == pytest.approx(0.5)
    frame.loc[::20, ["y", "p"]] *= 1e-9
    with pytest.raises(InputError, match="rounding would change its loss"):
        losses(frame, "relative", [MINE])


@pytest.mark.parametrize("seed", range(4))
def test_a_prediction_of_zero_is_never_rounded_up(seed):
    y = np.random.default_rng(seed).lognormal(0, 3, size=400)
    frame = pd.DataFrame({"site": SITES, "y": y, "p": np.where(y < 0.1, 0, y)})
    found, rows = losses(frame, "tweedie", [MINE])
    expected = mean_tweedie_deviance(rows["y"], np.maximum(rows["p"], 1e-6 * rows["y"]), power=1.5)
    assert found["predictions"] == pytest.approx(expected, rel=1e-3)
