"""Files as the first release wrote them. Never rewrite them: a new format gets a new folder."""

import json
from pathlib import Path

import pandas as pd
import pytest

from transferbounds import load, predict
from transferbounds.core.artifacts.arrays import read_model
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.planner.plan import make_plan

STORED = Path(__file__).parent / "format1"
CONTENTS = json.loads((STORED / "contents.json").read_bytes())


@pytest.mark.parametrize("name", CONTENTS)
def test_every_table_opens_whole(name):
    table = load(STORED / f"{name}.parquet")
    assert len(table) == CONTENTS[name]["rows"]
    assert set(CONTENTS[name]["columns"]) <= set(table)
    assert table.attrs["format"] == 1


def test_tasks_and_weights_keep_their_shapes():
    assert TaskFile(STORED / "factory.parquet").replicate(1).x.shape == (3, 6, 4)
    assert read_model(STORED / "source.parquet").arrays[1]["shared.0"].shape == (5, 3)


def test_the_model_predicts_as_it_did():
    then = pd.read_csv(STORED / "predictions.csv")
    now = predict(STORED, then[["site", "a", "b", "colour", "y"]])
    pd.testing.assert_frame_equal(now, then, check_dtype=False, atol=1e-4)


def test_the_config_still_plans(tmp_path, monkeypatch):
    (tmp_path / "config").symlink_to(STORED / "config")
    monkeypatch.chdir(tmp_path)
    assert make_plan({}).figures.keys() == {"tiny"}
