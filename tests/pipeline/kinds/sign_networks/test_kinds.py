"""The kinds from factory to bounds, called in this process."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pydantic import ValidationError
from stages import draw, evaluate, tasks_of
from stages import experiment as run

from transferbounds import bound
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.specs import Upstream
from transferbounds.numerics.layout import dense_features
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots import schematic
from transferbounds.pipeline.figures.specs.figures import Schematic
from transferbounds.pipeline.kinds.fine_tuning.specs import JointErm
from transferbounds.pipeline.kinds.sign_networks import (
    network_rates,
    recommended_sizes,
)
from transferbounds.pipeline.kinds.sign_networks.sign_teacher import concept_mass
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import (
    BudgetSplit,
    PooledExcess,
    VcTransfer,
)
from transferbounds.pipeline.kinds.sign_networks.specs.learners import (
    BestHead,
    CErm,
    CountPatterns,
    SignTeacher,
    WorstLayer,
)
from transferbounds.pipeline.kinds.tasks.specs.binary import Teacher
from transferbounds.theory.uniform import thm11_expected_gap_sound

TINY = {"inputs": 2, "points": 8, "concepts": 16, "spread": 0.5, "noise": 0.1}
experiment = partial(run, replicates=2)


def measured(cell, quantity):
    rows = cell.measurements[cell.measurements["quantity"] == quantity]
    return rows.groupby("replicate")["value"].mean().to_numpy()


def test_samples_follow_the_published_environment(tmp_path):
    factory = SignTeacher(**TINY, flips=0.2, tasks=2000, samples=20)
    file = TaskFile(draw(tmp_path, factory))
    drawn = file.replicate(0)
    observed = np.bincount(drawn.row.ravel(), drawn.y.ravel()) / drawn.y.size
    assert observed == pytest.approx(concept_mass(file).mean(axis=0), abs=0.012)


@pytest.mark.parametrize("rule", ["erm", "half_sample", "pooled"])
def test_the_stored_network_has_the_stored_training_error(tmp_path, rule):
    factory = SignTeacher(**TINY, tasks=6, samples=15)
    cell = experiment(tmp_path, factory, CErm(head_rule=rule))
    drawn, arrays = tasks_of(tmp_path, factory, replicate=1), cell.model.arrays[1]
    head = arrays["shared.1" if rule == "pooled" else "specific.1"]
    predictions = dense_features(drawn.x, [arrays["shared.0"], head], "sign")[..., 0]
    assert arrays["task_errors"].mean() == pytest.approx((predictions != drawn.y).mean())
    assert cell.source_meta["exact"]


@pytest.mark.parametrize("rule", ["erm", "pooled"])
def test_with_much_data_the_exact_risk_is_the_noise(tmp_path, rule):
    factory = SignTeacher(**TINY | {"spread": 0}, one_head=rule == "pooled", tasks=30, samples=500)
    cell = experiment(tmp_path, factory, CErm(head_rule=rule), BestHead())
    assert measured(cell, "best_head_risk") == pytest.approx(0.1)
    assert measured(cell, "excess") == pytest.approx(0)
    statuses = evaluate(PooledExcess(), cell)["status"]
    assert set(statuses) == {"vacuous" if rule == "pooled" else "inapplicable"}


def test_certificates_cover_over_redraws_and_the_control_does_not(tmp_path):
    factory = SignTeacher(inputs=1, units=1, points=12, spread=0.3, noise=0.2, tasks=8, samples=6)
    cell = experiment(tmp_path, factory, CErm(units=1), BestHead(), WorstLayer(), replicates=60)
    assert np.all(measured(cell, "worst_gap") >= np.abs(measured(cell, "gap")) - 1e-12)
    rows = evaluate(VcTransfer(delta=0.2, control=True), cell)
    assert set(rows["truth_kind"]) == {"exact"}
    missed = (rows["truth"] > rows["value"]).groupby(rows["variant"]).mean()
    assert missed["sound"] <= 0.2 < missed["invalid"]
    first = rows.query("bound == 'galanti_thm11_certificate' and variant == 'sound'").iloc[0]
    sizes = {"tasks": 8, "samples": 6, "shared_weights": 2, "head_weights": 2, "delta": 0.2}
    trained = measured(cell, "training_error")[0]
    assert first["value"] == bound("galanti_thm11_certificate", empirical=trained, **sizes).value


def test_a_searched_supremum_is_a_lower_estimate(tmp_path):
    cell = experiment(tmp_path, SignTeacher(tasks=4, samples=8), CErm(), BestHead(), WorstLayer())
    rows = evaluate(VcTransfer(), cell)
    assert not cell.source_meta["exact"]
    assert set(rows.query("form == 'expected_gap'")["truth_kind"]) == {"lower_estimate"}


def test_other_factories_get_an_estimate_with_its_error(tmp_path):
    factory = Teacher(inputs=3, network={"hidden": [2], "activation": "sign"}, tasks=20, noise=0.1)
    cell = experiment(tmp_path, factory, CErm(), BestHead(tasks={"truth": 30}))
    rows = evaluate(VcTransfer(), cell).query("form == 'certificate'")
    assert set(rows["truth_kind"]) == {"estimate"}
    assert rows["truth"].between(0.08, 0.14).all()
    assert rows["truth_error"].between(0.001, 0.02).all()


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"activation": "relu"}, "relu units"),
        ({"whole_layers": False}, "whole layers"),
        ({"network": {"hidden": [2], "channels": [4]}}, "convolution"),
    ],
)
def test_a_failed_assumption_leaves_a_reason_and_no_value(tmp_path, facts, reason):
    cell = experiment(tmp_path, SignTeacher(**TINY, tasks=2), CErm(units=1))
    cell.source_meta.update(facts)
    rows = evaluate(VcTransfer(), cell)
    assert set(rows["status"]) == {"inapplicable"}
    assert rows["reason"].str.contains(reason).all()
    assert rows["value"].isna().all()


def test_a_source_from_one_family_is_certified_for_no_other(tmp_path):
    factory = SignTeacher(families=8, family_spread=2, source_families=1, concepts=4, tasks=16)
    cell = experiment(tmp_path, factory, CErm(), BestHead())
    assert np.all(measured(cell, "best_head_risk_seen") + 0.1 < measured(cell, "best_head_risk"))
    assert set(evaluate(VcTransfer(), cell)["status"]) == {"inapplicable"}


def test_the_recommended_split_minimises_the_bound(tmp_path):
    cells = [
        experiment(tmp_path, SignTeacher(**TINY, tasks=256 // m, samples=m), CErm(), BestHead())
        for m in (2, 16)
    ]
    rows = evaluate(BudgetSplit(), *cells).query("variant == 'sound'")
    costs = {
        m: thm11_expected_gap_sound(
            tasks=256 // m, samples=m, shared_weights=6, head_weights=3
        ).value
        for m in range(2, 129)
    }
    assert set(rows["value"]) == {min(costs, key=costs.get)}
    risks = np.array([measured(cell, "best_head_risk") for cell in cells])
    assert rows["truth"].tolist() == np.array([2, 16])[risks.argmin(axis=0)].tolist()
    assert json.loads(rows["terms"].iloc[0]).keys() == {"doublings_off"}


def test_a_crossing_follows_a_power_law_and_admits_when_it_is_out_of_range():
    sizes = [1, 100, 10_000]
    assert recommended_sizes.crossing(sizes, [1, 0.1, 0.01], 0.05)["truth"] == pytest.approx(400)
    beyond = recommended_sizes.crossing(sizes, [1, 0.01, 0.1], 0.05)
    assert beyond == {"truth": 10_000, "truth_kind": "lower_estimate"}


def test_the_cheapest_sizes_just_reach_the_level():
    def gap(**sizes):
        return thm11_expected_gap_sound(**sizes, shared_weights=20, head_weights=3)

    tasks, samples = network_rates.cheapest(gap, 0.1)
    assert gap(tasks=tasks, samples=samples).value <= 0.1
    for m in np.geomspace(100, 10**6, 200).astype(int).tolist():
        assert gap(tasks=int(0.95 * tasks * samples / m), samples=m).value > 0.1


@pytest.mark.parametrize(
    ("spec", "source", "message"),
    [
        (BestHead(), JointErm(), "use `frozen`"),
        (WorstLayer(units=3), CErm(), "those of the source"),
        (WorstLayer(), CErm(head_rule="pooled"), "separate heads"),
        (CountPatterns(), None, "64 samples"),
    ],
)
def test_the_planner_is_told_what_cannot_be_computed(spec, source, message):
    with pytest.raises(ValueError, match=message):
        spec.within(Upstream(SignTeacher(), source, {}))


def test_impossible_settings_are_refused():
    with pytest.raises(ValidationError, match="lower source_families"):
        SignTeacher(source_families=2)
    with pytest.raises(ValidationError, match="less than or equal to 4"):
        CErm(units=5)


def test_a_schematic_draws_one_line_for_each_weight(tmp_path):
    network = {"hidden": [4, 2], "shared_layers": 1, "shared_edges": [[1, 0, 1]]}
    cell = experiment(tmp_path, Teacher(inputs=3, network=network), None)
    axes = Figure().add_subplot()
    data = StudyData(pd.DataFrame(), pd.DataFrame(), [cell], [], [])
    counts = schematic.draw(Schematic(of="sharing"), data, axes)["count"].tolist()
    styles = [line.get_linestyle() for line in axes.lines if len(line.get_xdata()) == 2]
    assert counts == [styles.count("-"), styles.count("--")] == [17, 12]


def test_a_factory_must_promise_one_population(tmp_path):
    cell = experiment(tmp_path, SignTeacher(**TINY, tasks=2), CErm(units=1))
    assert (evaluate(VcTransfer(), cell)["status"] != "inapplicable").any()
    del cell.source_factory_meta["one_population"]
    assert evaluate(VcTransfer(), cell)["reason"].str.contains("drawn as").all()


def test_an_added_replicate_reuses_the_others_and_changes_nothing(tmp_path):
    kinds = SignTeacher(tasks=4, samples=8, points=16), CErm(steps=5), WorstLayer(steps=5)
    experiment(tmp_path, *kinds, replicates=1)
    grown = experiment(tmp_path, *kinds, replicates=2)
    fresh = experiment(tmp_path / "fresh", *kinds, replicates=2)
    assert [read_record(path)["reused"]["replicates"] for path in grown.paths.values()] == [1, 1]
    assert grown.measurements.equals(fresh.measurements)
    for ours, theirs in zip(grown.model.arrays, fresh.model.arrays, strict=True):
        assert np.array_equal(ours["shared.0"], theirs["shared.0"])
