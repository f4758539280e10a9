from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

from transferbounds.evaluation.estimates.calibration import calibration, conditional_log_likelihood

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def sites(tasks, rows, slope=1.0, shift=0.0, seed=0):
    """Each row's task, event and predicted risk. The tasks' intercepts differ by `shift`."""
    rng = np.random.default_rng(seed)
    task = np.repeat(np.arange(tasks), rows)
    logits = rng.normal(-1, 1.2, len(task))
    true = expit(-1 + slope * (logits + 1) + rng.normal(0, shift, tasks)[task])
    return task, rng.random(len(task)) < true, expit(logits)


@pytest.mark.parametrize("events", [1, 3, 6])
def test_the_conditional_likelihood_is_the_sum_over_all_sets_of_rows(events):
    logits, slopes = np.random.default_rng(0).normal(size=7), np.array([-2, 0, 0.7, 5])
    sums = np.array([sum(rows) for rows in combinations(logits, events)])
    expected = logits[:events].sum() * slopes - logsumexp(sums[:, None] * slopes, axis=0)
    padded = np.r_[logits, np.nan, np.nan][None]
    found = conditional_log_likelihood(np.arange(9)[None] < events, padded, slopes)
    assert found[0] == pytest.approx(expected)


def test_halved_risks_double_the_ratio():
    task, event, risk = sites(40, 100)
    right, halved = calibration(task, event, risk), calibration(task, event, risk / 2)
    assert right.observed_over_expected.low < 1 < right.observed_over_expected.high
    assert halved.observed_over_expected.estimate == pytest.approx(
        2 * right.observed_over_expected.estimate, rel=0.002
    )
    assert (halved.observed, halved.expected) == pytest.approx((event.sum(), risk.sum() / 2))


@pytest.mark.parametrize("slope", [-1.0, 0.5, 2.0])
@pytest.mark.parametrize(("tasks", "rows"), [(1500, 3), (30, 150)])
def test_the_slope_is_found_whatever_the_tasks_sizes_and_intercepts(slope, tasks, rows):
    found = calibration(*sites(tasks, rows, slope, shift=1.0)).slope
    assert abs(found.estimate - slope) < 0.75 * (found.high - found.low) < 0.6 * abs(slope)


def test_tasks_with_no_event_count():
    task, event, risk = sites(400, 3)
    has_event = np.bincount(task, event)[task] > 0
    assert calibration(task, event, risk).observed_over_expected.low < 1
    without = calibration(task[has_event], event[has_event], risk[has_event])
    assert without.observed_over_expected.low > 1.1


def test_the_order_of_the_rows_does_not_matter():
    task, event, risk = sites(12, 70)
    order = np.argsort(event)
    first, second = (
        calibration(task, event, risk),
        calibration(task[order], event[order], risk[order]),
    )
    assert first.slope.as_dict() == pytest.approx(second.slope.as_dict())


def test_the_points_hold_every_row_and_widen_where_tasks_differ():
    task, event, risk = sites(8, 500, shift=1.5)
    points = calibration(task, event, risk).points
    assert [point.rows for point in points] == [400] * 10
    assert sum(400 * point.observed for point in points) == pytest.approx(event.sum())
    middle = points[5]
    wilson = stats.binomtest(round(400 * middle.observed), 400).proportion_ci(method="wilson")
    assert middle.high - middle.low > 2 * (wilson.high - wilson.low)


def test_a_constant_risk_has_a_ratio_and_no_slope():
    task, event, _ = sites(10, 30)
    found = calibration(task, event, np.full(300, 0.1))
    assert found.as_dict()["slope"] is None
    assert len(found.points) == 1
    assert found.observed_over_expected.low > 2


def test_certain_predictions_give_finite_numbers():
    task, event, risk = sites(10, 30)
    assert 0 < calibration(task, event, risk > 0.4).slope.estimate < 0.2
    assert calibration(task, event, np.where(event, 0.6, 0.4)).slope is None
    assert calibration(task, event, np.zeros(300)).observed_over_expected.low > 1000


def test_there_is_none_with_few_tasks_or_no_event():
    assert calibration(*sites(4, 100)) is None
    task, event, risk = sites(10, 10)
    assert calibration(task, event & False, risk) is None


def test_the_stroke_trials_slope_is_that_of_a_mixed_model(shared):
    """lme4's glmer, with a random intercept and slope, gives 1.046 (error 0.0225) and τ = 0.161."""
    trial = pd.read_csv(shared / "data" / "stroke.csv.gz").query("1 <= OCCODE <= 4")
    slope = calibration(trial["HOSPNUM"], trial["OCCODE"] == 1, trial["EXPD6"]).slope
    typical, new_task = 1.96 * 0.0225, 1.96 * np.hypot(0.161, 0.0225)
    expected = 1.046 + np.array([0, -typical, typical, -new_task, new_task])
    assert list(slope.as_dict().values()) == pytest.approx(expected, abs=0.025)
