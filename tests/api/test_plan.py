import json
import re
import shutil
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from task_tables import held_losses, prepared, related_tasks

from transferbounds import bound, certify, plan
from transferbounds.cli.main import main
from transferbounds.core.errors import InputError
from transferbounds.data.read import read_table
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.candidate import Candidate, Trainer
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.sizing.basis import Basis, search
from transferbounds.evaluation.sizing.forecast import Forecast
from transferbounds.evaluation.sizing.heldout import tasks_to_show
from transferbounds.evaluation.sizing.refits import FRACTIONS
from transferbounds.evaluation.sizing.search import Costs, Sizes, cheapest
from transferbounds.evaluation.sizing.theorems import TheoremName
from transferbounds.evaluation.table_split import split_table
from transferbounds.tasks.splitting import SplitRule
from transferbounds.theory.heldout import MEAN_BOUNDS, mean_gaffke


def test_the_search_matches_brute_force():
    def upper(sizes):
        return sum(weight / size**0.5 for weight, size in zip((2, 1, 0.5), sizes, strict=True))

    costs = Costs(5, 0.1, 3)
    everything = (Sizes(*sizes) for sizes in product(range(2, 61), repeat=3))
    least = min(costs.of(sizes) for sizes in everything if upper(sizes) <= 0.7)
    found = cheapest(upper, 0.7, costs, (2, 60), (2, 60), (2, 60))
    assert upper(found) <= 0.7
    assert costs.of(found) == pytest.approx(least, rel=0.01)


def test_a_plan_meets_the_theorem_and_no_fewer_tasks_would():
    sizes = plan(theorem="galanti_thm11", network=[7, 4], error=0.3, empirical=0.05).extrapolated
    labels = sizes["labels"]

    def value(tasks):
        inputs = {"samples": sizes["samples"], "shared_weights": 32, "head_weights": 5}
        best = bound("galanti_thm11_certificate", empirical=0.05, tasks=tasks, delta=0.05, **inputs)
        return best.value + np.sqrt((labels + 1) * 5 * np.log(np.e * labels)) / labels

    assert value(sizes["tasks"]) <= 0.3 < value(sizes["tasks"] - 1)


@pytest.mark.parametrize("theorem", get_args(TheoremName))
def test_plans_follow_prices_and_can_be_unreachable(theorem):
    given = {"theorem": theorem, "network": [7, 4], "error": 0.3}
    usual, dear = plan(**given).extrapolated, plan(**given, label_cost=1e5).extrapolated
    assert dear["labels"] < usual["labels"]
    assert dear["tasks"] * dear["samples"] > usual["tasks"] * usual["samples"]
    assert plan(**given, empirical=0.3).status == plan(**given, labels=10).status == "unreachable"


def test_the_command(capsys):
    words = ["plan", "--theorem", "galanti_thm13", "--network", "7,4", "--error", "0.2"]
    assert main([*words, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["status"], answer["certified"]) == ("reachable", None)
    assert main([*words, "--empirical", "0.25"]) == 0
    assert "unreachable" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"error": 20}, "write 0.2"),
        ({"error": None}, "Give the wanted error"),
        ({"theorem": "thm11"}, "galanti_thm11"),
        ({"theorem": None}, "Give either"),
        ({"network": [7]}, "width of each shared layer"),
        ({"task_cost": -1}, "task_cost must be"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(InputError, match=message):
        plan(**{"theorem": "galanti_thm11", "network": [7, 4], "error": 0.3} | change)


@pytest.mark.parametrize("method", ["betting", "gaffke"])
def test_how_many_tasks_would_do(method):
    needed = tasks_to_show(np.array([0.2]), 0.25, 0.025, method)
    enough, short = (
        MEAN_BOUNDS[method](losses=[0.2] * t, delta=0.025).value for t in (needed, needed - 1)
    )
    assert enough < 0.25 <= short
    assert tasks_to_show(np.array([0.2, 0.3]), 0.25, 0.025, method) is None


@pytest.mark.parametrize("error", [0.2, 0.01])
def test_cheap_labels_never_take_most_of_a_tasks_rows(error):
    def upper(sizes):
        return 1 / sizes.tasks**0.5 + 1 / sizes.labels if sizes.labels < sizes.samples else np.inf

    spans = {"tasks": (10, 4000), "samples": (9, 36), "labels": (1, 33)}
    basis = Basis(upper, upper, spans, [], certified={"labels": 10})
    sizes, _ = search(basis, {}, error, Costs(100, 0, 0.01))
    assert 10 < sizes.labels <= sizes.samples / 2


def test_a_forecast_has_a_range_only_from_enough_tasks_and_never_prefers_fewer_labels():
    def forecast(losses):
        curve = {1: 0.1, 10: 0.3}
        return Forecast(
            Sizes(20, 30, 10), np.array(losses), {8: 0.3}, {30: 0}, curve, 1, 0.1, "gaffke"
        )

    sizes = Sizes(20, 30, 1)
    assert set(forecast([0.2, 0.4]).luck(sizes, 0.5).values()) == {None}
    enough = forecast([0.2, 0.4] * 5)
    assert enough.estimate(sizes) == pytest.approx(0.3)
    assert enough.luck(sizes, enough.luck(sizes, None)["high"])["chance"] == pytest.approx(0.9)


@pytest.mark.slow
def test_the_forecast_from_a_tenth_of_spi_matches_all_of_it(shared):
    """The steps of `certify` and `plan` for one learner."""

    def losses(data, share=1):
        some = data.training.select(np.arange(len(data.training) // share))
        none, loss = some.select(np.arange(0)), Loss("error", data.target)
        trainer = Trainer(some, none, labels=10, loss=loss, seed=0)
        return len(some), held_losses(
            data, trainer.fit_to_all(Candidate("gaussian_prior")), draws=8
        )

    frame = read_table(shared / "data/spi.csv.gz").rename(columns={"task": "site", "agree": "y"})
    few = frame[frame["site"].str.endswith("0")]
    tenth = prepared(few, rule="adaptive")
    splits = (SplitRule(0, 11, "adaptive", fold=(i, 3)) for i in range(3))
    folds = [losses(split_table(few, TableColumns(["site"], "y"), split)) for split in splits]
    beyond = folds[-1][0], np.concatenate([values for _, values in folds]).mean()
    refits = dict(losses(tenth, share) for share in (1, *FRACTIONS))
    by_training = {tasks: values.mean() for tasks, values in refits.items()}
    sizes, own = Sizes(400, 135, 10), refits[max(refits)]
    forecast = Forecast(sizes, own, by_training, {135: 0}, {10: 0}, 1, 0.025, "gaffke", beyond)

    _, actual = losses(prepared(frame, rule="adaptive"))
    upper = mean_gaffke(losses=actual, delta=0.025).value
    assert actual.mean() <= 0.28
    assert upper - actual.mean() <= 0.01
    assert forecast.estimate(Sizes(4000, 135, 10)) == pytest.approx(actual.mean(), abs=0.01)
    assert forecast.upper(Sizes(4000, 135, 10)) == pytest.approx(upper, abs=0.01)


QUICK = {"task": "site", "target": "y", "labels": 8, "learners": "pooled_intercept", "cores": 1}


@pytest.fixture(scope="module")
def table():
    return related_tasks(40, 24)


@pytest.fixture(scope="module")
def run(table):
    return certify(table, **QUICK)


def test_a_plan_from_a_run_keeps_certified_and_extrapolated_apart(run):
    goal, model = run.estimate + 0.06, (run.out / "model.parquet").read_bytes()
    answer = plan(run, error=goal, labels=8)
    assert answer.certified["upper"] == run.upper > goal >= answer.extrapolated["upper"]
    assert answer.status == "reachable" and answer.extrapolated["tasks"] > 40
    assert answer.extrapolated["low"] < goal < answer.extrapolated["high"]
    assert re.search(r"meets\s+your\s+goal is about 5\d%", str(answer))
    assert (run.out / "model.parquet").read_bytes() == model


def test_a_folder_takes_its_table_in_any_format_and_refuses_another(run, table, tmp_path):
    with pytest.raises(InputError, match=r"was a DataFrame\. Give it with --table"):
        plan(run.out, tasks=80)
    table.to_csv(tmp_path / "t.csv", index=False, sep=";")
    from_file = plan(run.out, table=tmp_path / "t.csv", tasks=80).extrapolated
    assert from_file == pytest.approx(plan(run, tasks=80).extrapolated)
    for changed in (table[1:], table.assign(a=table["a"].mask(table.index == 5, 0.25))):
        with pytest.raises(InputError, match="not the one that was certified"):
            plan(run.out, table=changed, tasks=80)


def test_a_folder_finds_its_file_again_from_anywhere(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_csv("t.csv", index=False)
    found = certify("t.csv", out="run", **QUICK)
    monkeypatch.chdir("run")
    assert plan(".", tasks=80).certified["upper"] == found.upper
    (tmp_path / "t.csv").unlink()
    with pytest.raises(InputError, match=r"no longer at .*t\.csv"):
        plan(".", tasks=80)


def test_a_folder_of_the_release_still_gives_a_plan(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/run1", tmp_path / "run")
    answer = plan(folder, error=0.3)
    assert answer.certified["upper"] == pytest.approx(0.39691186018914426)
    assert answer.status == "reachable" and answer.extrapolated["tasks"] > 24
    (folder / "table.parquet").write_bytes(b"edited")
    with pytest.raises(InputError, match="not the one that was certified"):
        plan(folder, error=0.3)
