import numpy as np
import pytest

from transferbounds.evaluation.new_tasks.intervals import (
    IntervalRule,
    PredictedRows,
    fit_interval_rule,
)
from transferbounds.evaluation.new_tasks.prediction_sets import allowed_nonconformity, calibrate
from transferbounds.evaluation.new_tasks.units import TaskCells, fit_units_check

ROWS, LABELS = 12, 4


def draw(tasks, rng, population):
    """Rows that a model predicts by its task's mean label, their truth, and each one's size."""
    size = rng.lognormal(3, 1.5, (tasks, 1))
    truth = {
        "amounts": size * rng.lognormal(0, 0.3, (tasks, ROWS)),
        "counts": rng.poisson(size / 10, (tasks, ROWS)).astype(float),
        "signed": size * rng.normal(size=(tasks, ROWS)),
        "rarely_negative": rng.normal(3.2, 1, (tasks, ROWS)),
    }[population]
    labels = np.where(np.arange(ROWS) < LABELS, truth, np.nan)
    task, predicted = np.repeat(np.arange(tasks), ROWS), truth[:, :LABELS].mean(1)
    return PredictedRows(task, labels.ravel(), predicted[task]), truth.ravel(), size[task, 0]


def calibrated(rng, population, coverage):
    rows, truth, _ = draw(15, rng, population)
    rule = fit_interval_rule(rows, truth, least=truth.min(), spread=truth.std())
    rows, truth, _ = draw(29, rng, population)
    asked = np.isnan(rows.labels)
    levels = calibrate(rows.task[asked], rule.nonconformity(rows, truth)[asked])
    return rule, allowed_nonconformity(levels, coverage)


@pytest.mark.parametrize("population", ["amounts", "counts", "signed", "rarely_negative"])
def test_over_redraws_small_and_large_tasks_are_both_covered(population):
    rng, found = np.random.default_rng(0), []
    for _ in range(60):
        rule, level = calibrated(rng, population, 0.8)
        rows, truth, size = draw(200, rng, population)
        lower, upper = rule.ends(rows, level)
        covered, asked = (lower <= truth) & (truth <= upper), np.isnan(rows.labels)
        found.append([covered[asked & some].mean() for some in (True, size < 5, size > 80)])
        if population in ("amounts", "counts"):
            assert (lower > 0).all() if population == "amounts" else (lower >= 0).all()
    everyone, small, large = np.mean(found, axis=0)
    assert 0.8 <= everyone < 0.86
    assert min(small, large) > 0.68


@pytest.mark.parametrize("skewed", [False, True])
@pytest.mark.parametrize("floor", [None, 0.0, 0.1])
def test_an_interval_holds_exactly_the_values_within_the_level(skewed, floor):
    rng = np.random.default_rng(0)
    rows, _, _ = draw(200, rng, "rarely_negative")
    rows = PredictedRows(rows.task, rows.labels - 1, rng.normal(1, 1, len(rows.task)))
    rule = IntervalRule(0.5, 0.5, 0.1, own_share=0.25, floor=floor, skewed=skewed)
    values = rng.normal(1, 2, len(rows.task))
    lower, upper = rule.ends(rows, 1.3)
    is_inside = (lower <= values) & (values <= upper)
    assert 0.2 < is_inside.mean() < 0.8
    np.testing.assert_array_equal(is_inside, rule.nonconformity(rows, values) <= 1.3)


def test_ordinary_tasks_of_any_size_seldom_fail_the_check_of_units():
    rng = np.random.default_rng(0)

    def cells(tasks):
        task = np.repeat(np.arange(tasks), 1 + rng.geometric(0.1, tasks))
        count = len(task)
        numbers = {
            "centred": rng.normal(size=count),
            "skewed": rng.lognormal(3, 1, count) * rng.lognormal(0, 1, tasks)[task],
            "count": rng.poisson(0.3, count).astype(float),
            "age": rng.integers(18, 100, count).astype(float),
            "of_task": rng.uniform(1, 100, tasks)[task],
        }
        return TaskCells(task, numbers, {}, np.full(count, np.nan))

    failed = []
    for _ in range(40):
        training = cells(15)
        mismatches = fit_units_check(training, training.labels, set()).mismatches(cells(200))
        failed.append(sum(each.tasks.mean() for each in mismatches))
    assert np.mean(failed) < 0.005
