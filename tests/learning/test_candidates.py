from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from task_tables import prepared, related_tasks
from transferbounds.learning.ridge.candidates import CANDIDATES, Problem

from transferbounds.kinds.table.specs import TableLearner
from transferbounds.learning.prepare import TableColumns, prepare
from transferbounds.learning.ridge.pooling import PooledRows
from transferbounds.learning.scoring import score
from transferbounds.tables.read import read_table


def loss(data, name, labels=10, quantity="error"):
    """As `certify` measures it: tuned on the source, and fitted with the validation tasks too."""
    source, held = data.tasks["source"], data.tasks["certificate"]
    recipe = CANDIDATES[name](Problem(source, labels, np.random.default_rng(0)))
    model = recipe(source.plus(data.tasks["validation"]))
    episodes = held.episodes(labels, 4, np.random.default_rng(0))
    return score(model, held, episodes, data.outcome.limits)[quantity].mean()


def test_the_spec_lists_every_candidate():
    assert set(get_args(TableLearner.model_fields["learner"].annotation)) == set(CANDIDATES)


def test_pooled_equals_scikit_learn():
    tasks = prepared(related_tasks(kind="classes")).tasks["source"]
    expected = LogisticRegression(C=0.1, tol=1e-8).fit(tasks.pool[tasks.rows], tasks.y)
    np.testing.assert_allclose(PooledRows.of(tasks).fit(10.0)[1:].T, expected.coef_, atol=3e-3)


@pytest.mark.parametrize("kind", ["binary", "classes", "number"])
def test_a_learned_prior_beats_both_baselines_on_related_tasks(kind):
    data = prepared(related_tasks(60, kind=kind))
    baselines = [loss(data, name, 5) for name in ("target_only", "pooled")]
    assert loss(data, "gaussian_prior", 5) < 0.9 * min(baselines)


def test_only_the_network_finds_what_no_linear_model_can():
    frame = related_tasks(40)
    data = prepared(frame.assign(y=frame["a"] * frame["b"] > 0))
    assert loss(data, "shared_network") < 0.1 < 0.35 < loss(data, "pooled_intercept")


@pytest.mark.parametrize("y", [[0, 1], [0, 1, 2], [0.5, 1.5, 9.25]])
def test_every_candidate_survives_tiny_tasks_with_no_usable_feature(y):
    sizes = {"one row": 1, "b": 3, "c": 3, "d": 3}
    frame = pd.DataFrame({"site": np.repeat(list(sizes), list(sizes.values())), "constant": 1})
    data = prepared(frame.assign(y=np.resize(y, len(frame))), min_rows=3)
    width = 1 if data.outcome.classes else np.ptp(data.outcome.limits)
    assert all(0 <= loss(data, name, 2) <= width for name in CANDIDATES)


def test_school_is_within_a_hundredth_of_the_reference(shared):
    frame = read_table(shared / "data/school.csv")
    ratios = []
    for seed in range(3):
        data = prepare(frame, TableColumns("task", "score"), seed, 11)
        ratios.append(
            loss(data, "gaussian_prior", 10, "squared") / loss(data, "guess", 10, "squared")
        )
    assert np.mean(ratios) <= 0.651 + 0.01
