import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from transferbounds import InputError, certify_scores
from transferbounds.cli.main import main

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ACCURACY = {"score": "new", "score_range": (0, 1), "higher_is_better": True}


def table(tasks=60, seed=0):
    rng = np.random.default_rng(seed)
    rows, true = rng.integers(20, 200, tasks), rng.beta(16, 4, tasks)
    return pd.DataFrame(
        {
            "site": [f"site {number}" for number in range(tasks)],
            "n": rows,
            "new": rng.binomial(rows, true) / rows,
            "old": rng.binomial(rows, true - 0.2) / rows,
        }
    )


def said(found):
    return " ".join(str(found).split())


def test_each_statement_has_its_independent_value():
    frame = table()
    frame.loc[:4, "old"], frame.loc[5:7, "old"] = frame["new"][:5], 1.0
    found = certify_scores(frame, against="old", **ACCURACY)
    spent, new, gains = found.delta_spent, np.sort(frame["new"]), frame["new"] - frame["old"]
    assert list(spent) == [
        "mean",
        "most_tasks",
        "typical",
        "gain_over_against",
        "wins_over_against",
    ]
    assert sum(spent.values()) == pytest.approx(0.05)
    assert found.estimate == pytest.approx(new.mean())

    weights = np.random.default_rng(0).dirichlet(np.ones(61), 60_000)
    limit = np.quantile(weights @ np.r_[new, 0], spent["mean"])
    assert found.limit == pytest.approx(limit, abs=0.002)
    least = np.quantile(weights @ np.r_[gains, -1], spent["gain_over_against"])
    assert found.gains["against"]["lower"] == pytest.approx(least, abs=0.005)
    interval = stats.ttest_rel(frame["new"], frame["old"]).confidence_interval()
    assert (found.gains["against"]["low"], found.gains["against"]["high"]) == pytest.approx(
        interval
    )

    for name, share in (("typical", 0.5), ("most_tasks", 0.1)):
        test = stats.quantile_test(new, p=share, alternative="greater")
        assert getattr(found, name) == test.confidence_interval(1 - spent[name]).low
    assert found.next_task == {"level": new[5], "probability": 0.9}

    won = int((gains > 0).sum())
    lower = stats.beta.ppf(spent["wins_over_against"], won, 60 - won + 1)
    lost = (gains < 0).mean()
    expected = {"estimate": won / 60, "lower": lower, "tied": 5 / 60, "lost": lost}
    assert found.wins["against"] == pytest.approx(expected)


def test_the_statements_hold_together_over_redraws():
    """δ is large, so that a fault would show in few runs."""
    law, rng, failures, next_task = stats.beta(3, 1), np.random.default_rng(0), [], []
    for _ in range(100):
        frame = pd.DataFrame({"new": law.rvs(40, rng), "old": rng.random(40)})
        found = certify_scores(frame, against="old", delta=0.4, **ACCURACY)
        failures.append(
            [
                found.limit > 0.75,
                found.most_tasks > law.ppf(0.1),
                found.typical > law.median(),
                found.gains["against"]["lower"] > 0.25,
                found.wins["against"]["lower"] > 0.75,
            ]
        )
        next_task.append(law.sf(found.next_task["level"]))
    shares = np.array(list(found.delta_spent.values()))
    assert (np.sum(failures, axis=0) <= stats.binom.ppf(0.99, 100, shares)).all()
    assert 0 < np.any(failures, axis=1).mean() <= 0.4
    assert np.mean(next_task) == pytest.approx(37 / 41, abs=0.015)


def test_units_and_direction_are_the_users():
    frame = table()
    share = certify_scores(frame, against="old", rows="n", **ACCURACY)
    frame[["new", "old"]] = 10 + 50 * (1 - frame[["new", "old"]])
    cost = certify_scores(frame, score="new", against="old", rows="n", score_range=(10, 60))
    for name in ("estimate", "limit", "typical", "most_tasks"):
        assert getattr(cost, name) == pytest.approx(10 + 50 * (1 - getattr(share, name)))
    assert cost.spread["new_task_high"] == pytest.approx(60 - 50 * share.spread["new_task_low"])
    assert cost.gains["against"]["lower"] == pytest.approx(50 * share.gains["against"]["lower"])
    assert cost.wins["against"] == pytest.approx(share.wins["against"])
    assert "Its mean over new tasks is at least" in said(share)
    assert "Its mean over new tasks is at most" in said(cost)


def test_without_a_range_only_the_means_have_no_limit():
    frame = pd.DataFrame({"new": -1e6 - np.arange(40.0), "old": -1e6 - np.arange(40.0) - 2})
    found = certify_scores(frame, score="new", against="old", higher_is_better=True)
    assert found.limit is found.gains["against"]["lower"] is None
    assert found.delta_spent["mean"] == 0
    assert found.wins["against"]["estimate"] == 1
    assert found.typical < found.estimate
    assert "--score-range" in said(found)
    assert "new is at least -1,000,036 on the next task" in said(found)


@pytest.mark.parametrize(
    ("score", "against", "verdict"),
    [
        ("new", "old", "new is better by"),
        ("old", "new", "old is worse by"),
        ("new", "twin", "no clear"),
    ],
)
def test_a_difference_is_stated_only_beyond_noise(score, against, verdict):
    frame = table().assign(twin=lambda frame: frame["new"] + np.tile([0.02, -0.021], 30))
    assert verdict in said(
        certify_scores(frame, score=score, against=against, higher_is_better=True)
    )


def test_equal_scores_are_ties_and_have_no_spread():
    frame = pd.DataFrame({"new": [0.1 + 0.2] * 12, "old": [0.3] * 12})
    found = certify_scores(frame, against="old", **ACCURACY)
    assert found.wins["against"] == {"estimate": 0, "lower": 0, "tied": 1, "lost": 0}
    assert found.spread is None
    assert found.limit == pytest.approx(0.3 * found.delta_spent["mean"] ** (1 / 12))
    assert "chance is at least 90% that new is at least 0.300" in said(found)


def test_two_tasks_get_what_two_tasks_can_show():
    found = certify_scores(table(2), task="site", against="old", rows="n", **ACCURACY)
    assert found.typical is found.most_tasks is found.spread is None
    assert found.next_task["probability"] == pytest.approx(2 / 3)
    assert "The sites are too few for a guarantee" in said(found)
    assert "better by" not in said(found)


def test_rows_narrow_the_spread_and_leave_the_guarantees():
    alone, counted = (certify_scores(table(), rows=rows, **ACCURACY) for rows in (None, "n"))
    assert (alone.luck, counted.luck) == ("included", "counts")
    assert alone.spread["new_task_high"] > counted.spread["new_task_high"]
    assert (alone.limit, alone.typical) == (counted.limit, counted.typical)
    assert "true score" in said(counted)
    assert "true score" not in said(alone)


def test_an_untidy_file_gives_the_clean_result(tmp_path):
    frame = table(12).assign(new=lambda frame: (100 * frame["new"]).round(1))
    lines = [
        f" {site};{f'{new:.1f}'.replace('.', ',')} %" for site, new in frame[["site", "new"]].values
    ]
    lines = ["Results;", "Site;NEW", *lines[:5], ";", "failed;n/a", *lines[5:], "Average;80,1 %"]
    (tmp_path / "scores.csv").write_text("\n".join(lines))
    options = ACCURACY | {"task": "site", "score_range": (0, 100)}
    clean, untidy = (
        certify_scores(frame, **options),
        certify_scores(tmp_path / "scores.csv", **options),
    )
    assert (untidy.limit, untidy.spread) == (clean.limit, clean.spread)
    assert untidy.excluded == {"summary": 1, "no_task": 0, "no_score": 1}
    assert "cover only tasks that would have a score" in said(untidy)
    assert f"{untidy.estimate:.1f}%" in said(untidy)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ({"site": ["a", "b", "a"]}, {"task": "site"}, "'a' is on both row 1 and 3"),
        ({"new": [0.5, 1.2, 0.3]}, {}, "Row 2, column 'new': '1.2' lies outside the range 0 to 1"),
        ({"old": [0.5, -1, 0.3]}, {"against": "old"}, "column 'old'.* outside the range"),
        ({"new": ["0.5%", "0.2%", "0.3%"]}, {}, "--score-range 0 100"),
        ({"new": ["50%", "0.2", "30%"]}, {"score_range": None}, "not a number like the rest"),
        ({"new": ["5%", "2%", "3%"]}, {"against": "old"}, "column 'old'.* has no percent sign"),
        ({"new": ["0.5", "0.2 ± 0.1", "0.3"]}, {}, "is not a number"),
        ({"new": [0.5, np.inf, 0.3]}, {}, "infinite"),
        ({"new": [0.5, None, None]}, {}, "for 1 task"),
        ({"n": [10, 0, 5]}, {"rows": "n"}, "not a number of rows"),
        ({"n": [10, None, 2.5]}, {"rows": "n"}, "not a number of rows"),
        ({}, {"against": "NEW"}, "named twice"),
        ({}, {"score": "neww"}, "Did you mean 'new'"),
        ({}, {"score_range": (1, 0)}, "score_range must be"),
        ({}, {"delta": 5}, "delta must be"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cells, options, message):
    with pytest.raises(InputError, match=message):
        certify_scores(table(3).assign(**cells), **ACCURACY | options)


@pytest.mark.parametrize(
    ("frame", "options", "warning"),
    [
        ({"site": list("aabb"), "x": [1, 2, 3, 4]}, {}, "only 2 different names on 4 rows"),
        ({"site": list("aAb"), "x": [1, 2, 3]}, {"task": "site"}, "only 2 different names"),
        ({"site": ["a", None, "b"], "x": [1, 2, 3]}, {"task": "site"}, "1 row with no task (2)"),
        ({"test_acc": [0.5, 0.7]}, {"score": "test_acc"}, "--higher-is-better"),
        ({"x": [2, 5, 9]}, {"score_range": (2, 9)}, "just that of these scores"),
    ],
)
def test_a_doubtful_table_gets_one_warning(frame, options, warning):
    [found] = certify_scores(pd.DataFrame(frame), **{"score": "x"} | options).warnings
    assert warning in found


def test_the_report_names_no_task_and_keeps_text_as_text(tmp_path):
    frame = table().rename(columns={"new": r"<b>$\new$"})
    options = ACCURACY | {"score": r"<b>$\new$", "task": "site", "rows": "n", "against": "old"}
    found = certify_scores(frame, out=tmp_path, **options)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<b>" not in page
    assert "site 1" not in page
    assert page.count("<img") == 2
    assert json.loads((tmp_path / "certificate.json").read_text()) == found.shared_fields()

    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        certify_scores(frame, out=tmp_path, **options)


def test_the_command_prints_json_and_writes_nothing(here, capsys):
    table().to_csv("scores.csv", index=False)
    words = "certify-scores scores.csv --score new --score-range 0 1 --higher-is-better --json"
    assert main(words.split()) == 0
    assert json.loads(capsys.readouterr().out) == certify_scores("scores.csv", **ACCURACY).to_json()
    assert [path.name for path in here.iterdir()] == ["scores.csv"]


def test_it_loads_none_of_the_slow_libraries(tmp_path):
    table().to_csv(tmp_path / "scores.csv")
    program = (
        "import sys, transferbounds\n"
        "transferbounds.certify_scores(sys.argv[1], score='new', rows='n', score_range=(0, 1))\n"
        "print(*{'torch', 'sklearn', 'matplotlib', 'scipy.stats'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, str(tmp_path / "scores.csv")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == ""
