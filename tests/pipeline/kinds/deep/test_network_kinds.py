"""A certified network in a study: its rows of bounds, beside the truth."""

import json
from dataclasses import replace

import pytest
from stages import evaluate, experiment

from transferbounds import InputError
from transferbounds.pipeline.planner.documents import KeyProblem

FACTORY = {"kind": "permuted_labels", "dataset": "digits", "tasks": 4, "samples": 350}
SOURCE = {"kind": "network_posterior", "labels": 50, "channels": [4, 6], "steps": 40, "draws": 1}
TARGET = {"kind": "certified_network", "queries": 20, "tasks": {"truth": 4}}


def cell_of(folder, factory=(), source=(), target=()):
    return experiment(folder, FACTORY | dict(factory), SOURCE | dict(source), TARGET | dict(target))


@pytest.mark.parametrize("head", ["means", "learned"])
def test_seen_tasks_are_measured_with_their_own_heads_and_covered(tmp_path, head):
    cell = cell_of(tmp_path, source={"head": head}, target={"queries": 1000})
    rows = evaluate("pac_bayes_network", cell).set_index("bound")
    ours = rows.loc["pac_bayes_network"]
    assert list(rows.index) == ["pac_bayes_network", "input_means"]
    assert (ours["variant"], ours["status"]) == ("random", "informative")
    terms = json.loads(ours["terms"])
    assert ours["truth"] == pytest.approx(terms["emp"], abs=0.08) and ours["truth"] < ours["value"]
    assert terms["scored_rows"] == 4 * 300


def test_a_new_tasks_learned_head_gets_as_many_rows_as_a_source_tasks(tmp_path):
    factory = {"truth": "new_tasks", "tasks": 20, "samples": 60}
    source = {"covers": "new", "head": "learned", "labels": 30, "steps": 3}
    cell = cell_of(tmp_path, factory, source)
    assert set(cell.measurements["labels"]) == {60} and set(cell.measurements["count"]) == {20}
    assert "gamma" in evaluate("pac_bayes_network", cell)["terms"][0]


def test_the_best_bound_alone_pays_for_its_choice(tmp_path):
    quick = {"steps": 2, "prior_steps": 2}
    shared = cell_of(tmp_path, source=quick)
    alone = [cell_of(tmp_path, {"tasks": 1}, quick | {"prior": p}) for p in ("random", "learned")]
    rows = evaluate("best_alone", shared, *alone)
    each = [evaluate({"kind": "pac_bayes_network", "delta": 0.01}, cell) for cell in alone]
    assert "heldout_network" in set(each[1]["bound"]) and sum(map(len, each)) == 5
    assert rows["value"].tolist() == pytest.approx([min(e["value"].min() for e in each)] * 2)
    assert evaluate("best_alone", shared)["status"].tolist() == ["inapplicable"]
    other = replace(shared, factory=shared.factory | {"samples": 99})
    assert evaluate("best_alone", other, *alone)["status"][0] == "inapplicable"


def test_a_users_module_is_certified_on_any_factory(here):
    (here / "net.py").write_text("from torch import nn\ndef make():\n    return nn.LazyLinear(3)\n")
    source = {"kind": "network_posterior", "labels": 10, "steps": 3, "covers": "new", "draws": 1}
    source |= {"module": {"file": "net.py", "name": "make"}, "prior": "given"}
    cell = experiment(here, {"kind": "teacher", "tasks": 8}, source, TARGET)
    assert evaluate("pac_bayes_network", cell)["variant"][0] == "given"


def test_a_factory_that_uses_an_image_twice_is_refused(tmp_path):
    factory = {"kind": "class_splits", "dataset": "digits", "tasks": 8}
    with pytest.raises(InputError, match="repeated rows"):
        experiment(tmp_path, factory, SOURCE)


@pytest.mark.parametrize(
    ("factory", "source", "message"),
    [
        ({}, {"covers": "new"}, "Set factory.truth to new_tasks"),
        ({"truth": "new_tasks"}, {}, "Set source.covers to new"),
        ({}, {"prior": "given"}, "Name a `module`"),
        ({"samples": 50}, {}, "needs rows to score"),
    ],
)
def test_settings_that_do_not_fit_are_refused(tmp_path, factory, source, message):
    with pytest.raises((InputError, KeyProblem), match=message):
        cell_of(tmp_path, factory, source)
