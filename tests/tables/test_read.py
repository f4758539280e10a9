import gzip

import numpy as np
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.tables import limits
from transferbounds.tables.cells import as_labels, as_text, parse_numbers
from transferbounds.tables.names import find_column
from transferbounds.tables.read import read_table

CLEAN = "site,dose,group\n007,1.5,north\nNA,1234.25,Zürich\n1_000,-0.75,north\na/b,,south\n"
IDS = ["007", "NA", "1_000", "a/b"]
DOSES = [1.5, 1234.25, -0.75, np.nan]


def read(tmp_path, text, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(path, ["site", "dose"])


def assert_clean(frame):
    assert as_text(frame[find_column("site", frame)]).tolist() == IDS
    assert as_text(frame[find_column("group", frame)])[frame.index[1]] == "Zürich"
    dose = find_column("dose", frame)
    np.testing.assert_array_equal(parse_numbers(frame[[dose]])[dose], DOSES)
    assert frame.shape == (4, 3)


SEMICOLONS = CLEAN.replace(",", ";")
SPELLINGS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "title": "Doses, by site\nExported,today\n\n" + CLEAN,
    "two header rows": "Where,What,What\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\nNA", "\n\n  \nNA") + ",,\n,,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "header case": CLEAN.replace("site,dose", "Site,DOSE"),
    "decomposed": CLEAN.replace("ü", "u\u0308"),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1234", "1\xa0234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-0.75", "(0.75)"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_a_file_read_alike(tmp_path, name):
    assert_clean(read(tmp_path, SPELLINGS[name]))


def test_formats_read_alike(tmp_path):
    assert_clean(read(tmp_path, gzip.compress(CLEAN.replace(",", "\t").encode()), "t.TSV.GZ"))
    frame = read(tmp_path, CLEAN).assign(dose=DOSES)
    frame.to_parquet(tmp_path / "t.parquet", index=False)
    assert_clean(read_table(tmp_path / "t.parquet"))
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"notes": ["see the next sheet"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert_clean(read_table(tmp_path / "t.xlsx", ["site"]))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("site,dose\n", "t.csv", "no rows"),
        (CLEAN.encode("latin-1"), "t.csv", "not UTF-8"),
        (CLEAN + "x,1\n", "t.csv", "line 6: the header has 3 cells and this 2"),
        (CLEAN + CLEAN, "t.csv", "line 6 repeats the header"),
        (CLEAN + "Total,1235,\n", "t.csv", "line 6 looks like a row of totals"),
        ("site,dose,dose\na,1,2\n", "t.csv", "2 columns named 'dose'"),
        (CLEAN, "t.parquet", "not a whole .parquet file"),
        (CLEAN, "t.xlsx", "not a whole .xlsx file"),
        (gzip.compress(CLEAN.encode())[:-12], "t.csv.gz", "not a whole .gz file"),
    ],
)
def test_a_broken_file_names_its_fault(tmp_path, text, name, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, name)


@pytest.mark.parametrize("limit", ["ROWS", "COLUMNS", "CELLS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"more than 2 {limit.lower()}"):
        read(tmp_path, CLEAN)


def test_a_wrong_name_lists_near_matches_even_below_a_title(tmp_path):
    (tmp_path / "t.csv").write_text("Doses\n" + CLEAN, encoding="utf-8")
    with pytest.raises(InputError, match="Did you mean 'site'"):
        find_column("sight", read_table(tmp_path / "t.csv", ["sight"]))


def test_other_columns_settle_what_a_comma_means():
    def parse(**columns):
        return parse_numbers(pd.DataFrame(columns))["a"].tolist()

    assert parse(a=["1,200", "3"], b=["0.5", "1"]) == [1200, 3]
    assert parse(a=["1,200", "3"], b=["0,5", "1"]) == [1.2, 3]
    assert parse(a=["1.200", "3"], b=["0,5", "1"]) == [1200, 3]
    assert parse(a=["1.000", "3"], b=["0,5", "1"]) == [1000, 3]
    assert parse(a=["1.200", "3.5"]) == [1.2, 3.5]
    assert parse(a=["12%", "3 %"]) == [12, 3]
    assert parse(a=["TRUE", "false"]) == [1, 0]
    with pytest.raises(InputError, match="thousands comma or a decimal comma"):
        parse(a=["1,200", "3"])


def test_a_stray_word_is_refused_and_categories_are_not():
    assert parse_numbers(pd.DataFrame({"a": ["1", "2", "3+"]})) == {}
    with pytest.raises(InputError, match="Row 20, column 'a': 'ca 5' is not a number"):
        parse_numbers(pd.DataFrame({"a": [*map(str, range(20)), "ca 5"]}))
    with pytest.raises(InputError, match="infinite"):
        parse_numbers(pd.DataFrame({"a": ["1", "inf"]}))


def test_stored_values_read_as_typed():
    assert as_text(pd.Series([7.0, np.nan, 0.5])).tolist() == ["7", "", "0.5"]
    assert as_labels(pd.Series(["NA", "None", "yes"])).tolist() == ["", "None", "yes"]
    assert as_labels(pd.Series([True, False])).tolist() == ["true", "false"]


@pytest.mark.parametrize("last", ["c,3,fine", 'c,3,a pipe of 5"'])
def test_an_open_quote_does_not_swallow_rows(tmp_path, last):
    with pytest.raises(InputError, match="line 2: a quoted cell runs on"):
        read(tmp_path, f'site,dose,note\na,1,"urgent\nb,2,fine\n{last}\n')
    assert len(read(tmp_path, 'site,dose,note\na,1,"two\nlines, as typed"\nb,2,fine\n')) == 2


def test_a_point_that_may_separate_thousands_is_settled_or_refused():
    def prices(*cells, wary=False, **others):
        frame = pd.DataFrame({"price": cells, **others}, dtype="str")
        return parse_numbers(frame, wary=wary)["price"].tolist()

    assert prices("4.800", "900", rate=["0,5", "1"]) == [4800, 900]
    assert prices("4.800", "900", rate=["0.5", "1"]) == prices("4.8000", "900") == [4.8, 900]
    assert prices("4.800", "1.250") == [4.8, 1.25]
    for cells, wary in ((["4.800", "900"], False), (["4.800", "1.250"], True)):
        with pytest.raises(InputError, match=r"'4.800' may hold a thousands point"):
            prices(*cells, wary=wary)
