"""Skewed amounts and far tasks, from `certify` to `predict`."""

import json

import numpy as np
import pandas as pd
import pytest
from task_tables import related_tasks
from workspace import snakemake

from transferbounds import InputError, certify, load, predict

COMMON = {"task": "site", "target": "y", "labels": 5, "progress": False, "cores": 1}
QUICK = ["guess", "target_only", "pooled", "pooled_intercept"]


def sales(tasks=30):
    table = related_tasks(tasks, 14, "amount")
    return table.assign(a=np.exp(table["a"]), day=np.arange(len(table)))


def test_a_task_a_thousand_times_larger_than_all_others_follows_its_labels(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"site": np.arange(800) // 20, "x": rng.normal(size=800)})
    table["y"] = 10 + 2 * table["x"] + rng.normal(size=800)
    certify(table, out=tmp_path, learners=QUICK, **COMMON)
    new = table[:20].assign(y=1000 * table["y"][:20])
    with pytest.warns(UserWarning, match="no training task came near"):
        found = predict(tmp_path, new.assign(y=new["y"][:5]))["prediction"][5:]
    assert np.abs(found / new["y"][5:] - 1).mean() < 0.15


def test_rows_in_order_are_compared_with_the_last_label():
    table = sales()
    found = certify(table, order="day", loss="poisson", learners=QUICK, **COMMON)
    assert found.estimate < found.baselines["last_label"]
    assert "last_label" in found.wins and "last label" in str(found)
    with pytest.raises(InputError, match="last_label needs rows in order"):
        certify(table, learners="last_label", **COMMON)


def test_folds_score_the_certificate_tasks_with_more_training():
    found = certify(sales(), ignore="day", loss="relative", learners=QUICK, **COMMON)
    folds, tested = found.cross_validated, found.tasks["certificate"]
    assert (folds["tasks"], folds["trained_on"]) == (tested, round(30 - tested / 3))
    assert folds["estimate"] == pytest.approx(found.estimate, rel=0.15)


@pytest.mark.slow
def test_an_exported_study_learns_on_the_same_scales(tmp_path):
    options = {"order": "day", "loss": "tweedie", "learners": [*QUICK, "boosted_trees"]}
    found = certify(sales(), out=tmp_path, export_study=True, **options, **COMMON)
    snakemake(tmp_path, "--cores", "1")
    rows = load(tmp_path / "results/bounds.parquet")
    rows.index = [json.loads(details)["statement"] for details in rows["details"]]
    assert rows["value"]["typical"] == pytest.approx(found.typical)
    assert rows["value"]["wins_over_last_label"] == pytest.approx(found.wins["last_label"]["lower"])
