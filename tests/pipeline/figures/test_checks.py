"""Each check can give each verdict."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from transferbounds import InputError
from transferbounds.core.bound_rows import complete
from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.figures.checks.intervals import mean_interval, share_interval
from transferbounds.pipeline.figures.data import StudyData, with_derived
from transferbounds.pipeline.figures.selection import grouped
from transferbounds.pipeline.figures.specs.selection import Selection
from transferbounds.pipeline.kinds.heldout.specs import HeldoutMean
from transferbounds.pipeline.planner.kinds import build
from transferbounds.pipeline.worker.execute import function_of


def verdict(data, **check):
    spec = build("check", check, "claim")
    return function_of(spec)(spec, data).answer


def measured(noise=0.001, replicates=6, **learners):
    """The noise cancels between pairs of replicates, so that it can only widen an interval."""
    wobble = {1: noise, 2: -2 * noise, 4: 3 * noise, 8: 2 * noise}
    rows = [
        {"replicate": r, "learner": name, "labels": n, "value": curve(n) + (-1) ** r * wobble[n]}
        for name, curve in learners.items()
        for r in range(replicates)
        for n in (1, 2, 4, 8)
    ]
    return StudyData(
        pd.DataFrame(rows).assign(quantity="risk", role="truth"), pd.DataFrame(), [], [], []
    )


def completed(rows):
    job = Job(HeldoutMean(delta=0.2), cells=(Cell({}, {}, {}, 1, {}),))
    return complete([{"bound": "b", "quantity": "risk", **row} for row in rows], job)


def bounds(value, truths, **more):
    rows = [{"replicate": r, "value": value, "truth": t, **more} for r, t in enumerate(truths)]
    return StudyData(pd.DataFrame(), with_derived(completed(rows)), [], [], [])


@pytest.mark.parametrize(
    ("check", "holds", "fails"),
    [
        ({"kind": "trend", "x": "labels", "direction": "falls"}, lambda n: 1 / n, lambda n: n / 9),
        ({"kind": "trend", "x": "labels", "direction": "flat", "margin": 0.1}, lambda n: 1, np.log),
        (
            {"kind": "slope", "x": "labels", "between": [-0.6, -0.4]},
            lambda n: n**-0.5,
            lambda n: 1 / n,
        ),
        ({"kind": "optimum", "x": "labels"}, lambda n: abs(n - 3), lambda n: n),
        ({"kind": "correlation", "x": "labels", "between": [0.3, 1]}, lambda n: n, lambda n: -n),
        ({"kind": "threshold", "below": 0.5}, lambda n: 0.4, lambda n: 0.6),
    ],
    ids=lambda value: value["kind"] if isinstance(value, dict) else "",
)
def test_checks_on_curves(check, holds, fails):
    assert verdict(measured(a=holds), **check) == "supported"
    assert verdict(measured(a=fails), **check) == "refuted"
    assert verdict(measured(a=holds, noise=100), **check) == "inconclusive"
    assert verdict(measured(a=holds, replicates=1), **check) == "inconclusive"
    assert verdict(measured(a=holds, replicates=1), **check, exact=True) == "supported"
    assert verdict(measured(a=holds, b=fails), **check) == "refuted"
    assert verdict(measured(a=holds, b=fails), **check, groups="any") == "supported"


def test_differences_are_paired_by_replicate_and_setting():
    data = measured(a=lambda n: n, b=lambda n: n + 0.05)
    data.measured["value"] += 100 * data.measured["replicate"]
    pair = {"measured": {"learner": "a"}, "against": {"measured": {"learner": "b"}}}
    assert verdict(data, kind="difference", direction="lower", **pair) == "supported"
    assert verdict(data, kind="difference", direction="higher", **pair) == "refuted"
    assert verdict(data, kind="equals", tolerance=0.06, **pair) == "supported"
    assert verdict(data, kind="equals", tolerance=0.04, **pair) == "refuted"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (bounds(0.3, [0.2] * 199), "inconclusive"),
        (bounds(0.3, [0.2] * 200), "supported"),
        (bounds(0.3, [0.2] * 190 + [0.4] * 10), "supported"),
        (bounds(0.3, [0.2] * 160 + [0.4] * 40), "inconclusive"),
        (bounds(0.3, [0.2] * 130 + [0.4] * 70), "refuted"),
        (bounds(0.3, [0.2] * 130 + [0.4] * 70, truth_error=0.06), "inconclusive"),
        (bounds(0.6, [0.2] * 200), "inconclusive"),
        (bounds(0.3, [0.4] * 50, reason="needs sign units"), "inconclusive"),
        (bounds(0.3, [0.2] * 50, side="lower", trivial=0), "refuted"),
        (bounds(0.3, [0.1] * 30 + [0.4] * 20, form="expected_gap"), "supported"),
        (bounds(0.92, [1.0] * 3, form="expected_gap"), "refuted"),
        (bounds(0.3, [0.2] * 99 + [0.31], form="stability"), "refuted"),
    ],
)
def test_covers(data, expected):
    assert verdict(data, kind="covers", bounds={}) == expected


def test_a_bound_is_never_clipped_and_nan_is_an_error():
    table = completed([{"value": 0.49}, {"value": 0.6}, {"value": 7.0}, {"reason": "ReLU"}])
    assert table["status"].tolist() == ["informative", "vacuous", "vacuous", "inapplicable"]
    assert table["value"][2] == 7
    with pytest.raises(InputError, match="has no value"):
        completed([{"value": float("nan")}])


def test_unlike_rows_are_averaged_only_on_request():
    data = measured(a=abs, b=abs)
    assert len(list(grouped(data, Selection()))) == 8
    assert len(list(grouped(data, Selection(), ["labels"]))) == 2
    assert len(list(grouped(data, Selection(over=["labels", "learner"])))) == 1
    with pytest.raises(InputError, match="Did you mean 'risk'"):
        list(grouped(data, Selection(measured={"quantity": "rsk"})))


def test_intervals_equal_scipy():
    values = [0.1, 0.4, 0.35, 0.2]
    assert mean_interval(values)[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert share_interval(7, 200)[1:] == pytest.approx(stats.binomtest(7, 200).proportion_ci())


def test_one_group_of_many_refutes_only_if_it_pays_for_them():
    def level(mean, labels):
        rows = [
            {"replicate": r, "labels": n, "value": (mean if n == 1 else 0) + (-1) ** r}
            for n in labels
            for r in range(20)
        ]
        table = pd.DataFrame(rows).assign(learner="a", quantity="risk", role="truth")
        return verdict(StudyData(table, pd.DataFrame(), [], [], []), kind="threshold", below=1)

    assert level(1.55, [1]) == "refuted"
    assert level(1.55, range(1, 21)) == "inconclusive"
    assert level(2.5, range(1, 21)) == "refuted"


@pytest.mark.parametrize(("draws", "admits"), [(5, True), (200, False)])
def test_covers_admits_when_the_draws_cannot_test_delta(draws, admits):
    spec = build("check", {"kind": "covers", "bounds": {}}, "claim")
    evidence = function_of(spec)(spec, bounds(0.3, [0.2] * draws)).evidence
    assert ("too few draws" in evidence) == admits


def test_a_term_of_a_bound_that_never_applied_is_inconclusive():
    check = {"kind": "threshold", "bounds": {}, "y": "terms.kl", "below": 1}
    assert verdict(bounds(0.3, [0.2] * 3, reason="too few tasks"), **check) == "inconclusive"
    with pytest.raises(InputError, match="no column"):
        verdict(bounds(0.3, [0.2] * 3), **check)
