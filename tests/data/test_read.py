import gzip
import re
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.cells import as_text, parse_numbers
from transferbounds.data.frames import write_copy
from transferbounds.data.names import find_column, row_labels
from transferbounds.data.read import read_table
from transferbounds.data.write import write_table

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
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "t.csv.gz", "not a whole .gz file"),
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


@pytest.mark.parametrize("last", ["c,3,fine", 'c,3,a pipe of 5"'])
def test_an_open_quote_does_not_swallow_rows(tmp_path, last):
    with pytest.raises(InputError, match="line 2: a quoted cell runs on"):
        read(tmp_path, f'site,dose,note\na,1,"urgent\nb,2,fine\n{last}\n')
    assert len(read(tmp_path, 'site,dose,note\na,1,"two\nlines, as typed"\nb,2,fine\n')) == 2


@pytest.mark.parametrize(
    "note", ["Seen twice,\n1, 2, 3 were fine", "Well,\nyes, no, maybe\nso,so,so"]
)
def test_a_cell_may_hold_lines_with_as_many_commas_as_a_row(tmp_path, note):
    frame = read(tmp_path, f'site,dose,note\na,1,"{note}"\nb,2,fine\n')
    assert frame["note"].tolist() == [note, "fine"]
    assert frame.index[-1] == 3 + note.count("\n")


def test_a_cell_too_many_is_a_row_s_name_only_where_r_wrote_it(tmp_path):
    for text in ('"site","dose"\n"1","a",5\n"2","a",6\n', "site\tdose\nx\ta\t5\ny\ta\t6\n"):
        frame = read(tmp_path, text)
        assert frame.drop(columns=row_labels(frame)).values.tolist() == [["a", "5"], ["a", "6"]]
    for text in ("site,dose\na,1,5\nb,2,5\n", "site\tdose\na\t5\tx\na\t6\ty\n"):
        with pytest.raises(InputError, match="each row below it one more"):
            read(tmp_path, text)


def test_rows_of_further_headings_are_not_data(tmp_path):
    def below(*rows):
        lines = ["site,dose,ward", *rows, *(f"s{row % 3},{row},north" for row in range(30))]
        return read(tmp_path, "\n".join(lines))

    questions, ids = "Your site,How much?,Where?", ",".join(['"{""ImportId"":""Q""}"'] * 3)
    assert below(questions, ids).values.tolist() == below().values.tolist()
    with pytest.raises(InputError, match="lines 2 and 3: cells such as 'Your site'"):
        below(questions, "name,mg,")
    assert len(below("rare,NA,north")) == len(below("rare,5,south")) == 31


def test_only_columns_before_the_first_heading_label_the_rows(tmp_path):
    frame = read(tmp_path, ",,site,dose,,Unnamed: 0.1,\n0,x,a,1,Tea,0,\n")
    assert [name for name in frame if name not in row_labels(frame)] == [
        "site",
        "dose",
        "Unnamed: 4",
    ]


def test_a_header_is_found_by_the_parts_of_a_task(tmp_path):
    (tmp_path / "t.csv").write_text("Who,Where,What\nhospital,site,dose\n1,1,5\n")
    assert list(read_table(tmp_path / "t.csv", ["hospital,site"])) == ["hospital", "site", "dose"]


@pytest.mark.parametrize("strict", [False, True])
def test_a_workbook_s_numbers_are_never_doubtful(tmp_path, strict):
    cells = {"site": ["007", 7, 1.101], "dose": [2.375, 3, None], "age": [1.125, "NA", 4]}
    pd.DataFrame(cells).to_excel(written := BytesIO(), index=False)
    with ZipFile(written) as usual, ZipFile(tmp_path / "t.xlsx", "w") as archive:
        for name in usual.namelist():
            part = usual.read(name).decode()
            if strict:
                old = r"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
                part = re.sub(old, r"purl.oclc.org/ooxml/\1", part)
                part = part.replace("<workbook ", '<workbook conformance="strict" ')
            archive.writestr(name, part)
    frame = read_table(tmp_path / "t.xlsx", ["site"])
    write_copy(frame, tmp_path / "copy.parquet")
    for table in (frame, read_table(tmp_path / "copy.parquet")):
        assert as_text(table["site"]).tolist() == ["007", "7", "1.101"]
        numbers = parse_numbers(table, only=["dose", "age"], wary=True)
        np.testing.assert_array_equal([*numbers.values()], [[2.375, 3, np.nan], [1.125, np.nan, 4]])
    write_table(frame, tmp_path / "out.parquet", ".parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["age"].tolist() == ["1.125", "NA", "4"]


@pytest.mark.parametrize("name", ["t.jsonl", "t.NDJSON", "t.jsonl.gz"])
def test_json_lines_read_like_any_table(tmp_path, name):
    frame = read(tmp_path, CLEAN).assign(dose=DOSES)
    frame.to_json(tmp_path / name, orient="records", lines=True)
    assert_clean(read_table(tmp_path / name))


def test_json_lines_keep_long_ids_and_line_numbers(tmp_path):
    text = f'{{"site": {2**62 + 1}, "dose": 1.125}}\n\n{{"dose": 2, "tags": [1]}}\n'
    frame = read(tmp_path, text, "t.jsonl")
    assert as_text(frame["site"]).to_dict() == {1: str(2**62 + 1), 3: ""}
    assert parse_numbers(frame, only=["dose"])["dose"].tolist() == [1.125, 2]
    with pytest.raises(InputError, match="line 4 is not a JSON object"):
        read(tmp_path, text + "[1, 2]\n", "t.jsonl")


def test_a_long_cell_is_read_up_to_a_limit_that_names_itself(tmp_path, monkeypatch):
    text = f"site,dose,note\na,1,{'x' * 200_000}\n"
    assert len(read(tmp_path, text)["note"].iloc[0]) == 200_000
    monkeypatch.setattr(limits, "CELL_CHARACTERS", 1000)
    with pytest.raises(InputError, match=r"line 2: a cell has more than 1,000 .* Shorten it\.$"):
        read(tmp_path, text)
