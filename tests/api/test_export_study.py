"""An exported study gives the same numbers in the pipeline as `certify` gives by itself."""

import json

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from task_tables import related_tasks
from workspace import snakemake

from transferbounds import InputError, certify, load

COMMON = {"task": "site", "target": "y", "labels": 6, "progress": False, "export_study": True}


def with_predictions():
    table = related_tasks(30, 14, "number")
    return table.assign(mine=50 + 10 * table["a"], theirs=50.0, day=np.arange(len(table)))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (related_tasks(30, 14), {"loss": "auc", "learners": ["pooled", "gaussian_prior"]}),
        pytest.param(
            with_predictions(),
            {"predictions": "mine", "against": "theirs", "order": "day", "learners": "pooled"},
            marks=pytest.mark.slow,
        ),
    ],
    ids=["classes", "predictions"],
)
def test_both_ways_give_the_same_numbers(table, options, tmp_path):
    found = certify(table, out=tmp_path, **COMMON | options)
    snakemake(tmp_path, "--cores", "2")
    rows = load(tmp_path / "results/bounds.parquet")
    rows.index = [json.loads(details)["statement"] for details in rows["details"]]
    expected = {
        "mean": found.upper,
        "typical": found.typical,
        "most_tasks": found.most_tasks,
        "next_task": found.next_task["level"],
        **{f"gain_over_{name}": each["lower"] for name, each in found.gains.items()},
        **{f"wins_over_{name}": each["lower"] for name, each in found.wins.items()},
    }
    expected = {name: np.nan if value is None else value for name, value in expected.items()}
    assert rows["value"].astype(float).to_dict() == pytest.approx(expected, nan_ok=True)
    assert json.loads(rows["terms"]["mean"])["emp"] == pytest.approx(found.estimate)

    certify(table, out=tmp_path, **COMMON | options | {"export_study": False})
    assert not (tmp_path / "table.parquet").exists() and not any(tmp_path.glob("results/factory/*"))


def test_a_python_object_cannot_be_exported(tmp_path):
    with pytest.raises(InputError, match="cannot hold the Python object"):
        certify(with_predictions(), model=Ridge(), out=tmp_path / "run", **COMMON)
