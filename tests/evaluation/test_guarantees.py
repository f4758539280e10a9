from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import beta

from transferbounds.evaluation.guarantees import StatementPlan, guarantees, mean_guarantee
from transferbounds.evaluation.task_losses import TaskLosses

BASELINES = ["guess", "pooled", "target_only"]
PLAN = StatementPlan(0.05, "gaffke", 1.0, gains=BASELINES[1:], wins=BASELINES)


def losses(draws):
    draws = np.reshape(draws, (len(draws), -1)).astype(float)
    return TaskLosses.of(draws, np.ones(len(draws)))


def said(model, other, plan=PLAN):
    return guarantees(plan, losses(model), dict.fromkeys(BASELINES, losses(other)))


@pytest.mark.parametrize("tasks", [1, 4, 7, 12, 45, 48, 500])
def test_all_of_delta_is_spent_and_none_on_what_cannot_be_shown(tasks):
    found = said(np.zeros(tasks), np.ones(tasks))
    spent = {name: each.delta for name, each in found.items()}
    assert sum(spent.values()) == pytest.approx(0.05)
    assert (spent["typical"] > 0, spent["most_tasks"] > 0) == (tasks >= 8, tasks >= 47)
    for name, each in found.items():
        if each.kind == "wins":
            assert (each.limit >= 0.5) == (each.delta > 0)
        elif name in ("typical", "most_tasks"):
            assert each.limit == (0 if each.delta else None)


def test_wins_count_sets_of_labels_and_never_their_average():
    # The baseline is better on 7 sets of 10, and far worse on the others.
    found = said(np.full((50, 10), 0.2), np.tile([0.19] * 7 + [0.9] * 3, (50, 1)))
    assert found["gain_over_pooled"].estimate > 0.2
    assert found["wins_over_pooled"].estimate == pytest.approx(0.3)
    wins = said(np.arange(40) < 10, np.full(40, 0.5))["wins_over_guess"]
    assert wins.limit == pytest.approx(beta.ppf(wins.delta, 30, 11))


def test_a_model_that_differs_by_rounding_alone_never_wins():
    exact = np.random.default_rng(0).random(40)
    assert said(exact.astype(np.float32), exact)["wins_over_guess"].estimate == 0


def test_with_no_range_there_is_no_mean_and_its_delta_goes_to_the_others():
    plan = replace(PLAN, largest_loss=None, seen=["guess"])
    found = said(100.0 * np.arange(1, 20), np.full(19, 1e9), plan)
    assert (found["next_task"].limit, found["mean"].estimate) == (1800, 1000)
    assert 1000 < found["typical"].limit < 1800
    for name in ("mean", "gain_over_pooled", "wins_over_guess"):
        assert (found[name].limit, found[name].delta) == (None, 0) and found[name].reason
    assert sum(each.delta for each in found.values()) == pytest.approx(0.05)
    few = said([0.1, 0.3, 0.2], [1] * 3)["next_task"]
    assert (few.limit, few.terms["probability"]) == (0.3, 0.75)


def test_a_mean_is_in_the_losses_units_and_a_loss_beyond_the_largest_is_never_capped():
    found = mean_guarantee("mean", 20.0 * (np.arange(50) < 5), 20, "gaffke", 0.05)
    assert (found.estimate, found.limit) == pytest.approx((2, 20 * beta.ppf(0.95, 6, 45)))
    with pytest.raises(ValueError, match="one loss in"):
        mean_guarantee("mean", np.array([1.0, 21.0]), 20, "gaffke", 0.05)
