import re
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_text, parse_numbers
from transferbounds.data.read import read_table
from transferbounds.data.write import write_table

FRAME = pd.DataFrame({"site": list("aaabb"), "size": [1.5] * 3 + [2.375] * 2, "visit": range(5)})


def test_a_merged_cell_stands_in_each_of_its_rows(tmp_path):
    FRAME.to_excel(tmp_path / "plain.xlsx", index=False, startrow=1)
    FRAME.assign(x=1).set_index(list(FRAME)).to_excel(tmp_path / "merged.xlsx", startrow=1)
    book = openpyxl.load_workbook(tmp_path / "merged.xlsx")
    assert len(book.active.merged_cells.ranges) == 4
    book.active["A1"] = "A title across the table"
    book.active.merge_cells("A1:D1")
    book.save(tmp_path / "merged.xlsx")
    merged, plain = (read_table(tmp_path / name) for name in ("merged.xlsx", "plain.xlsx"))
    assert merged.drop(columns="x").equals(plain)


def with_formulas(path, cell):
    """A workbook whose column `dose` holds formulas, each with this ending in its XML."""
    FRAME.assign(dose="=1+1").to_excel(path / "script.xlsx", index=False, engine="openpyxl")
    with ZipFile(path / "script.xlsx") as script, ZipFile(path / "t.xlsx", "w") as edited:
        for name in script.namelist():
            part = script.read(name).decode()
            edited.writestr(name, re.sub(r"><f>1\+1</f><v ?(/>|></v>)", cell, part))
    return read_table(path / "t.xlsx")


@pytest.mark.parametrize("cell", ["><f>1+1</f><v/>", "><f>1+1</f>", "><f>1+1</f><v>0</v>"])
def test_a_formula_with_no_saved_value_is_refused_where_it_is_used(tmp_path, cell):
    frame = with_formulas(tmp_path, cell)
    assert list(parse_numbers(frame, only=["size", "visit"])) == ["size", "visit"]
    with pytest.raises(InputError, match="Line 2, column 'dose' holds a formula with no saved"):
        parse_numbers(frame)


@pytest.mark.parametrize(
    ("cell", "text"), [("><f>1+1</f><v>2</v>", "2"), (' t="str"><f>""</f><v></v>', "")]
)
def test_a_formula_s_saved_value_is_read(tmp_path, cell, text):
    assert as_text(with_formulas(tmp_path, cell)["dose"]).tolist() == [text] * 5


def test_an_escaped_carriage_return_is_decoded(tmp_path):
    pd.DataFrame({"site_x000D_\n": ["a_x000D_", "a"], "y": 1}).to_excel(
        tmp_path / "t.xlsx", index=False, engine="openpyxl"
    )
    assert as_text(read_table(tmp_path / "t.xlsx")["site"]).tolist() == ["a", "a"]


def test_a_text_too_long_for_a_cell_is_refused_and_not_cut(tmp_path):
    write_table(FRAME.assign(note="x" * 32_767), tmp_path / "t.xlsx", ".xlsx")
    assert len(read_table(tmp_path / "t.xlsx")["note"].iloc[0]) == 32_767
    with pytest.raises(InputError, match="'note' has a text of more than 32,767"):
        write_table(FRAME.assign(note="x" * 32_768), tmp_path / "t.xlsx", ".xlsx")
