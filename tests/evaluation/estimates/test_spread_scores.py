import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from transferbounds.evaluation.estimates.spread_scores import scores_spread

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def accuracies(tasks=200):
    rng = np.random.default_rng(0)
    rows = rng.integers(5, 60, tasks)
    return rng.binomial(rows, expit(rng.normal(1.5, 0.3, tasks))) / rows, rows


def test_scores_alone_give_students_intervals():
    scores = np.array([-1.0, 0.3, 2.0, 0.9, 1.4, -0.2])
    found = scores_spread(scores)
    spread, mean = found.spread, scores.mean()
    assert found.luck == "included"
    assert (spread.low, spread.high) == pytest.approx(
        stats.t.interval(0.95, 5, mean, stats.sem(scores))
    )
    assert (spread.new_task_low, spread.new_task_high) == pytest.approx(
        stats.t.interval(0.95, 5, mean, stats.sem(scores) * np.sqrt(7))
    )


@pytest.mark.parametrize(
    ("written", "limits"),
    [
        (lambda shares: shares, None),
        (lambda shares: shares.astype(np.float32).astype(float), (0, 1)),
        (lambda shares: np.round(shares, 2), (0, 1)),
        (lambda shares: np.round(100 * shares, 1), (0, 100)),
        (lambda shares: np.round(100 * shares, 1), None),
    ],
)
def test_counts_are_recognised_as_people_write_them(written, limits):
    shares, rows = accuracies()
    scores = written(shares)
    found = scores_spread(scores, rows, limits)
    ends = np.array([found.spread.new_task_low, found.spread.new_task_high]) / scores.max()
    assert found.luck == "counts"
    assert ends == pytest.approx(expit(1.5 + 0.3 * np.array([-1.96, 1.96])), abs=0.04)


def test_a_score_that_rounding_makes_look_like_a_count_is_not_one():
    scores = np.round(np.random.default_rng(0).normal(0.08, 0.01, 30), 3)
    assert scores_spread(scores, np.full(30, 1000), (0, 1)) == scores_spread(scores, None, (0, 1))


def test_luck_is_removed_as_far_as_small_tasks_scatter_more():
    rng = np.random.default_rng(0)
    rows = np.ceil(rng.lognormal(3, 1.2, 400)).astype(int)
    scores = rng.normal(0, np.sqrt(1 + 25 / rows))
    found = scores_spread(scores, rows)
    assert found.luck == "scatter"
    assert 1.8 < found.spread.new_task_high < 2.6 < scores_spread(scores).spread.new_task_high


def test_the_spread_stays_where_scores_can_be():
    assert scores_spread(np.array([1, 1, 0.99, 0.7, 0.9]), None, (0, 1)).spread.new_task_high == 1
    assert scores_spread(np.array([1.0, 3, 10, 30, 1000])).spread.new_task_low > 0


def test_there_is_none_for_few_or_equal_scores():
    assert scores_spread(np.arange(4.0)) is None
    assert scores_spread(np.ones(9)) is None
