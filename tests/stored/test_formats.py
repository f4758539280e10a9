"""Files as each release wrote them. Never rewrite them: a new format gets a new folder."""

import json
from pathlib import Path

import pandas as pd
import pytest

from transferbounds import load, predict
from transferbounds.core.artifacts.arrays import read_model
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.paths import FORMAT
from transferbounds.pipeline.planner.plan import make_plan


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    return Path(__file__).parent / f"format{request.param}"


def test_every_table_opens_whole(stored):
    contents = json.loads((stored / "contents.json").read_bytes())
    assert len(contents) == 7
    for name, expected in contents.items():
        table = load(stored / f"{name}.parquet")
        assert len(table) == expected["rows"], name
        assert set(expected["columns"]) <= set(table), name
        assert stored.name == f"format{table.attrs['format']}"


def test_tasks_and_weights_keep_their_shapes(stored):
    assert TaskFile(stored / "factory.parquet").replicate(1).x.shape == (3, 6, 4)
    assert read_model(stored / "source.parquet").arrays[1]["shared.0"].shape == (5, 3)


def test_the_model_predicts_as_it_did(stored):
    then = pd.read_csv(stored / "predictions.csv")
    given = then.iloc[:, : then.columns.get_loc("prediction")]
    now = predict(stored, given, coverage=0.8 if "prediction_set" in then else None)
    pd.testing.assert_frame_equal(now, then, check_dtype=False, atol=1e-4)


def test_the_config_still_plans(stored, tmp_path, monkeypatch):
    (tmp_path / "config").symlink_to(stored / "config")
    monkeypatch.chdir(tmp_path)
    assert make_plan({}).figures.keys() == {"tiny"}


def test_the_study_in_a_released_run_of_certify_still_plans(tmp_path, monkeypatch):
    for name in ("config", "table.parquet"):
        (tmp_path / name).symlink_to(Path(__file__).parent / "run1" / name)
    monkeypatch.chdir(tmp_path)
    assert make_plan({}).figures.keys() == {"certify"}
