import numpy as np
import pandas as pd
import pytest

from transferbounds.data.doubts import doubts
from transferbounds.data.names import row_labels


def doubted(**columns):
    cells = {"site": ["a", "b"], "y": ["no", "yes"]}
    cells = columns | cells | columns
    frame = pd.DataFrame({name: np.resize(values, 60) for name, values in cells.items()})
    features = [name for name in frame if name not in ("site", "y", *row_labels(frame))]
    return " ".join(doubts(frame, ["site"], "y", features))


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"y": [1.5, 20, -999]}, "'y' holds -999 in 20 of its cells"),
        ({"x": ["0", "50000", "-99.0"]}, "--missing=-99."),
        ({"x": ["1,5", "4", "98", "99"]}, "--missing 98,99."),
        ({"y": ["yes", "no", "Unknown"]}, "--missing Unknown."),
        ({"x": ["1", "2", "3", "1,2", "2,3"]}, "several choices in a cell, such as '1,2'"),
        ({"x": ["tea", "milk", "tea; milk", "milk; tea"]}, "several choices"),
        ({"x": ["red", "Red"]}, "such as 'red' and 'Red'"),
        ({"site": ["north", "North."]}, "final stop. They"),
        ({"site": ["1.23457E+18", "7"]}, "rounded"),
        ({"site": [2.0**60, 7]}, "rounded"),
        ({"x": [*range(20), *["<1"] * 10]}, "'x' mixes numbers"),
        ({"x": [1, 2], "Unnamed: 1": ["Tea", ""]}, "no heading: 'Unnamed: 1'"),
        ({"Unnamed: 0": [0, 1]}, "looks like data"),
        ({"Unnamed: 0": np.arange(60) / 7}, "looks like data"),
        ({"index": range(60)}, "number the rows"),
    ],
)
def test_a_doubt_names_its_cause(columns, words):
    assert words in doubted(**columns)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": range(60, 120)},
        {"x": [*range(20), "#DIV/0!", "−3", "(4)"]},
        {"x": [20, 65, 99]},
        {"x": range(-30, 30)},
        {"x": ["1", "1,5", "2", "2,5", "5"]},
        {"x": ["Paris, France", "Rome, Italy", "Paris"]},
        {"Unnamed: 0": range(14)},
        {"Unnamed: 0": [f"row {row}" for row in range(60)]},
        {"index": [0.5, 1.25]},
    ],
)
def test_an_ordinary_column_draws_none(columns):
    assert doubted(**columns) == ""
