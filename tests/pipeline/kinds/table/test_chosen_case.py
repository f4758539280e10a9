from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.table.chosen_case import run
from transferbounds.pipeline.kinds.table.specs import ChosenCase
from transferbounds.theory.heldout import mean_betting


def certify(losses, outcome=None, luck=0, **settings):
    """`losses` has each case's validation and certificate losses, (replicates, tasks) each."""
    cells = []
    for case, roles in losses.items():
        frames = [
            pd.DataFrame((values + luck * bool(ending)) ** power)
            .rename_axis(index="replicate", columns="task")
            .stack()
            .reset_index(name="value")
            .assign(role=role, quantity=quantity + ending, labels=10, count=1)
            for role, values in zip(("validation", "certificate"), roles, strict=True)
            for quantity, power in (("risk", 1), ("squared_risk", 2))
            for ending in ("", "_once")
        ]
        cells.append(
            SimpleNamespace(
                case=case,
                factory={},
                targets={"table_head": {"labels": [10]}},
                replicates=len(roles[0]),
                measurements=pd.concat(frames),
                factory_meta={
                    "outcome": outcome or {"name": "y", "classes": ["a", "b"]},
                    "width": 20,
                },
            )
        )
    job = Job(ChosenCase(**settings), replicates=cells[0].replicates, cells=tuple(cells))
    return pd.DataFrame(run(job))


def constant(**levels):
    return {case: [np.full((1, 50), level) for level in pair] for case, pair in levels.items()}


LEVELS = constant(guess=(0.5, 0.5), target_only=(0.3, 0.01), pooled=(0.2, 0.25))


def test_the_choice_ignores_the_certificate_tasks_and_delta_adds_up():
    rows = certify(LEVELS, delta=0.1)
    assert set(rows["learner"]) == {"pooled"}
    assert rows["delta"].sum() == pytest.approx(0.1)
    assert rows["value"][0] == mean_betting(losses=[0.25] * 50, delta=0.1 * 50 / 73).value


@pytest.mark.parametrize(("loss", "estimate"), [("absolute", 5), ("squared", 25)])
def test_a_numeric_loss_is_in_the_targets_units(loss, estimate):
    mean = certify(LEVELS, {"name": "y", "classes": [], "range": [10, 30]}, loss=loss).iloc[0]
    assert mean["terms"]["emp"] == pytest.approx(estimate)
    assert estimate < mean["value"] < mean["trivial"]


def test_all_bounds_hold_together_over_redraws():
    rng, delta, redraws = np.random.default_rng(0), 0.3, 100
    laws = {"guess": beta(0.5, 0.5), "target_only": beta(0.3, 0.7), "pooled": beta(0.28, 0.72)}
    losses = {
        case: [law.rvs((redraws, tasks), rng) for tasks in (5, 60)] for case, law in laws.items()
    }
    missed = set()
    for row in certify(losses, delta=delta).itertuples():
        law = laws[row.learner]
        if row.quantity == "gain":
            holds = row.value <= laws[row.baseline].mean() - law.mean()
        else:
            holds = row.value >= (law.mean() if row.quantity == "risk" else law.ppf(0.9))
        missed |= set() if holds else {row.replicate}
    assert 0 < len(missed) <= delta * redraws


def test_the_level_for_most_tasks_keeps_the_luck_of_one_set_of_labels():
    steady, lucky = certify(LEVELS), certify(LEVELS, luck=np.resize([-0.01, 0.01], 50))
    assert lucky["value"][0] == steady["value"][0]
    assert (steady["value"][1], lucky["value"][1]) == pytest.approx((0.25, 0.26))
