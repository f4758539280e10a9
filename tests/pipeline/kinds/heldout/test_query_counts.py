"""The held-out bounds that count queries."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from stages import evaluate

from transferbounds.core.artifacts.files import write_table
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell
from transferbounds.pipeline.figures.checks.intervals import share_interval
from transferbounds.pipeline.kinds.heldout.specs import HeldoutQuantile, PooledQueries


def simulated(folder, redraws, queries=200, stated=200):
    """Tasks whose true errors follow Beta(2, 8), of mean 0.2."""
    rng = np.random.default_rng(0)
    replicate, task = np.indices((redraws, 40)).reshape(2, -1)
    value = rng.binomial(queries, rng.beta(2, 8, task.size)) / queries
    table = pd.DataFrame({"replicate": replicate, "task": task, "value": value}).assign(
        role="certificate", labels=5, quantity="risk", count=stated
    )
    write_table(folder / "risks.parquet", table, {"factory_meta": {}})
    return Cell({}, {}, {"any": {}}, redraws, {"target/any": folder / "risks.parquet"})


def test_the_quantile_covers_and_pooled_queries_do_not(tmp_path):
    cell = simulated(tmp_path, 300)
    level = evaluate(HeldoutQuantile(delta=0.2), cell)["value"]
    assert share_interval(int((level < beta.ppf(0.9, 2, 8)).sum()), 300).high < 0.2
    assert level.mean() < 0.55
    pooled = evaluate(PooledQueries(delta=0.2), cell)
    assert share_interval(int((pooled["value"] < 0.2).sum()), 300).low > 0.2
    assert set(pooled["variant"]) == {"invalid"}


def test_the_quantile_refuses_a_loss_that_is_not_a_count(tmp_path):
    with pytest.raises(InputError, match="0-1 loss"):
        evaluate(HeldoutQuantile(), simulated(tmp_path, 1, stated=7))
