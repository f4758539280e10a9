"""The kinds over exact families, run stage by stage without Snakemake."""

from math import inf, log

import numpy as np
import pandas as pd
import pytest

from transferbounds.core.artifacts.arrays import write_arrays
from transferbounds.core.artifacts.files import write_table
from transferbounds.core.artifacts.tasks import TaskFile, write_tasks
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job
from transferbounds.core.specs import Size, Upstream
from transferbounds.kinds.finite_families.labels_needed import labels_needed
from transferbounds.planner.kinds import build
from transferbounds.worker.execute import function_of

# One source concept, 00, fits both biases.
FORK = "bias,a,b\nleft,0,0\nleft,1,0\nright,0,0\nright,0,1\n"


def call(spec, **job):
    return function_of(spec)(Job(spec, **job))


class Stages:
    def __init__(self, folder, replicates=4, **factory):
        self.folder, self.replicates = folder, replicates
        self.factory = build("factory", {"tasks": 6, "samples": 8, **factory}, "factory")
        self.paths = {role: folder / f"{role}.parquet" for role in ("source", "truth")}
        sizes = {"source": Size(self.factory.tasks, self.factory.samples), "truth": Size(3, 64)}
        for role, size in sizes.items():
            world = call(self.factory, role=role, size=size)
            write_tasks(self.paths[role], world, size, replicates, {"meta": world.meta})

    def latent(self, role, replicate):
        return TaskFile(self.paths[role]).replicate(replicate).latent

    def source(self, kind):
        spec = build("source", {"kind": kind}, "source")
        self.paths["model"] = self.folder / "model.parquet"
        model = call(spec, replicates=self.replicates, paths=self.paths)
        write_arrays(self.paths["model"], model.arrays, {})
        return self

    def target(self, kind, **settings):
        spec = build("target", {"kind": kind, **settings}, "target")
        return call(spec, replicates=self.replicates, paths=self.paths)

    def bounds(self, target, kind, **settings):
        write_table(path := self.folder / "target.parquet", self.target(target), {})
        factory, targets = self.factory.model_dump(), {"it": {"kind": target}}
        cell = Cell(factory, {}, targets, self.replicates, {"target/it": path})
        spec = build("bounds", {"kind": kind, **settings}, "bounds")
        return pd.DataFrame(call(spec, cells=(cell,)))


def values(table, quantity):
    return table.loc[table["quantity"] == quantity, "value"]


def table_family(tmp_path, text=FORK, **settings):
    (path := tmp_path / "family.csv").write_text(text)
    return {"kind": "table", "path": str(path), "concentration": None, **settings}


def adversary_file(tmp_path, code):
    (path := tmp_path / "adversary.py").write_text(code)
    return {"kind": "file", "path": str(path)}


@pytest.mark.parametrize("adversary", ["benign", "pathological", "worst_target"])
@pytest.mark.parametrize(("family", "concept"), [("juntas", 1), ("disks", 1), ("sines", 0)])
def test_one_target_of_the_subject_is_never_a_source(tmp_path, adversary, family, concept):
    run = Stages(tmp_path, kind="adversary", family=family, adversary=adversary, tasks=40)
    for replicate in range(4):
        sources, targets = run.latent("source", replicate), run.latent("truth", replicate)
        (target,) = set(targets[:, concept])
        assert target not in sources[:, concept]
        assert len({*sources[:, -1], *targets[:, -1]}) == 1


def test_no_single_bias_serves_where_the_union_of_the_tied_ones_does(tmp_path):
    """The counter-example to reading Definition 6 with N(S) in C."""
    family = table_family(tmp_path, subject="right")
    run = Stages(tmp_path, kind="adversary", family=family, adversary="pathological")
    one = run.source("class_erm").target("t_erm", labels=64)
    assert set(values(one, "narrowing_loss")) == set(values(one, "risk")) == {0.5}
    union = run.source("tied_biases").target("t_erm", labels=64)
    assert set(values(union, "narrowing_loss")) == set(values(union, "risk")) == {0}


def test_every_count_of_a_table(tmp_path):
    run = Stages(tmp_path, 1, kind="adversary", family=table_family(tmp_path), tasks=2, samples=1)
    of = ["vc_dimension", "growth", "transfer_growth", "adversary_growth", "w_candidate"]
    assert run.target("counts", of=of).set_index("quantity")["value"].to_dict() == {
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
    adversary = adversary_file(tmp_path, "def choose(distances, rng):\n    return 3, [1, 2]\n")
    family = {"kind": "cube", "shared": 1, "free": 2, "subject": 1}
    run = Stages(tmp_path, kind="adversary", family=family, adversary=adversary, tasks=30)
    assert set(run.latent("truth", 0)[:, 1]) == {4 + 3}
    assert set(run.latent("source", 0)[:, 1]) == {4 + 1, 4 + 2}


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
        Stages(
            tmp_path, kind="adversary", family="juntas", adversary=adversary_file(tmp_path, code)
        )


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
        Stages(tmp_path, kind="adversary", **factory)


def test_the_planner_refuses_too_many_guesses_and_the_wrong_family():
    cell = Upstream(build("factory", {"kind": "adversary", "family": "sines"}, "factory"), None, {})
    for kind, message in (("guessed_sources", r"2\^6400 labellings"), ("compatibility", "disks")):
        with pytest.raises(ValueError, match=message):
            build("target", {"kind": kind}, "target").within(cell)


def test_the_reduction_never_loses_a_bias_that_t_erm_would_use(tmp_path):
    family = {"kind": "juntas", "variables": 4, "concentration": None}
    run = Stages(tmp_path, 12, kind="adversary", family=family, tasks=2, samples=4)
    transfer = values(run.source("class_erm").target("t_erm", labels=32), "risk").to_numpy()
    reduction = values(run.target("guessed_sources", labels=64), "risk").to_numpy()
    assert (reduction[transfer == 0] == 0).all()
    assert reduction.mean() < transfer.mean()


@pytest.mark.parametrize("family", ["juntas", "disks"])
def test_empirical_compatibility_tends_to_the_exact_one(tmp_path, family):
    run = Stages(tmp_path, 1, kind="adversary", family=family, tasks=60, samples=3000)
    table = run.target("compatibility", listed=60)
    np.testing.assert_allclose(values(table, "err_o"), values(table, "err_p"), atol=0.05)
    on_samples = table[table["quantity"] == "err_o"].groupby("bias")["value"].mean()
    np.testing.assert_allclose(on_samples, values(table, "empirical_compatibility"))
    assert values(table, "compatibility").max() > 0.19
    assert 0 < values(table, "worst_gap").item() < 0.03


def test_the_counter_examples_to_theorems_1_and_7(tmp_path):
    one = Stages(tmp_path, kind="sparse_sets", tasks=1, samples=1000)
    rows = [one.bounds("worst_gap", "uniform_gap")]
    many = Stages(tmp_path, kind="sparse_sets", point_masses=True, tasks=1000, samples=1)
    rows.append(many.bounds("worst_transfer_gap", "transfer_gap"))
    for table in rows:
        np.testing.assert_allclose(table["truth"], 1, atol=2e-6)
        means = table.groupby("variant")["value"].mean()
        assert means.to_dict() == pytest.approx({"printed": 0.9218, "sound": 1.178}, abs=5e-4)


def test_the_counter_example_to_theorem_5(tmp_path):
    sparse = {"kind": "sparse_sets", "size": 1, "point_masses": True, "tasks": 300, "samples": 100}
    rows = Stages(tmp_path, 2, **sparse).bounds("compatibility", "perturbed_compatibility")
    assert set(rows["reason"]) == {""}
    assert ((rows["value"] < rows["truth"]) == (rows["variant"] == "printed")).all()


def test_theorem_7_takes_the_exact_growth_of_the_juntas(tmp_path):
    run = Stages(tmp_path, kind="random_concepts", family="juntas", tasks=50, samples=50)
    rows = run.bounds("worst_transfer_gap", "transfer_gap")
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
