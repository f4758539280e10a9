"""The whole of `certify`, redrawn: a small form of the study `certify_coverage`."""

import pandas as pd
import pytest
from scipy.stats import binom

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.table import redraws
from transferbounds.pipeline.kinds.table.specs import CertifyRedraws
from transferbounds.theory import heldout
from transferbounds.theory.result import Bound


def redrawn(count, **settings):
    spec = CertifyRedraws(**{"delta": 0.3, "truth_tasks": 400, "rows": 14} | settings)
    return pd.DataFrame(redraws.run(Job(spec, replicates=count)))


def misses(count, **settings):
    rows = redrawn(count, **settings)
    assert rows["stopped"].sum() <= 1
    excess = (rows["truth"] - rows["value"]) * (1 - 2 * (rows["side"] == "lower"))
    grouped = rows.assign(missed=excess > 0).groupby("statement")
    return grouped.agg(missed=("missed", "sum"), drawn=("missed", "size"), delta=("delta", "max"))


@pytest.mark.parametrize(
    ("population", "tasks"),
    [("usual", 20), ("few_bad", 30), ("rare_noisy", 50), ("unequal_sizes", 50)],
)
def test_no_statement_misses_more_often_than_it_may(population, tasks):
    found = misses(10, population=population, table_tasks=tasks)
    assert ("mean" in found.index) == (population != "rare_noisy")
    assert {
        "clear_differences",
        "typical",
        "next_task",
        "wins_over_target_only",
        "row_sets",
    } <= set(found.index)
    assert (binom.sf(found["missed"] - 1, found["drawn"], found["delta"]) > 1e-3).all(), found


def test_a_bound_that_trusts_the_tasks_it_saw_is_caught(monkeypatch):
    def normal(losses, delta):
        return Bound(losses.mean() + 1.04 * losses.std() / len(losses) ** 0.5)

    monkeypatch.setitem(heldout.MEAN_BOUNDS, "gaffke", normal)
    mean = misses(40, population="few_bad", table_tasks=20, candidates=()).loc["mean"]
    assert binom.sf(mean["missed"] - 1, mean["drawn"], mean["delta"]) < 1e-3


@pytest.mark.parametrize("population", ["repeated_rows", "copied_tasks", "row_counter", "drift"])
def test_a_table_that_breaks_the_assumptions_gets_no_statement(population):
    rows = redrawn(
        2, population=population, table_tasks=300 if population == "drift" else 40, rows=30
    )
    assert rows["statement"].tolist() == ["all_together"] * 2 and rows["stopped"].all()
