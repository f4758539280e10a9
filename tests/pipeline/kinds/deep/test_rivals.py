"""Posteriors trained on a rival's bound or on a user's own, in a study."""

import json
from pathlib import Path
from typing import get_args

import pytest
from in_process import run_jobs
from stages import evaluate, experiment, learn
from workspace import REPOSITORY

from transferbounds import InputError, load
from transferbounds.core.paths import artifact_path
from transferbounds.pipeline.kinds.deep.specs.rivals import RivalName
from transferbounds.pipeline.planner.documents import read_yaml
from transferbounds.pipeline.planner.jobs import JobMaker
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.planner.studies import expand_study
from transferbounds.theory.rivals import RIVALS

FACTORY = {"kind": "disjoint_episodes", "dataset": "digits", "tasks": 40, "samples": 15}
SMALL = {"labels": 5, "channels": [2], "grid": 2, "steps": 60, "draws": 1}
SOURCE = {"kind": "rival_posterior", **SMALL}
TARGET = {"kind": "rival_truth", "queries": 5, "tasks": {"truth": 6}}
OWN = """
from transferbounds.pac_bayes.rival_objectives import pacoh

def linear(*, empirical, kl, head_kl, tasks, rows, delta, price):
    return empirical + price * kl + head_kl.mean() / rows

def no_keywords(error):
    return error

def not_torch(**inputs):
    return 0.5

def upside_down(*, empirical, kl, **sizes):
    return empirical - kl

def broken(*, empirical, **others):
    return empirical + others["samples"]
"""


@pytest.fixture
def own(here):
    Path("mine.py").write_text(OWN)
    return lambda name, **arguments: {"file": "mine.py", "name": name, "arguments": arguments}


def test_a_study_can_name_every_rival():
    assert set(get_args(RivalName)) == set(RIVALS)


def test_the_row_is_the_formula_at_the_paid_estimates_beside_the_truth(tmp_path):
    cell = experiment(tmp_path, FACTORY, SOURCE | {"bound": "zakerinia"}, TARGET)
    (row,) = evaluate("rival_bound", cell).to_dict("records")
    terms = json.loads(row["terms"])
    lists = {"task_empirical": [terms["emp_upper"]], "head_kl": [terms["head_kl_upper"]]}
    expected = RIVALS["zakerinia"](**lists, kl=terms["kl"], tasks=40, samples=10, delta=0.04)
    assert (row["bound"], row["labels"], terms["draws"]) == ("zakerinia", 15, 40)
    assert row["value"] == pytest.approx(expected.value) and terms["sampling_cost"] > 0
    assert row["truth"] == pytest.approx(cell.measurements["value"].mean())
    assert cell.measurements["count"].tolist() == [5] * 6


def test_a_users_function_trains_and_is_reported_as_a_rival_is(own, here):
    """The user's file only imports PACOH's objective, so all must come out as it does for PACOH."""

    def row_of(**source):
        study = {
            "question": "Does it hold?",
            "factory": FACTORY,
            "source": SOURCE | source,
            "target": {"kinds": [TARGET]},
            "bounds": {"kinds": ["rival_bound"]},
            "replicates": 1,
            "figure": {"kind": "intervals", "series": {"bounds": {}}},
        }
        figure = JobMaker(RunSettings().limits).figure(expand_study("test", study, RunSettings()))
        (job,) = (each for each in figure.inputs.values() if each.stage == "bounds")
        run_jobs([job], here, RunSettings(device="cpu"))
        return load(artifact_path(job.stage, job.key, here)).iloc[0]

    theirs, ours = row_of(objective=own("pacoh")), row_of(bound="pacoh")
    assert theirs[["value", "truth"]].tolist() == pytest.approx(ours[["value", "truth"]].tolist())
    assert (theirs["variant"], ours["variant"]) == ("unstated", "sound")


def test_the_objective_steers_our_own_source_too(own, here):
    def nats(price):
        source = {"kind": "network_posterior", "covers": "new", **SMALL, "steps": 100}
        model = learn(here, FACTORY, source | {"objective": own("linear", price=price)})
        return float(model.arrays[0]["evidence.log_ratio"])

    assert nats(1.0) < 3 < 10 < nats(1e-6)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("lineer", {}, "has no function 'lineer'.*linear"),
        ("linear", {}, "Cannot call linear in .*price"),
        ("linear", {"price": 1, "delta": 0.1}, "Remove it from `arguments`"),
        ("no_keywords", {}, "must take the keywords empirical, kl, head_kl, tasks, rows, delta"),
        ("not_torch", {}, "must return one number, computed in torch"),
        ("upside_down", {}, "must not fall with a KL"),
        ("broken", {}, r"mine.py, line 17: KeyError"),
    ],
)
def test_a_faulty_function_is_refused_before_training(name, arguments, message, own, here):
    with pytest.raises(InputError, match=message):
        learn(here, FACTORY, SOURCE | {"objective": own(name, **arguments), "steps": 10**9})


@pytest.mark.parametrize(
    ("factory", "source", "message"),
    [
        (FACTORY, {}, "either a published `bound` or your own `objective`"),
        (FACTORY, {"bound": "pacoh", "covers": "seen"}, "covers"),
        ({"kind": "permuted_labels", "dataset": "digits"}, {"bound": "pacoh"}, "new_tasks"),
    ],
)
def test_bad_settings(factory, source, message, tmp_path):
    with pytest.raises(InputError, match=message):
        experiment(tmp_path, factory, SOURCE | source, TARGET)


def test_the_shipped_study_has_a_case_for_each_bound_and_trains_it_on_that_bound():
    document = read_yaml(REPOSITORY / "config/studies/rival_bounds.yaml")
    cells = expand_study("test", document, RunSettings(scale="smoke")).cells
    trained_on = {cell.case: getattr(cell.source, "bound", "pac_bayes_network") for cell in cells}
    assert trained_on == {name: name for name in (*RIVALS, "pac_bayes_network")}
