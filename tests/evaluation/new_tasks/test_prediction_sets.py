import numpy as np
import pytest
from scipy.stats import norm

from transferbounds.core.errors import InputError
from transferbounds.evaluation.new_tasks.prediction_sets import allowed_nonconformity, calibrate
from transferbounds.evaluation.new_tasks.shift import detect_shifts, fit_shift_detectors
from transferbounds.tasks.rows import Tasks


def test_sets_cover_a_new_tasks_rows_where_pooling_the_rows_does_not():
    rng, ours, pooled = np.random.default_rng(0), [], []
    scales, sizes = np.array([1, 5]), np.array([200, 5])
    for _ in range(300):
        # The rare, noisy tasks are also the small ones.
        kind = (rng.random(20) < 0.3).astype(int)
        task = np.repeat(np.arange(20), sizes[kind])
        misses = np.abs(rng.normal(size=len(task))) * scales[kind][task]
        levels = allowed_nonconformity(calibrate(task, misses), 0.9), np.quantile(misses, 0.9)
        for found, level in zip((ours, pooled), levels, strict=True):
            found.append((2 * norm.cdf(level / scales) - 1) @ [0.7, 0.3])
    assert np.mean(pooled) < 0.8 < 0.9 <= np.mean(ours) < 0.96


def test_no_set_is_given_beyond_what_the_tasks_or_unseen_classes_allow():
    assert allowed_nonconformity(calibrate(np.arange(9), np.arange(9.0)), 0.9) == pytest.approx(
        8, abs=1e-3
    )
    with pytest.raises(InputError, match=r"No interval or set reaches .* at most 0\.888"):
        allowed_nonconformity(calibrate(np.arange(8), np.arange(8.0)), 0.9)
    with pytest.raises(InputError, match=r"at most 0\.8,"):
        allowed_nonconformity(calibrate(np.arange(9), np.r_[np.arange(8.0), np.inf]), 0.9)


def test_like_tasks_are_named_as_rarely_as_stated_and_changed_units_nearly_always():
    rng = np.random.default_rng(0)

    def tasks(count, factor=1):
        task = np.repeat(np.arange(count), 16)
        x = rng.normal(size=(len(task), 4)) + 0.3 * rng.normal(size=(count, 4))[task]
        return Tasks.from_rows(x * [1, 1, factor, 1], task, np.arange(len(task)), 0 * task, 0)

    def named(tests, new):
        return [far for _, far, _ in detect_shifts(tests, new.pool.__getitem__, new.task, rng)]

    runs = [fit_shift_detectors(tasks(10), tasks(39), rng) for _ in range(150)]
    assert {tests[0].chance for tests in runs} == {1 / 40}
    alarms = [far is not None for tests in runs for far in named(tests, tasks(40))]
    assert np.mean(alarms) == pytest.approx(1 / 40, abs=0.008)
    for factor in (10, 0.1):
        assert np.mean([named(tests, tasks(1, factor)) == [2] for tests in runs]) > 0.9
    assert fit_shift_detectors(tasks(10), tasks(18), rng) == []
