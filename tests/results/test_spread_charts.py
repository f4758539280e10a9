import numpy as np
import pytest
from matplotlib.figure import Figure

from transferbounds.evaluation.estimates.calibration import calibration
from transferbounds.results.spread_charts import draw_calibration, draw_tasks
from transferbounds.results.wording import TaskWord


def calibrated(tasks):
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(tasks), np.ceil(rng.lognormal(3, 1.1, tasks)).astype(int))
    risk = rng.beta(1, 8, len(task))
    return calibration(task, rng.random(len(task)) < risk, risk)


def test_few_tasks_get_a_forest_plot_with_their_counts():
    found, axes = calibrated(10), Figure().subplots()
    draw_tasks(axes, found.by_task, found.observed_over_expected, "ratio", ideal=1)
    labels = [label.get_text() for label in axes.get_yticklabels()]
    counts = zip(found.by_task.events, found.by_task.rows, found.by_task.values, strict=True)
    expected = [(f"{events} / {rows}", value) for events, rows, value in counts]
    assert sorted(zip(labels, axes.lines[-1].get_xdata(), strict=True)) == sorted(expected)


def test_many_tasks_get_a_funnel_plot_that_leaves_none_out():
    found, axes = calibrated(466), Figure().subplots()
    draw_tasks(axes, found.by_task, None, r"$\not a formula$", word=TaskWord.of(["ward"]))
    axes.figure.draw_without_rendering()
    points = np.concatenate([each.get_offsets() for each in axes.collections])
    assert sorted(points[:, 1]) == sorted(found.by_task.values)
    assert axes.get_ylim()[0] < 0 < points[:, 1].max() < axes.get_ylim()[1]
    assert f"466 wards, {found.by_task.rows.sum():,} rows, {found.observed:,}" in axes.get_xlabel()


def test_the_calibration_plot_has_observed_against_predicted():
    found, axes = calibrated(30), Figure().subplots()
    draw_calibration(axes, found)
    expected = np.array([(point.predicted, point.observed) for point in found.points])
    assert axes.lines[-1].get_xydata() == pytest.approx(expected)
    assert axes.get_xlim() == axes.get_ylim()
