from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_labels, as_text, level_places, parse_numbers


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


@pytest.mark.parametrize(
    ("text", "value"),
    [("+5", 5), ("5.", 5), (".5", 0.5), ("1E3", 1000), ("5-", -5), ("１２", 12), ("1'000", 1000)],
)
def test_spellings_of_a_number(text, value):
    found = parse_numbers(pd.DataFrame({"a": [text, " 2", "none"]}))["a"]
    np.testing.assert_array_equal(found, [value, 2, np.nan])


@pytest.mark.parametrize("stored", [2.375, Decimal("2.375"), np.float32(2.375)])
@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_stored_number_is_never_doubtful(stored, dtype):
    frame = pd.DataFrame({"a": pd.Series([stored, 3, "NA"], dtype=dtype), "b": ["0,5", "1", "2"]})
    np.testing.assert_array_equal(parse_numbers(frame, wary=True)["a"], [2.375, 3, np.nan])


def test_a_stored_number_settles_no_text():
    with pytest.raises(InputError, match="thousands comma or a decimal comma"):
        parse_numbers(pd.DataFrame({"a": ["1,200", "3"], "b": [0.5, "NA"]}))


def test_lists_of_choices_are_not_decimals():
    def parse(*cells):
        return parse_numbers(pd.DataFrame({"a": cells, "b": "0.5"})).get("a")

    assert parse("1", "2", "3", "1,2", "2,3") is None
    assert parse("1", "2", "5", "1,5", "2,5").tolist() == [1, 2, 5, 1.5, 2.5]
    assert parse("1", "2", "1,1", "1,2").tolist() == [1, 2, 1.1, 1.2]


def test_a_whole_number_is_one_category_with_or_without_its_point():
    cells = pd.Series(["2", "2.0", "02", "2.10", "NA"])
    assert as_labels(cells).tolist() == ["2", "2", "02", "2.10", ""]
    assert level_places(["", "2", "2.1"], cells).tolist() == [1, 1, -1, -1, 0]
    # As models of format 1 may hold them.
    assert level_places(["1.0", "2.0"], cells).tolist() == [1, 1, -1, -1, -1]
    assert level_places(["2", "2.0"], cells).tolist() == [0, 1, -1, -1, -1]
