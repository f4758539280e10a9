"""Every supported claim could have failed: an error planted in its study refutes it.

Each study runs at about its toy size, where a sound claim may be inconclusive but is not refuted.
"""

from dataclasses import replace
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
import pytest
from stages import judge
from tiny_models import padded_intents, text_model
from workspace import REPOSITORY

from transferbounds.pipeline.kinds.finite_families.families.adversaries import benign
from transferbounds.pipeline.kinds.finite_families.families.narrowing import bias_mistakes
from transferbounds.pipeline.planner import studies
from transferbounds.pipeline.planner.documents import read_yaml
from transferbounds.pipeline.planner.presentation import claim_layout
from transferbounds.pipeline.snakemake.expected import read_expected
from transferbounds.theory.result import Bound
from transferbounds.theory.uniform import thm7_expected_gap_printed

CONFIG = REPOSITORY / "config"
EXPECTED = {row["claim"]: row for row in read_expected(CONFIG)}
FINITE, SIGN = "pipeline.kinds.finite_families", "pipeline.kinds.sign_networks"


class Plant(NamedTuple):
    # A function of the package, and what makes its faulty version from it.
    name: str
    spoil: object


def instead(name, function):
    """This function is called in its place."""
    return Plant(name, lambda _: function)


def given(name, **wrong):
    """It is called with these inputs, whatever the true ones."""
    return Plant(name, lambda right: lambda *args, **inputs: right(*args, **inputs | wrong))


def shrunk(name):
    """A bound that comes out far too small."""

    def spoil(right):
        return lambda *args, **inputs: replace(b := right(*args, **inputs), value=b.value / 1e6)

    return Plant(name, spoil)


def stuck(key, value):
    """A swept setting that never reaches the jobs."""

    def spoil(right):
        return lambda document, *rest: right(studies.overridden(document, {key: value}), *rest)

    return Plant("pipeline.planner.studies._cell", spoil)


def without_downloads(tuned, harmed, *others):
    """Small random models in place of the hub's, for the study with these cases."""

    def overrides(folder):
        narrow = text_model(folder / "narrow", width=2)
        padded_intents().to_csv(folder / "t.csv", index=False)
        return {
            "factory.examples": {"path": folder / "t.csv", "label": "intent", "text": "request"},
            "factory.encoder": text_model(folder / "model"),
            "target.tasks": {"certificate": 200, "truth": 0},
            **{f"cases.{other}.factory.encoder": narrow for other in others},
            f"cases.{tuned}.source.layers": 1,
            f"cases.{tuned}.source.steps": 20,
            f"cases.{tuned}.source.learning_rate": 0.02,
            f"cases.{harmed}.source.layers": 1,
            f"cases.{harmed}.source.learning_rate": 1,
        }

    return overrides


WEIGHTS_UNUSED = instead("pipeline.kinds.episodes.tuned_encoder.set_weights", lambda *_: None)


def negated(name):
    return Plant(name, lambda right: lambda *args, **inputs: -right(*args, **inputs))


WORST_BIAS = instead(
    f"{FINITE}.sources.class_erm", lambda *inputs: bias_mistakes(*inputs).argmax(axis=-1)
)
NO_SPLIT_TERM = instead("theory.single_task.split_term", lambda *_: 0.0)
TRAINING_ERROR = instead("theory.pac_bayes.printed_transfer_bound", lambda emp, *_: Bound(emp))
NO_LOGARITHM = instead("theory.rates.capacity_rate", float)
NO_SQUARE = instead("theory.rates.pac_bayes_rate", lambda kl, epsilon, **_: kl / epsilon)
NO_RISK = instead(f"{SIGN}.best_head.Bias.risk", lambda *_: 0.0)
SMALL_BETA = shrunk("pipeline.kinds.stability.fits.weighted_beta")
REDRAWN = {"replicates": 40, "cases.regression.bounds.tasks": 500, "bounds.tasks": 500}
LAWS = {"bounds.kinds": [{"kind": "size_laws", "decades": [12, 60]}]}
PAIRED = {
    "kinds": ["frozen", "scratch"],
    "labels": 30,
    "steps": 2,
    "tasks": {"validation": 4, "certificate": 200, "truth": 8},
}
SPLITS = {f"m = {m}": {"factory.tasks": 64 // m, "factory.samples": m} for m in (2, 8, 64)}


def classes_in_a_plane(folder):
    """In place of a download: classes that differ along two directions, which a gate stretches."""
    rng, y = np.random.default_rng(0), np.arange(600) % 30
    x = rng.normal(0, 0.5, (30, 2))[y] @ rng.normal(size=(2, 24)) + rng.normal(size=(600, 24))
    np.savez(folder / "classes.npz", x=x, y=y)
    return {
        "factory.examples": {"path": folder / "classes.npz"},
        "factory.encoder": None,
        "factory.samples": 100,
        "factory.tasks": 1000,
        "source": {"kind": "gated_posterior", "gates": ["stretch"], "steps": 8},
        "sweep": {"source.variant": ["sound"]},
        "target.queries": 4,
        "target.tasks": {"certificate": 1000, "truth": 2},
        "bounds.kinds": [{"kind": "paired_gain", "baseline": "prior"}],
    }


# For each claim, the error to plant, and what the test changes in the study's smoke scale. The key
# `only` keeps one case of the study.
PLANTED = {
    "certify-coverage": (
        instead(
            "evaluation.guarantees.quantile_level", lambda losses, *_: Bound(losses.min() - 1e-9)
        ),
        {"replicates": 6, "only": "20 tasks"},
    ),
    "galanti-thm1-repaired": (NO_SPLIT_TERM, {"replicates": 6}),
    "galanti-thm2": (
        instead("theory.single_task.mcallester_term", lambda *_: 0.0),
        {"replicates": 60},
    ),
    "galanti-thm3-repaired": (
        instead(f"{FINITE}.learners.guessed_biases", lambda *_: [0]),
        {"replicates": 20, "factory.samples": 6},
    ),
    "galanti-thm4-repaired": (
        instead("theory.adversary.split_term", lambda *_: 0.0),
        {"replicates": 6, "sweep.factory.tasks": [8]},
    ),
    "galanti-thm5-repaired": (
        given("theory.adversary.thm5_sound", kl=0.0),
        {"cases.chosen_subject.replicates": 8, "cases.chosen_subject.sweep": {}},
    ),
    "galanti-thm6-repaired": (WORST_BIAS, {"cases.redrawn.replicates": 12}),
    "galanti-thm7-repaired": (
        instead("theory.uniform.thm7_expected_gap_sound", thm7_expected_gap_printed),
        {},
    ),
    "galanti-thm8": (TRAINING_ERROR, REDRAWN),
    "galanti-thm9": (TRAINING_ERROR, REDRAWN),
    "galanti-thm10-repaired": (shrunk("theory.uniform.total"), {"replicates": 6}),
    "galanti-thm11-repaired": (shrunk("theory.uniform.total"), {"replicates": 6}),
    "galanti-thm12": (TRAINING_ERROR, REDRAWN),
    "galanti-thm13": (TRAINING_ERROR, REDRAWN),
    "galanti-thm14-repaired": (given(f"{FINITE}.label_bounds.thm14_sound", lone=0), {}),
    "galanti-lemma1": (
        instead("theory.single_task.lemma1_labels", lambda **_: Bound(1)),
        {"replicates": 12, "target.labels": [1, 2275], "cases": {"": {"factory.family": "juntas"}}},
    ),
    "galanti-lemma2-repaired": (
        instead(f"{FINITE}.families.sines.Sines.narrow", lambda *_: np.zeros(2, int)),
        {},
    ),
    "galanti-lemma3": (WORST_BIAS, {"cases.redrawn.replicates": 8}),
    "galanti-lemma4": (
        instead(f"{FINITE}.sources.positive_span", lambda *_: np.zeros((2, 3), int)),
        {},
    ),
    "galanti-lemma5": (WORST_BIAS, {"cases.redrawn.replicates": 8, "cases.sizes.sweep": {}}),
    "galanti-lemma6": (
        given(f"{SIGN}.network_counts.lemma6_log_growth_printed", tasks=1, shared_weights=1),
        {},
    ),
    "galanti-lemma7": (given(f"{SIGN}.network_counts.lemma7_vc_upper", head_weights=1), {}),
    "galanti-lemma9": (WORST_BIAS, {"replicates": 8}),
    "galanti-cor1-repaired": (
        instead(f"{FINITE}.label_bounds.labels_needed", lambda *_: 50.0),
        {"sweep.factory.family.free": [2, 8]},
    ),
    "galanti-example1-repaired": (
        Plant(
            f"{FINITE}.families.disks.Disks.erm_risks",
            lambda right: (
                lambda disks, kept, task, n, ties: right(disks, kept, task, [1] * len(n), ties)
            ),
        ),
        {},
    ),
    "galanti-trivial-transfer": (
        instead(f"{FINITE}.families.adversaries.pathological", benign),
        {},
    ),
    "galanti-eq5": (
        Plant("theory.rates.eq5_threshold", lambda right: lambda **ab: right(**ab) / 2),
        {},
    ),
    "galanti-eq6-repaired": (shrunk("theory.uniform.total"), {"replicates": 30}),
    "galanti-eq7": (NO_SQUARE, LAWS),
    "galanti-eq8": (NO_SQUARE, LAWS),
    "galanti-eq9-11-repaired": (NO_SPLIT_TERM, {}),
    "galanti-head-capacity": (NO_LOGARITHM, LAWS),
    "galanti-shared-capacity": (NO_LOGARITHM, LAWS),
    "galanti-closed-form": (given("theory.rates.thm11_best_samples", head_weights=2), LAWS),
    "galanti-task-overfitting": (
        instead("theory.uniform.network_log_growth", lambda weights, points: weights),
        LAWS,
    ),
    "galanti-task-overfitting-repaired": (NO_RISK, {"replicates": 4}),
    "galanti-budget-repaired": (NO_RISK, {"cases": SPLITS, "sweep.factory.spread": [0.8]}),
    "galanti-labels": (
        Plant(
            f"{SIGN}.recommended_sizes._weights",
            lambda right: (
                lambda cell: dict(zip(w := right(cell), reversed(w.values()), strict=True))
            ),
        ),
        {"sweep": {"factory.tasks": [2], "source.network.shared_layers": [1, 2]}, "target": None},
    ),
    "measured-labels": (
        stuck("source.network.shared_layers", 2),
        {"sweep.source.network.shared_layers": [1, 2], "target.steps": 2},
    ),
    "galanti-bottleneck": (
        Plant(
            "pipeline.kinds.fine_tuning.adaptation.Adaptation.embed",
            lambda right: lambda *inputs: 0 * right(*inputs),
        ),
        {"sweep.source.network.hidden": [[1], [4], [64]], "target.labels": [10]},
    ),
    "open-hierarchy": (stuck("factory.source_families", 1), {}),
    "open-negative-transfer": (
        stuck("factory.relatedness", 1),
        {"factory.tasks": 32, "source.steps": 100, "target": PAIRED},
    ),
    "open-structure-match": (
        negated("pipeline.kinds.stability.weighted.structure_match"),
        {
            "only": "synthetic",
            "sweep": {"factory.match": [0, 0.6, 1]},
            "replicates": 6,
            "target.queries": 300,
        },
    ),
    "open-tuned-text": (
        WEIGHTS_UNUSED,
        without_downloads("MiniLM tuned", "MiniLM tuned on 2 intents", "E5"),
    ),
    "open-tuned-images": (
        WEIGHTS_UNUSED,
        without_downloads(
            "ResNet-18 tuned", "ResNet-18 tuned on shuffled labels", "DINOv2", "pixels"
        ),
    ),
    "liu-thm1": (
        shrunk("theory.stability.thm1"),
        {"only": "coverage", "cases.coverage.replicates": 8},
    ),
    "measured-one-pool": (shrunk("theory.pac_bayes.thm9_sound"), {"replicates": 6}),
    "measured-gates-gain": (
        Plant(
            "pipeline.kinds.pac_bayes.gated_heads.chances",
            lambda right: lambda means: right(-means),
        ),
        classes_in_a_plane,
    ),
    "liu-thm2": (shrunk("theory.stability.thm2_beta_printed"), {}),
    "liu-thm3": (shrunk("theory.stability.thm3_beta_printed"), {"only": "source size"}),
    "liu-thm4-repaired": (shrunk("theory.stability.thm4_beta_sound"), {"only": "counter-example"}),
    "liu-eq3-eq4-repaired": (stuck("source.atoms", 48), {"only": "synthetic"}),
    "liu-eq11-repaired": (SMALL_BETA, {}),
    "liu-label-independence": (
        given("theory.stability.thm3_beta_printed", source_samples=1),
        {"only": "one input"},
    ),
    "liu-label-independence-repaired": (SMALL_BETA, {"only": "synthetic"}),
    "liu-rate-repaired": (
        given("pipeline.kinds.stability.fits.weighted_beta", labels=100),
        {"only": "rate"},
    ),
    "liu-alpha": (stuck("factory.source_labels", "flipped"), {"replicates": 8}),
    "liu-self-taught": (stuck("factory.match", 1), {"sweep": {"factory.match": [0, 1]}}),
}


def study_file(claim):
    return read_yaml(CONFIG / f"studies/{EXPECTED[claim]['study']}.yaml")


def test_every_supported_claim_has_a_planted_error():
    def has_a_control(claim):
        """Its study runs an invalid bound itself, which the same check must catch."""
        checks = claim_layout(claim, study_file(claim)["claims"][claim]).checks
        return any(check["kind"] == "covers" and check.get("negate") for check in checks)

    supported = {claim for claim, row in EXPECTED.items() if row["verdict"] == "supported"}
    assert {claim for claim in supported if not has_a_control(claim)} <= PLANTED.keys()


def test_every_planted_error_names_a_function_that_exists():
    for plant, _ in PLANTED.values():
        assert callable(resolve_name(f"transferbounds.{plant.name}")), plant.name


# These build small models or data of their own, in place of a download.
SLOW = ("open-tuned-text", "open-tuned-images", "measured-gates-gain")


@pytest.mark.parametrize(
    "claim", [pytest.param(c, marks=pytest.mark.slow) if c in SLOW else c for c in PLANTED]
)
def test_a_planted_error_refutes(claim, tmp_path, monkeypatch):
    plant, overrides = PLANTED[claim]
    document = study_file(claim)
    document = studies.overridden(document, document["scales"]["smoke"])
    document = studies.overridden(
        document, overrides(tmp_path) if callable(overrides) else overrides
    )
    if case := document.pop("only", None):
        document["cases"] = {case: document["cases"][case]}
    # It is not drawn, and the study's own may need what was left out.
    document["figure"] = {"kind": "curves", "x": "replicate"}
    document.pop("finding", None)
    document.pop("numbers", None)
    document["claims"] = {claim: document["claims"][claim] | {"also": []}}
    (sound,) = judge(tmp_path / "sound", document)
    assert sound["verdict"] != "refuted", sound["evidence"]
    name = f"transferbounds.{plant.name}"
    monkeypatch.setattr(name, plant.spoil(resolve_name(name)))
    (faulty,) = judge(tmp_path / "faulty", document)
    assert faulty["verdict"] == "refuted", faulty["evidence"]
