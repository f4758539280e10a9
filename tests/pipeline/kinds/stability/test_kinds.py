"""The kinds, called in one process from factory to bounds, and the paper's counter-examples."""

import json
from math import log, sqrt

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.stats import beta as beta_law
from scipy.stats import norm
from stages import draw, evaluate, experiment

from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.specs import Size, Upstream
from transferbounds.pipeline.kinds.stability import specs as kinds
from transferbounds.pipeline.kinds.stability.source_prior import train_posterior
from transferbounds.pipeline.kinds.tasks.specs.domain_shift import (
    FixedPoints,
    ScrambledDigits,
    SparseFeatures,
)

E1, E2 = {"x": [1, 0]}, {"x": [0, 1]}
PAIRS = ScrambledDigits(classes=2, components=8, samples=100)


@pytest.fixture
def run(tmp_path):
    """Gives one replicate's measurements, and the rows of a bounds kind if one is given."""

    def run(factory, target, bounds=None, source=None):
        cell = experiment(tmp_path, factory, source, target)
        if bounds is None:
            return cell.measurements
        rows = evaluate(bounds, cell).set_index(["bound", "variant"]).sort_index()
        return cell.measurements, rows

    return run


def value(table, quantity, **where):
    rows = table[table["quantity"] == quantity]
    for column, wanted in where.items():
        rows = rows[rows[column] == wanted]
    return rows["value"].item()


def searched(labels, **settings):
    return kinds.WeightedAdaptation(labels=labels, queries=1, search=True, **settings)


def test_equation_29_is_false(run):
    ones = FixedPoints(source=[{"x": [1]}], target=[{"x": [1]}])
    _, rows = run(ones, searched(50), kinds.UniformStability(assumed_prediction_max=1))
    assert rows.loc[("liu_eq29_beta", "printed"), "truth"] == pytest.approx(0.0796)
    assert rows.loc[("liu_eq29_beta", "printed"), "value"] == pytest.approx(0.0032)
    assert rows.loc[("liu_thm3_beta", "printed"), "value"] == pytest.approx(0.32)


def test_equation_11_is_false_and_a_ridge_repairs_it(run):
    points = FixedPoints(source=[E1], target=[E1], once=[{"x": [0, 1e-5]}])
    bounds = kinds.UniformStability(assumed_prediction_max=1)
    _, rows = run(points, searched(1000), bounds)
    printed = rows.loc[("liu_thm3_beta", "printed")]
    assert (printed["truth"], printed["value"]) == pytest.approx((4, 0.016), rel=1e-3)
    assert rows.loc[("liu_thm3_beta", "sound"), "status"] == "inapplicable"
    _, rows = run(points, searched(1000, ridge=0.001), bounds)
    sound = rows.loc[("liu_thm3_beta", "sound")]
    assert (sound["truth"], sound["value"]) == pytest.approx((0.004, 0.0232), rel=0.01)


def test_a_slope_of_4_is_wrong_where_predictions_leave_the_labels_range(run):
    points = FixedPoints(source=[{"x": [1]}], target=[{"x": [0]}], once=[{"x": [10]}])
    _, rows = run(points, searched(1000, alpha=0.01), kinds.UniformStability())
    sound = rows.loc[("liu_thm3_beta", "sound")]
    with_slope_4 = 2 * 0.01 * 4**2 * json.loads(sound["terms"])["kappa_sq"] / 1000
    assert with_slope_4 == pytest.approx(0.0162, abs=1e-4)
    assert sound["value"] > sound["truth"] > 0.044
    _, rows = run(
        points, searched(1000, alpha=0.01), kinds.UniformStability(assumed_prediction_max=1)
    )
    assert "passes the limit" in rows.loc[("liu_thm3_beta", "printed"), "reason"]


def test_theorem_4_is_false_but_holds_for_the_shared_code(run):
    points = FixedPoints(source=[E1, E2], target=[E1], once=[E2])
    bounds = kinds.UniformStability(assumed_prediction_max=1)
    _, rows = run(points, kinds.TwoTaskDictionary(labels=1000, queries=1), bounds)
    assert rows[["truth", "value"]].to_numpy()[0] == pytest.approx([4, 0.032])
    shared = kinds.SharedCode(labels=1000, queries=1, search=True, pilot=0)
    _, rows = run(points, shared, bounds, kinds.TaskDictionary(atoms=2))
    assert rows[["truth", "value"]].to_numpy()[0] == pytest.approx([0.016, 0.072], rel=0.02)


def test_problems_3_and_4_differ_for_overcomplete_bases(run):
    three = [E1, E2, {"x": [sqrt(0.5)] * 2, "y": -1}]
    least = [
        value(
            run(
                FixedPoints(source=three, target=three, samples=3),
                kinds.SelfTaught(problem=problem, labels=3, queries=3),
                source=kinds.SparseBases(atoms=3, rounds=30),
            ),
            "objective",
        )
        for problem in ("codes", "reconstructions")
    ]
    assert least == pytest.approx([0.029, 0.972], abs=1e-3)


def test_a_chosen_certificate_pays_for_alpha_and_the_margin(run):
    target = kinds.WeightedAdaptation(
        labels=500, queries=1, alpha=(0.01, 0.1, 0.5), loss="logistic", ridge=0.03, margins=(0.1, 1)
    )
    table, rows = run(PAIRS, target, kinds.StabilityCertificate(choose=True, delta=0.1))
    bounds = {}
    for alpha in target.alpha:
        for margin in target.margins:
            beta = 2 * alpha * value(table, "kappa_sq", alpha=alpha) / (500 * margin)
            ramp = value(table, "training_ramp", alpha=alpha, margin=margin)
            bound = ramp + beta + (1000 * beta + 1) * sqrt(log(6 / 0.1) / 1000)
            bounds[bound] = value(table, "risk", alpha=alpha)
    row = rows.loc[("liu_thm1_zero_one", "sound")]
    assert (row["value"], row["truth"]) == pytest.approx(min(bounds.items()))
    assert (row["status"], row["truth_kind"]) == ("informative", "exact")


def test_a_tuned_learner_pays_for_its_grid(run):
    settings = {"labels": 200, "queries": 1, "ridge": 0.03}
    tuned = kinds.WeightedAdaptation(alpha=(0.1, 0.5, 0.9), tune=True, **settings)
    table, rows = run(PAIRS, tuned, kinds.StabilityCertificate(delta=0.15))
    fixed = kinds.WeightedAdaptation(alpha=value(table, "chosen_alpha"), **settings)
    _, expected = run(PAIRS, fixed, kinds.StabilityCertificate(delta=0.05))
    assert list(rows["value"]) == pytest.approx(list(expected["value"]))


def test_leave_one_out_drops_a_source_with_flipped_labels(run):
    target = kinds.WeightedAdaptation(labels=40, queries=1, alpha=(0.1, 1), ridge=0.01, tune=True)
    flipped = PAIRS.model_copy(update={"source_labels": "flipped"})
    assert value(run(flipped, target), "chosen_alpha") == 1


def test_the_test_set_is_kept_from_training(run):
    held = kinds.WeightedAdaptation(labels=100, queries=1, holdout=0.4, ridge=0.01)
    table, rows = run(ScrambledDigits(), held, kinds.HoldoutCertificate())
    alone = run(ScrambledDigits(), kinds.WeightedAdaptation(labels=60, queries=1, ridge=0.01))
    assert value(table, "training_loss") == value(alone, "training_loss")
    errors = value(table, "holdout_errors")
    assert rows["value"].item() == pytest.approx(beta_law.ppf(0.95, errors + 1, 40 - errors))


def test_the_source_prior_certificate_pays_for_its_priors(run):
    head = kinds.SourcePriorHead(labels=300, queries=1, prior_norms=(0, 8))
    table, rows = run(PAIRS, head, kinds.SourcePriorCertificate())
    gibbs, single = (value(rows, quantity) for quantity in ("gibbs_risk", "risk"))
    chosen = {"prior_norm": json.loads(rows["terms"].iloc[0])["prior_norm"]}
    error = value(table, "training_gibbs", **chosen)
    divergence = error * log(error / gibbs) + (1 - error) * log((1 - error) / (1 - gibbs))
    budget = value(table, "distance_sq", **chosen) / 2 + log(2 * sqrt(300) * 2 / 0.05)
    assert (300 * divergence, single) == pytest.approx((budget, 2 * gibbs))


def test_the_posterior_is_a_minimum_of_its_objective():
    rng = np.random.default_rng(0)
    signed, prior = rng.standard_normal((200, 3)) + np.array([1, 0, 0]), np.array([0.0, 1, 0])

    def objective(w):
        budget = (np.sum((w - prior) ** 2) / 2 + log(2 * sqrt(200))) / 400
        return sqrt(norm.sf(signed @ w).mean() + budget) + sqrt(budget)

    w = train_posterior(signed, prior)
    assert all(objective(w) < objective(w + step) for step in 0.01 * rng.standard_normal((20, 3)))


@pytest.mark.parametrize("kind", [SparseFeatures, ScrambledDigits])
def test_source_labels_leave_the_inputs_alone_and_match_moves_the_score(run, kind):
    target = kinds.WeightedAdaptation(labels=10, queries=300, ridge=0.01, alpha=0)
    same, flipped, shuffled, turned = (
        run(kind(**settings), target)
        for settings in (
            {},
            {"source_labels": "flipped"},
            {"source_labels": "shuffled"},
            {"match": 0},
        )
    )
    for other in (flipped, shuffled):
        assert value(other, "structure_match") == value(same, "structure_match")
    assert value(same, "risk") == pytest.approx(1 - value(flipped, "risk"))
    assert value(same, "risk") < 0.25 < value(shuffled, "risk")
    assert value(turned, "structure_match") < value(same, "structure_match") - 0.02


def test_source_and_target_share_no_image(tmp_path):
    pools = [
        TaskFile(draw(tmp_path, ScrambledDigits(), role, Size(1, 5))).pool
        for role in ("source", "truth")
    ]
    assert len(np.unique(np.vstack(pools), axis=0)) == 1797


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (kinds.SelfTaught, {"tune": True, "search": True}, "fixed setting"),
        (kinds.WeightedAdaptation, {"source_loss": "logistic"}, "needs loss: logistic"),
        (kinds.WeightedAdaptation, {"holdout": 0.1, "labels": 2}, "Add labels"),
        (kinds.PlainRidge, {"tasks": {"truth": 0}}, "tasks.truth"),
        (SparseFeatures, {"inputs": 8}, "atoms ≤ inputs / 2"),
        (FixedPoints, {"source": [E1], "target": [{"x": [1]}]}, "same length"),
    ],
)
def test_impossible_settings_are_refused(kind, settings, message):
    with pytest.raises(ValidationError, match=message):
        kind(**settings)


def test_bounds_refuse_several_fits_in_a_replicate():
    cell = Upstream(None, None, {"ridge": kinds.PlainRidge(tasks={"truth": 3})})
    with pytest.raises(ValueError, match="raise replicates"):
        kinds.StabilityCertificate().within(cell)


@pytest.mark.parametrize("loss", ["square", "logistic"])
def test_with_no_ridge_pixels_that_the_source_never_uses_leave_no_bound(run, loss):
    target = searched(5, alpha=(0, 1), loss=loss)
    for bounds in (kinds.UniformStability(), kinds.StabilityCertificate(choose=True)):
        _, rows = run(ScrambledDigits(samples=20), target, bounds)
        assert set(rows["status"]) == {"inapplicable"}
