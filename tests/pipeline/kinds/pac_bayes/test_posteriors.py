"""The randomized transferring rules, their truth and their bounds."""

import json
import math

import numpy as np
import pytest
import torch
from scipy.stats import norm
from stages import evaluate, experiment, learn, tasks_of
from torch.utils._python_dispatch import TorchDispatchMode

from transferbounds.core.errors import InputError
from transferbounds.core.job import Model
from transferbounds.core.specs import Upstream
from transferbounds.numerics.architecture import Network
from transferbounds.pipeline.kinds.pac_bayes.gibbs import GibbsNetwork
from transferbounds.pipeline.kinds.pac_bayes.replicated import minimise
from transferbounds.pipeline.kinds.pac_bayes.sizes import crossing
from transferbounds.pipeline.kinds.pac_bayes.specs.posteriors import (
    GaussianPosterior,
    PacBayesSizes,
    PacBayesTransfer,
    PosteriorBestHead,
)
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassPairs, ClassSplits, Teacher
from transferbounds.pipeline.kinds.tasks.specs.regression import RegressionTeacher
from transferbounds.theory import pac_bayes
from transferbounds.theory.concentration import binary_kl

UNIT = Network(hidden=(1,), activation="sign")
EDGES = Network(
    hidden=(2,), activation="sign", shared_layers=0, shared_edges=[(0, 0, 0), (0, 1, 0), (1, 2, 0)]
)
FACTORY = Teacher(inputs=3, network=UNIT, tasks=200, samples=100)
TRUTH = PosteriorBestHead(labels=100, queries=100, tasks={"truth": 100}, steps=30)


def rule(network=UNIT, **settings):
    return GaussianPosterior(**{"network": network, "steps": 60, "batch": 800, **settings})


def by_name(rows):
    return rows.set_index(["bound", "variant"])


@pytest.mark.parametrize("theorem", [12, 13])
def test_each_rule_is_best_at_its_own_bound(tmp_path, theorem):
    values = {}
    for trained in ("printed", "sound"):
        cell = experiment(tmp_path, FACTORY, rule(theorem=theorem, variant=trained), TRUTH)
        rows = by_name(evaluate(PacBayesTransfer(), cell))
        assert len(rows) == 9 and (rows["reason"] == "").all()
        assert (rows["truth"] < 0.3).all() and (rows["value"] > rows["truth"]).all()
        values[trained] = rows.loc[f"galanti_thm{theorem}", "value"]
        last_steps = cell.model.arrays[0]["loss_curve"][-10:].mean()
        assert last_steps == pytest.approx(values[trained][trained], abs=0.02)
    assert values["printed"]["printed"] < values["sound"]["printed"]
    assert values["sound"]["sound"] < values["printed"]["sound"]


def test_stored_numbers_are_those_of_the_stored_weights_with_edges_shared(tmp_path):
    factory = Teacher(inputs=3, network=EDGES, tasks=10, samples=20)
    model = learn(tmp_path, factory, rule(EDGES, steps=10, deviation=2), replicates=2)
    arrays, tasks = model.arrays[1], tasks_of(tmp_path, factory, replicate=1)
    shared, own = (
        [arrays[f"{part}.{i}"].astype(float) for i in (0, 1)] for part in ("shared", "specific")
    )
    assert [np.argwhere(weights).tolist() for weights in shared] == [[[0, 0], [1, 0]], [[2, 0]]]
    assert not any((a * b).any() for a, b in zip(shared, own, strict=True))
    assert (model.meta["shared_weights"], model.meta["head_weights"]) == (3, 8)
    assert arrays["kl"] == pytest.approx(sum((w**2).sum() for w in shared) / 8, rel=1e-12)
    np.testing.assert_allclose(arrays["head_kl"], sum((w**2).sum((1, 2)) for w in own) / 8, 1e-12)
    layers = [torch.tensor(a + b)[None] for a, b in zip(shared, own, strict=True)]
    x, y = (torch.tensor(part).double()[None] for part in (tasks.x, tasks.y))
    errors = GibbsNetwork("sign", 2).exact_loss(layers, x, y).mean(-1)[0]
    np.testing.assert_allclose(arrays["task_errors"], errors, rtol=1e-12)


def test_a_sampled_error_pays_its_monte_carlo_term_within_delta(tmp_path):
    deep = Network(hidden=(1, 1), activation="sign")
    cell = experiment(tmp_path, FACTORY, rule(deep, draws=30_000))
    arrays, row = (
        cell.model.arrays[0],
        by_name(evaluate(PacBayesTransfer(), cell)).loc["galanti_thm13", "sound"],
    )
    terms = json.loads(row["terms"])
    estimate = arrays["task_errors"].mean()
    upper = estimate + terms["monte_carlo"]
    assert cell.source_meta["draws"] == 2 * 200 * 100
    assert 40_000 * binary_kl(estimate, upper) == pytest.approx(math.log(1 / 0.005))
    expected = pac_bayes.thm9_sound(
        task_empirical=[upper],
        head_kl=[arrays["head_kl"].mean()],
        kl=float(arrays["kl"]),
        tasks=200,
        samples=100,
        gamma=100,
        delta=0.045,
    )
    assert row["value"] == pytest.approx(expected.value) and row["delta"] == 0.05


def test_the_truth_is_the_known_risk_of_a_noisy_copy_of_the_teacher(tmp_path):
    factory = Teacher(inputs=3, network=UNIT, tasks=4, samples=4)
    direction = tasks_of(tmp_path, factory).latent[0, :4]
    mean = 6 * direction / np.linalg.norm(direction)
    meta = learn(tmp_path, factory, rule(steps=1)).meta
    model = Model([{"shared.0": mean[:, None]}], meta)
    cell = experiment(
        tmp_path,
        factory,
        rule(steps=1),
        PosteriorBestHead(tasks={"truth": 1000}, labels=100),
        model=model,
    )
    x = np.random.default_rng(0).normal(size=(200_000, 3))
    known = norm.cdf(-abs(x @ mean[:3]) / np.sqrt((x**2).sum(1) + 1)).mean()
    assert cell.measurements["value"].mean() == pytest.approx(known, abs=0.006)


def test_the_search_finds_heads_in_a_hidden_layer(tmp_path):
    # Nothing is shared, so the best head is the teacher, which makes no mistakes.
    network = Network(hidden=(1,), activation="sign", shared_layers=0)
    factory = Teacher(inputs=3, network=network, tasks=4, samples=10)
    search = PosteriorBestHead(labels=300, tasks={"truth": 40})
    assert (
        experiment(tmp_path, factory, rule(network, steps=20), search).measurements["value"].mean()
        < 0.04
    )


def test_regression_has_theorem_9_alone_and_beats_guessing(tmp_path):
    factory = RegressionTeacher(
        inputs=3, input_law="signs", network=UNIT, tasks=400, samples=200, noise=0.1
    )
    cell = experiment(tmp_path, factory, rule(deviation=0.2, draws=1), TRUTH)
    rows = by_name(evaluate(PacBayesTransfer(), cell))
    applicable = rows[rows["status"] != "inapplicable"].index.get_level_values("bound")
    assert set(applicable) == {"galanti_thm9", "amit_meir"}
    row = rows.loc["galanti_thm9", "sound"]
    assert 0.01 < row["truth"] < row["value"] < row["trivial"]
    guess = np.minimum(1, np.random.default_rng(0).normal(0, 1.01**0.5, 10**5) ** 2).mean()
    assert row["trivial"] == pytest.approx(guess, abs=0.03)


def test_assumptions_that_fail_make_a_bound_inapplicable(tmp_path):
    cell = experiment(
        tmp_path, FACTORY, rule(Network(hidden=(1,), activation="tanh"), steps=2, draws=1)
    )
    reasons = by_name(evaluate(PacBayesTransfer(epsilon=0.1), cell))["reason"]
    assert set(reasons[reasons == ""].index) == {
        ("galanti_thm8", "sound"),
        ("galanti_thm9", "sound"),
        ("amit_meir", "sound"),
    }
    assert "tasks >= 3036" in reasons["galanti_thm9", "printed"]
    assert "sign networks" in reasons["galanti_thm12", "sound"]


@pytest.mark.parametrize(
    ("risks", "place"),
    [([0.4, 0.2], 0.5), ([0.4, 0.2, 0.35, 0.15], 2.25), ([0.2, 0.1], None), ([0.5, 0.4], None)],
)
def test_a_size_is_enough_once_the_risk_stays_below_the_level(risks, place):
    assert crossing(np.array(risks), 0.3) == pytest.approx(place)


def test_equation_8_is_given_the_kl_where_the_risk_crosses_epsilon(tmp_path):
    cells = [
        experiment(
            tmp_path,
            FACTORY.model_copy(update={"tasks": tasks, "samples": 20}),
            rule(theorem=12, variant="printed"),
            TRUTH,
            params={"factory.tasks": tasks},
        )
        for tasks in (400, 4)
    ]
    row = (
        evaluate(PacBayesSizes(size="tasks", epsilon=0.2), *cells)
        .set_index("variant")
        .loc["printed"]
    )
    kl, k = json.loads(row["terms"])["kl"], row["value"]
    assert 4 < row["truth"] < 400 and row["weights"] == 4
    assert cells[1].model.arrays[0]["kl"] < kl < cells[0].model.arrays[0]["kl"]
    assert math.sqrt((kl + math.log(2 * k / 0.05)) / (2 * (k - 1))) == pytest.approx(0.2, abs=1e-3)
    unreached = evaluate(PacBayesSizes(size="tasks", epsilon=0.001), *cells)
    assert unreached["reason"].str.contains("does not cross").all()


class HostReads(TorchDispatchMode):
    """Counts reads of a tensor's value, each of which would wait for a GPU."""

    count = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.count += function in (
            torch.ops.aten._local_scalar_dense.default,
            torch.ops.aten.nonzero.default,
        )
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize("network", [EDGES, Network(hidden=(2, 2), activation="sign")])
def test_a_step_reads_nothing_back_from_the_device(tmp_path, network):
    counts = []
    for steps in (1, 4):
        with HostReads() as reads:
            learn(
                tmp_path, Teacher(inputs=3, tasks=4, samples=8), rule(network, steps=steps, draws=1)
            )
        counts.append(reads.count)
    assert counts[0] == counts[1] > 0


def test_divergence_is_an_error():
    weights = torch.ones(1)
    with pytest.raises(InputError, match="diverged"):
        minimise([weights], lambda _: weights.sqrt(), 5, 10.0)


@pytest.mark.parametrize(
    ("factory", "settings", "words"),
    [
        (Teacher(tasks=1), {}, "2 tasks"),
        (RegressionTeacher(), {"theorem": 12}, "binary labels"),
        (Teacher(), {"network": Network(channels=(2,))}, "dense"),
    ],
)
def test_a_rule_refuses_what_it_cannot_train(factory, settings, words):
    with pytest.raises(ValueError, match=words):
        rule(**settings).within(Upstream(factory, None, {}))


@pytest.mark.parametrize("kind", [ClassSplits, ClassPairs])
def test_source_tasks_certify_no_tasks_from_another_pool(tmp_path, kind):
    factory = kind(dataset="digits", shrink=4, tasks=4, samples=4)
    rows = evaluate(PacBayesTransfer(), experiment(tmp_path, factory, rule(steps=2)))
    assert set(rows["status"]) == {"inapplicable"}
    assert rows["reason"].str.contains("drawn as the source").all()
