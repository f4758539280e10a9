"""Shared gates above fixed features, against networks whose weights are really drawn."""

import numpy as np
import pytest
from scipy.stats import norm
from stages import draw, evaluate, experiment, judge, learn
from tiny_models import intents, text_model
from workspace import REPOSITORY

from transferbounds import InputError
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.specs import Size
from transferbounds.pipeline.kinds.pac_bayes import gated_posterior
from transferbounds.pipeline.kinds.pac_bayes.gates import fit_maps
from transferbounds.pipeline.planner.documents import read_yaml
from transferbounds.pipeline.planner.studies import overridden

RULE = {"kind": "gated_posterior", "steps": 10}
HEAD = {
    "kind": "gated_head",
    "labels": [3, 6],
    "queries": 9,
    "tasks": {"certificate": 0, "truth": 8},
}


def pool_of(folder, x, y, kind="class_pairs", **settings):
    np.savez(folder / "pool.npz", x=x, y=y)
    factory = {"kind": kind, "examples": {"path": folder / "pool.npz"}, "population": "source"}
    return factory | {"reference": 0.25, "tasks": 30, "samples": 40} | settings


def blobs(folder, **settings):
    """Twelve classes that differ along two of six axes."""
    rng, y = np.random.default_rng(0), np.arange(240) % 12
    x = np.pad(rng.normal(0, 3, (12, 2)) @ [[1, 1, 0], [0, 1, 1]], [(0, 0), (0, 3)])[y]
    return pool_of(folder, x + rng.normal(size=x.shape), y, **settings)


def inputs(arrays, x, opened):
    pattern = int("".join("01"[int(each)] for each in opened), 2)
    mapped = (x - arrays["shift"][pattern]) @ arrays["matrix"][pattern]
    return np.concatenate([mapped, np.full((*x.shape[:-1], 1), x.shape[-1] ** -0.5)], axis=-1)


@pytest.mark.parametrize("kind", ["class_pairs", "class_splits"])
def test_the_stored_errors_are_those_of_drawn_networks(tmp_path, kind):
    factory = blobs(tmp_path, kind=kind, tasks=200)
    arrays = learn(tmp_path, factory, RULE).arrays[0]
    tasks, rng = TaskFile(draw(tmp_path, factory)).replicate(0), np.random.default_rng(1)
    wrong = []
    for _ in range(400):
        x = inputs(arrays, tasks.x, rng.normal(arrays["shared"]) >= 0)
        wrong.append(
            (tasks.y * (x @ rng.normal(arrays["specific"])[..., None])[..., 0] <= 0).mean(1)
        )
    assert np.abs(arrays["task_errors"] - np.mean(wrong, 0)).max() < 0.04
    assert arrays["task_errors"].mean() == pytest.approx(np.mean(wrong), abs=0.003)
    assert arrays["kl"] == pytest.approx((arrays["shared"] ** 2).sum() / 2) and arrays["kl"] > 0
    np.testing.assert_allclose(arrays["head_kl"], (arrays["specific"] ** 2).sum(1) / 2, 1e-5)


def test_each_rule_is_best_at_its_own_bound_and_opens_a_useful_gate(tmp_path):
    values = {}
    for variant in ("printed", "sound"):
        cell = experiment(tmp_path, blobs(tmp_path, tasks=200), RULE | {"variant": variant})
        rows = evaluate("pac_bayes_transfer", cell).set_index(["bound", "variant"])
        assert (rows["reason"] == "").all() and cell.model.arrays[0]["shared"][1] > 0
        assert set(rows["population"]) == {"pairs of 4 source classes, on 80 rows"}
        values[variant] = rows.loc["galanti_thm13", "value"]
        assert values[variant].tolist() == pytest.approx(rows.loc["galanti_thm9", "value"].tolist())
    assert values["printed"]["printed"] < values["sound"]["printed"]
    assert values["sound"]["sound"] < values["printed"]["sound"]


def test_shut_gates_change_nothing_and_open_ones_do_as_they_say():
    x = np.random.default_rng(0).normal(size=(4000, 2)) * [9, 1] + [5, 5]
    maps = fit_maps(["centre", "stretch"], x)
    shut, _, centred, both = (
        (x - s) @ m for s, m in zip(maps["shift"], maps["matrix"], strict=True)
    )
    np.testing.assert_allclose(shut, x / np.sqrt((x**2).sum(1).mean()), atol=1e-12)
    np.testing.assert_allclose([centred.mean(0), both.mean(0)], 0, atol=1e-12)
    ratio = 9 * ((81 / 41 + 0.1) / (1 / 41 + 0.1)) ** 0.25
    assert both[:, 0].std() / both[:, 1].std() == pytest.approx(ratio, rel=0.05)
    assert np.isfinite(fit_maps(["centre", "stretch"], np.zeros((1, 1)))["matrix"]).all()


def test_the_maps_ignore_the_pool(tmp_path):
    factory = blobs(tmp_path, unseen=0.25)
    before = learn(tmp_path, factory, RULE | {"steps": 1}).arrays[0]
    reference = TaskFile(draw(tmp_path, factory)).meta["reference_classes"]
    with np.load(tmp_path / "pool.npz") as stored:
        x, y = stored["x"], stored["y"]
    # Classes are numbered in the order of their names.
    x[~np.isin(y, np.array(sorted(range(12), key=str))[reference])] *= 7
    after = learn(tmp_path, pool_of(tmp_path, x, y, unseen=0.25), RULE | {"steps": 1}).arrays[0]
    assert np.array_equal(before["matrix"], after["matrix"])
    assert not np.array_equal(before["specific"], after["specific"])


@pytest.mark.parametrize("gates", ["posterior", "prior", "shut"])
def test_a_learned_head_has_the_risk_of_a_plain_loop(tmp_path, gates):
    factory = blobs(tmp_path)
    cell = experiment(tmp_path, factory, RULE, HEAD | {"gates": gates})
    arrays, expected = cell.model.arrays[0], np.zeros((2, 8))
    tasks = TaskFile(draw(tmp_path, factory, "truth", Size(8, 6, 9))).replicate(0)
    opens = {"posterior": norm.cdf(arrays["shared"]), "prior": 0.5, "shut": 0.0}[gates]
    for opened in np.ndindex(2, 2):
        for task, (x, y) in enumerate(zip(inputs(arrays, tasks.x, opened), tasks.y, strict=True)):
            rows = x / np.linalg.norm(x, axis=1, keepdims=True)
            head = np.linalg.solve(rows[:3].T @ rows[:3] + np.eye(7), y[:3] @ rows[:3])
            margins = (
                y[6:] * (rows[6:] @ head) * np.sqrt(2 * arrays["head_kl"].mean() / (head @ head))
            )
            errors = np.array([norm.cdf(-margins).mean(), (margins <= 0).mean()])
            expected[:, task] += np.where(opened, opens, 1 - opens).prod() * errors
    measured = cell.measurements.query("labels == 3").pivot_table("value", "quantity", "task")
    np.testing.assert_allclose(measured.loc[["risk", "noise_free_risk"]], expected, atol=1e-5)


def test_the_sound_bound_covers_the_exact_truth_over_redraws(tmp_path):
    # On a line the best head is the best threshold, which the distribution functions give.
    y = np.arange(200) % 4
    x = np.random.default_rng(0).normal(1.5 * y)[:, None]
    factory = pool_of(tmp_path, x, y, unseen=0, tasks=60, samples=200)
    cell = experiment(tmp_path, factory, RULE | {"gates": [], "steps": 3}, replicates=60)
    file = TaskFile(draw(tmp_path, factory, "truth"))
    below = [(file.pool[file.pool_y == c] <= file.pool.T).mean(0) for c in np.unique(file.pool_y)]
    truth = np.mean([0.5 - np.abs(a - b).max() / 2 for a in below for b in below if a is not b])
    bounds = {"kind": "pac_bayes_transfer", "names": "galanti_thm13", "delta": 0.2}
    rows = evaluate(bounds, cell).query("variant == 'sound'")
    assert truth > 0.05 and (rows["value"] < truth).mean() <= 0.2
    assert set(rows["status"]) == {"informative"}


def test_the_best_head_is_scored_on_the_whole_pool(tmp_path):
    # Of each class's ten points one lies among the other's, so no head is right on more than nine.
    y = np.repeat([0, 1, 2], 10)
    x = np.eye(3)[y]
    best = {"kind": "best_linear_head", "tasks": {"truth": 5}}
    for shared, error in ((False, 0), (True, 0.05)):
        x[::10] = 0 if shared else x[::10]
        factory = pool_of(tmp_path, x, y, unseen=0, reference=0.34)
        measured = experiment(tmp_path, factory, RULE | {"steps": 1}, best).measurements
        assert measured["value"].between(error, 2 * error).all() and set(measured["count"]) == {20}


@pytest.mark.parametrize(
    ("change", "target", "words"),
    [
        ({"reference": 0}, HEAD, "Set factory.reference"),
        ({"reference": 0.01}, HEAD, "It needs one"),
        ({"reference": 0.5}, HEAD, "leave two for the source"),
        ({}, {"kind": "posterior_best_head"}, "use best_linear_head"),
        ({"population": "new_classes"}, {"kind": "best_linear_head"}, "needs a pool"),
        ({}, HEAD | {"tasks": {"certificate": 0, "truth": 0}}, "nothing could be measured"),
    ],
)
def test_bad_settings_are_explained(tmp_path, change, target, words):
    with pytest.raises(InputError, match=words):
        experiment(tmp_path, blobs(tmp_path, **change), RULE, target)


def test_too_many_scores_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(gated_posterior, "_MOST_SCORES", 1000)
    with pytest.raises(InputError, match="more than 1,000 rows"):
        learn(tmp_path, blobs(tmp_path), RULE)


@pytest.mark.slow
def test_the_text_study_runs_on_a_tiny_encoder_whose_features_stay_as_they_are(tmp_path):
    intents().to_csv(tmp_path / "t.csv", index=False)
    examples = {"path": tmp_path / "t.csv", "label": "intent", "text": "request"}
    study = read_yaml(REPOSITORY / "config/studies/pretrained_bounds.yaml")
    small = {"factory.examples": examples}
    study = overridden(overridden(study, study["scales"]["smoke"]), small)
    with pytest.raises(InputError, match="Texts need a pretrained model"):
        draw(tmp_path, study["factory"] | {"encoder": None})
    study["factory"]["encoder"] = text_model(tmp_path / "model")
    verdicts = {row["claim"]: row for row in judge(tmp_path, study)}
    assert "holds in 4" in verdicts["measured-thm13-text"]["evidence"]
    pools = [
        TaskFile(draw(tmp_path, study["factory"] | change, "truth")).pool
        for change in ({"unseen": 0, "reference": 0}, {}, {"population": "pool"})
    ]
    whole, source, unseen = ({row.tobytes() for row in pool} for pool in pools)
    assert source | unseen < whole and not source & unseen
