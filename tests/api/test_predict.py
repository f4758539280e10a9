"""A model written out by hand, which also fixes what version 1 of model.parquet means."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from transferbounds import predict
from transferbounds.cli.main import main
from transferbounds.core.artifacts.arrays import write_arrays
from transferbounds.core.errors import InputError
from transferbounds.data.read import read_table
from transferbounds.results.model_file import VERSION
from transferbounds.results.tables.model import CertifiedModel


def save(folder, outcome, version=1):
    """Scores are 0.5 + (dose − 10)/2 + [red], and each task has an intercept of prior N(0, 1)."""
    arrays = {
        "mean": np.array([[0.5], [1], [0], [1]], np.float32),
        "loading": np.zeros((4, 0), np.float32),
        "scales": np.array([0, 0, 1], np.float32),
        "hidden": np.zeros((4, 0), np.float32),
        "bases": np.zeros((3, 0), np.float32),
    }
    encoding = {
        "numbers": [{"name": "dose", "centre": 10, "scale": 2, "fill": 12, "flagged": False}],
        "categories": [{"name": "colour", "levels": ["blue", "red"]}],
        "left_out": {},
    }
    meta = {
        "model_version": version,
        "encoding": encoding,
        "outcome": {"name": "y", **outcome},
        "task": "site",
        "certificate": {"labels": 2},
        "inputs": {},
    }
    write_arrays(folder / "model.parquet", [arrays], {"meta": meta})
    return folder


NUMBER = {"classes": [], "centre": 100, "scale": 10, "low": 0, "high": 150}
NEW = """site,dose,colour,y
007,10,blue,125
NA,12,red,
007,,pink,
1_000,98,red,
=1+1,10,blue,105
=1+1,10,blue,135
a/b,10,blue,
"""


def test_the_command_writes_every_row_in_order_and_says_what_is_not_covered(tmp_path, capsys):
    (tmp_path / "new.csv").write_text(NEW)
    words = ["predict", str(save(tmp_path, NUMBER)), str(tmp_path / "new.csv"), "--out"]
    assert main([*words, str(tmp_path / "out.csv")]) == 0
    found = read_table(tmp_path / "out.csv")
    assert found["site"].tolist() == ["007", "NA", "007", "1_000", "'=1+1", "'=1+1", "a/b"]
    # One label 2 above the shared score moves the intercept by 2/(1+1), and two by 3/(2+1).
    np.testing.assert_allclose(
        found["prediction"].astype(float), [115, 125, 125, 150, 115, 115, 105]
    )
    assert found["task_labels"].tolist() == list("1010220")
    notes = capsys.readouterr().err
    assert "3 tasks ('NA', '1_000', 'a/b') have no labels" in notes
    assert "1 task ('007') has fewer labels than the 2" in notes
    assert "Line 4, column 'colour': 'pink' is an unseen category" in notes

    (tmp_path / "new.csv").write_text(NEW + "b,10,red,\n")
    assert main([*words, str(tmp_path / "out.csv")]) == 0
    assert main([*words, str(tmp_path / "new.csv")]) == 2
    assert main([*words, str(tmp_path / "model.parquet")]) == 2
    assert (tmp_path / "new.csv").read_text() == NEW + "b,10,red,\n"


@pytest.mark.parametrize(
    ("classes", "given", "expected"),
    [
        (["0", "1"], [np.nan, np.nan], [0, 1]),
        (["0", "1"], [7, None], [0, 1]),
        (["false", "true"], [None, None], [False, True]),
        (["no", "yes"], ["maybe", None], ["no", "yes"]),
        (["007", "08"], [None, None], ["007", "08"]),
    ],
)
def test_a_dataframe_keeps_its_index_and_gets_labels_of_its_own_type(
    tmp_path, classes, given, expected
):
    frame = pd.DataFrame({"Site": 1, "DOSE": [4, 10], "colour": "red", "y": given}, index=[9, 9])
    with pytest.warns(UserWarning, match="no labels|never saw"):
        found = predict(save(tmp_path, {"classes": classes}), frame)
    pd.testing.assert_frame_equal(found[list(frame)], frame)
    assert list(map(repr, found["prediction"])) == list(map(repr, expected))
    np.testing.assert_allclose(found[f"probability_{classes[1]}"], expit([-1.5, 1.5]))


def test_refusals(tmp_path):
    frame = pd.DataFrame({"site": [1], "dose": 1, "colour": "red"})
    with pytest.raises(InputError, match="Give the folder that `certify` or `fewshot` wrote"):
        predict(tmp_path, frame)
    with pytest.raises(InputError, match="Did you mean 'doses'"):
        predict(save(tmp_path, NUMBER), frame.rename(columns={"dose": "doses"}))
    with pytest.raises(InputError, match="already has a column 'prediction'"):
        predict(tmp_path, frame.assign(prediction=0))
    with pytest.raises(InputError, match="stored without what a coverage needs"):
        predict(tmp_path, frame, coverage=0.9)
    with pytest.raises(InputError, match=r"coverage must be a number above 0 and below 1"):
        predict(tmp_path, frame, coverage=90)
    with pytest.raises(InputError, match="newer transferbounds"):
        predict(save(tmp_path, NUMBER, version=VERSION + 1), frame)


def test_the_pooled_model_stands_in_only_where_a_task_has_no_labels(tmp_path):
    saved = CertifiedModel.load(save(tmp_path, NUMBER) / "model.parquet")
    model, facts = (
        saved.fit.model,
        replace(saved.facts, certificate={"labels": 2, "learner": "target_only"}),
    )
    blank = replace(saved.fit, model=replace(model, mean=0 * model.mean))
    pooled = replace(model, scales=0 * model.scales)
    CertifiedModel(facts, blank, pooled).save(tmp_path / "model.parquet")
    frame = pd.DataFrame({"site": ["a", "b"], "dose": 12, "colour": "red", "y": [200, None]})
    with pytest.warns(UserWarning) as caught:
        assert predict(tmp_path, frame)["prediction"].tolist() == pytest.approx([150, 125])
    notes = " ".join(str(each.message) for each in caught)
    assert "The pooled model alone" in notes and "0 to 150: 1 label" in notes


def test_formats_with_types_get_numbers_as_numbers(tmp_path):
    (tmp_path / "new.csv").write_text(NEW)
    words = ["predict", str(save(tmp_path, NUMBER)), str(tmp_path / "new.csv"), "--out"]
    assert main([*words, str(tmp_path / "out.parquet")]) == 0
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert found.loc[0, ["site", "dose", "y"]].tolist() == ["007", 10, 125]


def test_the_library_writes_a_file_with_the_tasks_of_an_index(tmp_path):
    frame = pd.DataFrame({"site": "a", "dose": 10, "colour": "blue", "y": [105, 135, None]})
    found = predict(save(tmp_path, NUMBER), frame.set_index("site"), out=tmp_path / "out.csv")
    assert found["prediction"].tolist() == pytest.approx([115] * 3)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), found.reset_index())


def test_an_old_model_reads_other_spellings_and_stops_at_a_gap_code(tmp_path):
    frame = pd.DataFrame({"site": "a", "dose": 10, "colour": "red", "y": [105, 135, None]})
    with pytest.warns(UserWarning, match="model's spelling was used"):
        found = predict(save(tmp_path, NUMBER), frame.assign(colour="RED"))
    assert found["prediction"].equals(predict(tmp_path, frame)["prediction"])
    with pytest.raises(InputError, match="Row 3, column 'dose': '-999' looks like a code"):
        predict(tmp_path, frame.assign(dose=[10, 10, -999]))
