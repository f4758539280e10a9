"""The kinds over exact families, from factory to bounds."""

from math import inf, log

import numpy as np
import pandas as pd
import pytest
from stages import draw, evaluate, experiment, measure

from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.errors import InputError
from transferbounds.core.specs import Size, Upstream
from transferbounds.pipeline.kinds.finite_families.label_bounds import labels_needed
from transferbounds.pipeline.planner.kinds import build

# One source concept, 00, fits both biases.
FORK = "bias,a,b\nleft,0,0\nleft,1,0\nright,0,0\nright,0,1\n"
T_ERM = {"kind": "t_erm", "labels": 64, "tasks": {"truth": 3}}


def adversary(**settings):
    return {"kind": "adversary", "tasks": 6, "samples": 8, **settings}


def latent(folder, factory, role, replicate=0):
    size = Size(3, 64) if role == "truth" else None
    return TaskFile(draw(folder, factory, role, size, 4)).replicate(replicate).latent


def bounds(folder, factory, target, kind, replicates=4):
    return evaluate(kind, experiment(folder, factory, None, target, replicates=replicates))


def values(table, quantity):
    return table.loc[table["quantity"] == quantity, "value"]


def table_family(tmp_path, text=FORK, **settings):
    (path := tmp_path / "family.csv").write_text(text)
    return {"kind": "table", "path": str(path), "concentration": None, **settings}


def adversary_file(tmp_path, code):
    (path := tmp_path / "adversary.py").write_text(code)
    return {"kind": "file", "path": str(path)}


@pytest.mark.parametrize("chooser", ["benign", "pathological", "worst_target"])
@pytest.mark.parametrize(("family", "concept"), [("juntas", 1), ("disks", 1), ("sines", 0)])
def test_one_target_of_the_subject_is_never_a_source(tmp_path, chooser, family, concept):
    factory = adversary(family=family, adversary=chooser, tasks=40)
    for replicate in range(4):
        sources, targets = (latent(tmp_path, factory, r, replicate) for r in ("source", "truth"))
        (target,) = set(targets[:, concept])
        assert target not in sources[:, concept]
        assert len({*sources[:, -1], *targets[:, -1]}) == 1


def test_no_single_bias_serves_where_the_union_of_the_tied_ones_does(tmp_path):
    """The counter-example to reading Definition 6 with N(S) in C."""
    family = table_family(tmp_path, subject="right")
    factory = adversary(family=family, adversary="pathological")
    one = measure(tmp_path, factory, "class_erm", T_ERM, replicates=4)
    assert set(values(one, "narrowing_loss")) == set(values(one, "risk")) == {0.5}
    union = measure(tmp_path, factory, "tied_biases", T_ERM, replicates=4)
    assert set(values(union, "narrowing_loss")) == set(values(union, "risk")) == {0}


def test_every_count_of_a_table(tmp_path):
    factory = adversary(family=table_family(tmp_path), tasks=2, samples=1)
    of = ["vc_dimension", "growth", "transfer_growth", "adversary_growth", "w_candidate"]
    table = measure(tmp_path, factory, None, {"kind": "counts", "of": of})
    assert table.set_index("quantity")["value"].to_dict() == {
        "vc_dimension": 1,
        "bias_vc_dimension": 1,
        "growth": 2,
        "transfer_growth": 2,
        # Four pairs of labels, and the two biases disagree on the three that hold a positive.
        "adversary_growth": 7,
        "w_candidate": 2,
        "lone_concepts": 0,
        "points": 2,
    }


def test_a_user_s_adversary_chooses_the_concepts(tmp_path):
    chooser = adversary_file(tmp_path, "def choose(distances, rng):\n    return 3, [1, 2]\n")
    family = {"kind": "cube", "shared": 1, "free": 2, "subject": 1}
    factory = adversary(family=family, adversary=chooser, tasks=30)
    assert set(latent(tmp_path, factory, "truth")[:, 1]) == {4 + 3}
    assert set(latent(tmp_path, factory, "source")[:, 1]) == {4 + 1, 4 + 2}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("choose = lambda d, rng: (0, [0, 1])", "among its sources"),
        ("choose = lambda d, rng: (0, [99])", "from 0 to 15"),
        ("choose = lambda d, rng: (0, [])", "one or more other rows"),
        ("choose = lambda d, rng: 3", r"Return \(target, sources\)"),
        ("pick = 1", "Define `choose"),
    ],
)
def test_an_adversary_that_breaks_the_rules_is_refused(tmp_path, code, message):
    with pytest.raises(InputError, match=message):
        draw(tmp_path, adversary(family="juntas", adversary=adversary_file(tmp_path, code)))


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        ({"family": {"kind": "cube", "free": 0}}, "subject has one concept"),
        ({"family": {"kind": "juntas", "subject": "0+9"}}, "no bias '0\\+9'. Did you mean"),
        ({"family": {"kind": "cube", "shared": 10, "free": 10}}, "1 to 16 points"),
        ({"family": "disk"}, "disks"),
        ({"family": "disks", "adversary": "evil"}, "pathological"),
        ({"family": {"kind": "boolean", "variables": 4}, "adversary": "pathological"}, "limit is"),
    ],
)
def test_a_factory_that_cannot_be_built_says_why(tmp_path, factory, message):
    with pytest.raises(InputError, match=message):
        draw(tmp_path, adversary(**factory))


def test_the_planner_refuses_too_many_guesses_and_the_wrong_family():
    cell = Upstream(build("factory", {"kind": "adversary", "family": "sines"}, "factory"), None, {})
    for kind, message in (("guessed_sources", r"2\^6400 labellings"), ("compatibility", "disks")):
        with pytest.raises(ValueError, match=message):
            build("target", {"kind": kind}, "target").within(cell)


def test_the_reduction_never_loses_a_bias_that_t_erm_would_use(tmp_path):
    family = {"kind": "juntas", "variables": 4, "concentration": None}
    factory = adversary(family=family, tasks=2, samples=4)
    transfer, reduction = (
        values(measure(tmp_path, factory, "class_erm", target, replicates=12), "risk").to_numpy()
        for target in (T_ERM | {"labels": 32}, T_ERM | {"kind": "guessed_sources"})
    )
    assert (reduction[transfer == 0] == 0).all()
    assert reduction.mean() < transfer.mean()


@pytest.mark.parametrize("family", ["juntas", "disks"])
def test_empirical_compatibility_tends_to_the_exact_one(tmp_path, family):
    factory = adversary(family=family, tasks=60, samples=3000)
    table = measure(tmp_path, factory, None, {"kind": "compatibility", "listed": 60})
    np.testing.assert_allclose(values(table, "err_o"), values(table, "err_p"), atol=0.05)
    on_samples = table[table["quantity"] == "err_o"].groupby("bias")["value"].mean()
    np.testing.assert_allclose(on_samples, values(table, "empirical_compatibility"))
    assert values(table, "compatibility").max() > 0.19
    assert 0 < values(table, "worst_gap").item() < 0.03


def test_the_counter_examples_to_theorems_1_and_7(tmp_path):
    one = {"kind": "sparse_sets", "tasks": 1, "samples": 1000}
    many = {"kind": "sparse_sets", "point_masses": True, "tasks": 1000, "samples": 1}
    rows = [
        bounds(tmp_path, one, "worst_gap", "uniform_gap"),
        bounds(tmp_path, many, "worst_transfer_gap", "transfer_gap"),
    ]
    for table in rows:
        np.testing.assert_allclose(table["truth"], 1, atol=2e-6)
        means = table.groupby("variant")["value"].mean()
        assert means.to_dict() == pytest.approx({"printed": 0.9218, "sound": 1.178}, abs=5e-4)


def test_the_counter_example_to_theorem_5(tmp_path):
    sparse = {"kind": "sparse_sets", "size": 1, "point_masses": True, "tasks": 300, "samples": 100}
    rows = bounds(tmp_path, sparse, "compatibility", "perturbed_compatibility", 2)
    assert set(rows["reason"]) == {""}
    assert ((rows["value"] < rows["truth"]) == (rows["variant"] == "printed")).all()


def test_theorem_7_takes_the_exact_growth_of_the_juntas(tmp_path):
    factory = {"kind": "random_concepts", "family": "juntas", "tasks": 50, "samples": 50}
    rows = bounds(tmp_path, factory, "worst_transfer_gap", "transfer_gap")
    sound = rows[(rows["variant"] == "sound") & (rows["form"] == "expected_gap")]
    assert rows["exact_growth"].all()
    expected = np.sqrt(51) / 50 * (np.sqrt(log(2 * 10)) + np.sqrt(log(2 * 16)))
    np.testing.assert_allclose(sound["value"], expected)


def test_labels_needed_is_where_failures_stay_rare():
    failures = {1: 5, 2: 1, 4: 2, 8: 1, 16: 0}
    rows = [(n, 0.3 if draw < bad else 0.1) for n, bad in failures.items() for draw in range(5)]
    excess = pd.DataFrame(rows, columns=["labels", "value"])
    assert labels_needed(excess, 0.1, 0.2) == 8
    assert labels_needed(excess, 0.1, 0.4) == 2
    assert labels_needed(excess, 0.1, 0.1) == 16
    assert labels_needed(excess, 0.05, 0.2) == inf
