import numpy as np
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.checks import CHECKS, Checks, check_new_table, check_table
from transferbounds.data.missing import blank_codes
from transferbounds.data.read import check_frame
from transferbounds.data.table_columns import TableColumns


def table(**columns):
    rng = np.random.default_rng(0)
    cells = columns | {"site": ["a", "b", "c"], "y": ["no", "yes"], "z": rng.random(60)} | columns
    frame = pd.DataFrame({name: np.resize(values, 60) for name, values in cells.items()})
    return check_frame(frame.assign(y=rng.permutation(frame["y"].to_numpy())), "")


def checked(frame, allow=(), **columns):
    checks = Checks(allow)
    return check_table(frame, TableColumns(["site"], "y", **columns), checks), checks.notes


@pytest.mark.parametrize(
    ("columns", "check", "words"),
    [
        ({"y": [1.5, 20, -999]}, "gap_codes", "in 20 cells.*--missing=-999"),
        ({"y": [0, 1, 0, 1, 9999]}, "gap_codes", "--missing 9999"),
        ({"y": [0, 1, 2, -1]}, "gap_codes", "--missing=-1"),
        ({"y": ["yes", "no", "Unknown"]}, "gap_codes", "--missing Unknown"),
        ({"x": ["0", "50000", "-99.0"]}, "gap_codes", "Row 3, column 'x'.*--missing=-99"),
        ({"x": ["1,5", "4", "98", "99"]}, "gap_codes", "--missing 98,99"),
        ({"x": np.float32([1, 2, -99.9])}, "gap_codes", "--missing=-99.9"),
        ({"x": [-300, 2000, 40, -999]}, "gap_codes", "--missing=-999"),
        ({"x": ["1", "2", "3", "1,2", "2,3"]}, "several_values", "Row 4.*--categorical"),
        ({"y": ["tea", "milk", "tea; milk"]}, "several_values", "lists several labels"),
        ({"x": ["AA", "Aa", "aa"]}, "spellings", "only in capitals"),
        ({"site": ["x7Qb", "x7qB", "k2"]}, "spellings", "Row 2, column 'site'"),
        ({"site": ["1.23457E+18", "7"]}, "rounded_names", "Row 1"),
        ({"site": [2.0**60, 7]}, "rounded_names", "Row 1"),
        ({"x": [*range(20), *["<1"] * 10]}, "mixed_numbers", "Row 21, column 'x': '<1'"),
    ],
)
def test_a_doubtful_value_stops_with_its_line_fix_and_check(columns, check, words):
    frame = table(**columns)
    with pytest.raises(InputError, match=f"{words}.*--allow {check} "):
        checked(frame)
    kept, notes = checked(frame, allow=[check])
    assert kept.equals(frame)
    assert notes == [f"The check {check} failed and was allowed: {CHECKS[check]}."]


def test_the_fixes_that_the_messages_name_work():
    assert checked(blank_codes(table(x=[1, 2, -999]), ["-999"], []))[1] == []
    for cells in ([1, 2, 999], ["1", "2", "3", "1,2", "2,3"], [*range(20), *["<1"] * 10]):
        assert checked(table(x=cells), categorical=["x"])[1] == []


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"x": ["tea", "milk", "tea; milk", "milk; tea"]}, "several choices"),
        ({"x": ["tea", "tea", "TEA"]}, "changed 20 cells"),
        ({"x": [f"the tea came {day} days too late" for day in range(40)]}, "--text"),
        ({"x": [f"这个包裹晚了{day}天才送到而且已经坏了" for day in range(40)]}, "--text"),
        ({"x": [f"tea/{number}.JFIF" for number in range(40)]}, "--image"),
        ({"x": [1, 2], "Unnamed: 1": ["tea", ""]}, "no heading: 'Unnamed: 1'"),
        ({"Unnamed: 0": [0, 1]}, "looks like data"),
        ({"Unnamed: 0": np.arange(60) / 7}, "looks like data"),
        ({"index": range(60)}, "number the rows"),
    ],
)
def test_a_harmless_finding_leaves_a_note_that_quotes_no_cell(columns, words):
    (note,) = checked(table(**columns))[1]
    assert words in note and " tea" not in note.lower() and "'tea" not in note.lower()


@pytest.mark.parametrize(
    "columns",
    [
        {"x": range(60, 120)},
        {"x": [*range(20), "#DIV/0!", "−3", "(4)"]},
        {"x": [20, 65, 99]},
        {"x": range(-30, 30)},
        {"x": range(-9, 30)},
        {"y": [-1, 0, 1]},
        {"y": ["1", "2", "none"]},
        {"x": ["1", "1,5", "2", "2,5", "5"]},
        {"x": ["Paris, France", "Rome, Italy", "Paris"]},
        {"x": list("abcdefghijklABCDEFGHIJKL")},
        {"x": ["", ""]},
        {"site": ["7", "007", "1.1", "1.10", "1 23", "12 3"]},
        {"Unnamed: 0": range(14)},
        {"Unnamed: 0": [f"row {row}" for row in range(60)]},
        {"index": [0.5, 1.25]},
    ],
)
def test_an_ordinary_column_passes_unchanged(columns):
    frame = table(**columns)
    kept, notes = checked(frame)
    assert kept.equals(frame) and notes == []


@pytest.mark.parametrize("name", ["site", "x", "y"])
@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("Clinic 1", "CLINIC 1"),
        ("Clinic 1", "Clinic\xa01"),
        ("Clinic 1", "clinic  1"),
        ("Clinic 1", "Clinic1."),
        ("Straße", "STRASSE"),
        ("McKay", "MCKAY"),
        ("MIT Press", "MIT press"),
        ("7", "7.00"),
    ],
)
def test_spellings_of_one_name_read_as_the_clean_table(name, usual, other):
    clean, spelled = (
        table(**{name: [usual, "Zoo", "Zoo", usual, last]}) for last in (usual, other)
    )
    before = spelled.copy()
    merged = checked(spelled)[0]
    assert spelled.equals(before)
    # The target's own reader already takes 7.00 for 7.
    assert merged.equals(clean) or (name, usual) == ("y", "7")
    assert checked(merged)[1] == []
    assert checked(spelled, allow=["spellings"])[0].equals(spelled)


def test_the_order_of_classes_does_not_depend_on_which_spelling_is_the_most_common():
    for labels in (["no", "yes", "yes", "Yes"], ["no", "yes", "Yes", "Yes"]):
        assert sorted(set(checked(table(y=labels))[0]["y"])) == ["no", "yes"]


def test_a_new_table_takes_the_model_s_spelling_unless_it_knows_both():
    frame = pd.DataFrame({"site": ["A 1", "a1", "a1", "b"], "x": ["NORD", "yes", "YES", "West"]})
    checks, known = Checks(), {"x": ["Nord", "Yes", "yes"], "absent": ["a"]}
    read = check_new_table(frame, checks, ["site"], known)
    assert read.to_dict("list") == {"site": [*["a1"] * 3, "b"], "x": ["Nord", "yes", "YES", "West"]}
    assert len(checks.notes) == 2 and "nord" not in str(checks.notes).lower()
    assert check_new_table(frame, Checks("spellings"), ["site"], known).equals(frame)


def test_a_gap_code_in_a_new_table_is_judged_by_the_training_values():
    frame = check_frame(pd.DataFrame({"x": [-999, -999]}), "")
    with pytest.raises(InputError, match=r"Row 1, column 'x'.*--allow gap_codes"):
        check_new_table(frame, Checks(), numbers={"x": (170, 10)})
    assert check_new_table(frame, Checks(), numbers={"x": (-800, 300)}).equals(frame)
