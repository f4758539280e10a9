"""What `predict` does with tasks that differ from the certified ones."""

import warnings

import numpy as np
import pandas as pd
import pytest

from transferbounds import InputError, certify, predict

pytestmark = pytest.mark.filterwarnings("ignore:Unlike ")
LABELS = 5


def people(tasks, seed):
    rng, site = np.random.default_rng(seed), np.repeat(np.arange(tasks), 20)
    height, change = rng.normal(size=(2, len(site)))
    sex = rng.choice(["f", "m"], len(site))
    y = height - change + (sex == "m") + 0.3 * rng.normal(size=len(site))
    columns = {"site": site, "height": 170 + 10 * height, "change": change, "sex": sex, "y": y}
    return pd.DataFrame(columns)


def run(frame, **options):
    usual = {"task": "site", "target": "y", "labels": LABELS, "learners": "pooled_intercept"}
    return certify(frame, progress=False, **usual | options)


def hidden(frame):
    return frame.assign(y=frame["y"].where(frame.groupby("site").cumcount() < LABELS))


@pytest.fixture(scope="module")
def few():
    """Too few certificate tasks for any test by ranks."""
    certificate = run(people(20, seed=0))
    assert certificate.tasks["certificate"] < 19
    return certificate


def test_ordinary_tasks_all_get_intervals_and_no_warning(few):
    new = people(200, seed=1)
    with warnings.catch_warnings(action="error"):
        found = predict(few, hidden(new), coverage=0.8)
    assert new["y"].between(found["lower"], found["upper"])[found["y"].isna()].mean() > 0.75


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        (
            "height",
            lambda x: x / 100,
            "'height' seems to have other units in 1 task .'1'.* (?:9.|100) t",
        ),
        ("height", lambda x: x / 2.54, "other units .* times smaller"),
        ("change", lambda x: x * 10, "other units .* times larger"),
        ("change", lambda x: x / 100, "other units .* times smaller"),
        ("height", lambda x: x.mask(x.index == 30, -999), "Row 31, .*--missing=-999"),
        ("height", lambda x: x.mask(x.index == 30, 0), "Row 31, .* code for a gap"),
        ("height", lambda x: x.mask(x.index == 30, -1), "Row 31, .* code for a gap"),
        ("change", lambda x: x.mask(x.index == 30, 99), "Row 31, .* code for a gap"),
        ("height", lambda x: x * np.nan, "'height' is mostly empty in 1 task"),
        ("sex", lambda x: x.map({"f": "1", "m": "2"}), "other codes .* such as 'f', 'm'"),
    ],
)
def test_a_task_in_other_units_or_codes_gets_no_interval(few, column, change, words):
    new = hidden(people(3, seed=1))
    changed = new["site"] == 1
    new[column] = new[column].mask(changed, change(new[column]))
    with pytest.warns(UserWarning) as caught:
        found = predict(few, new, coverage=0.8)
    assert pd.Series([str(each.message) for each in caught]).str.contains(words).any()
    assert found["lower"].isna().equals(changed) and found["upper"].isna().equals(changed)
    assert found["prediction"].notna().all()


def test_single_rows_show_other_units_together(few):
    new = people(40, seed=1).groupby("site").head(1).assign(change=lambda f: 10 * f["change"])
    with pytest.warns(UserWarning, match="other units|fewer labels|gap"):
        assert predict(few, new, coverage=0.8)["lower"].isna().mean() > 0.75


def test_a_set_is_withheld_too_unless_the_check_is_allowed():
    frame = people(20, seed=0).assign(y=lambda f: f["y"] > 0.5)
    certificate, new = run(frame), hidden(frame[:20].assign(height=frame["height"] / 100))
    with pytest.warns(UserWarning, match="no set is given"):
        assert predict(certificate, new, coverage=0.8)["prediction_set"].isna().all()
    with pytest.warns(UserWarning, match="no guarantee holds"):
        found = predict(certificate, new, coverage=0.8, allow="units")
    assert found["prediction_set"].notna().all()


def test_a_gap_code_among_the_labels_stops_it(few):
    with pytest.raises(InputError, match=r"column 'y': '-999.0' looks like a code for a gap"):
        predict(few, hidden(people(2, seed=1)).fillna(-999))


def shops(tasks, seed, spread):
    rng, site = np.random.default_rng(seed), np.repeat(np.arange(tasks), 20)
    size = rng.lognormal(5, spread, tasks)[site]
    visitors = size * rng.lognormal(0, 0.2, len(site))
    y = 0.3 * visitors * rng.lognormal(0, 0.2, len(site))
    return pd.DataFrame({"site": site, "visitors": visitors, "y": y})


@pytest.mark.filterwarnings("ignore:The labels of")
@pytest.mark.parametrize("spread", [0.05, 1.0])
def test_a_large_task_is_no_change_of_units_and_gets_wide_intervals(spread):
    certificate, new = run(shops(40, 0, spread)), shops(30, 1, spread)
    large = new.assign(visitors=1000 * new["visitors"], y=1000 * new["y"])
    found = predict(certificate, hidden(large), coverage=0.9)
    assert (found["lower"] > 0).all()
    # No certificate task was near this size, so the 90% is not promised. One width would give 0%.
    assert large["y"].between(found["lower"], found["upper"])[found["y"].isna()].mean() > 0.7
    # Where sizes differ widely, only the labels show that the column has changed.
    with pytest.warns(UserWarning, match="'visitors' seems to have other units in 30 tasks"):
        predict(certificate, hidden(new.assign(visitors=new["visitors"] / 100)))


def test_the_intervals_of_given_predictions_follow_their_size():
    frame = shops(60, 0, 1.0).assign(mine=lambda f: 0.3 * f["visitors"])
    certificate = run(frame, labels=0, predictions="mine", learners=())
    found = predict(certificate, pd.DataFrame({"site": [1, 2], "mine": [10, 200]}), coverage=0.9)
    small, large = found["upper"] - found["lower"]
    assert large > 8 * small and (found["lower"] > 0).all()
