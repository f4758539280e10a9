import numpy as np
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.dates import date_columns, read_dates
from transferbounds.data.table_columns import row_times

DAYS = pd.Series(pd.to_datetime(["2024-05-03", "2023-12-25", "2024-01-13", "2024-02-01"]))


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y %H:%M", "%d/%m/%y"),
        *("%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p"),
    ],
)
def test_dates_that_can_be_read_in_one_way_only_are_read(form):
    frame = pd.DataFrame({"seen": DAYS.dt.strftime(form)})
    assert (row_times(frame, "seen") == read_dates(DAYS)).all()
    assert (date_columns(frame)["seen"] == read_dates(DAYS)).all()


def test_day_and_month_that_could_be_swapped_are_refused_only_if_the_order_changes():
    with pytest.raises(InputError, match="'02/01/2024' may have the day or the month first"):
        read_dates(pd.Series(["02/01/2024", "01/02/2024"]))
    assert (np.diff(read_dates(pd.Series(["01/01/2024", "01/02/2024", "01/03/2024"]))) > 0).all()


def test_a_cell_that_is_no_date_is_named():
    with pytest.raises(InputError, match="Row 1, column 'seen': 'soon' gives the row no place"):
        row_times(pd.DataFrame({"seen": ["3 May 2024", "soon"]}), "seen")


def test_only_dates_are_called_dates():
    frame = pd.DataFrame(
        {
            "stored": DAYS.dt.tz_localize("Europe/Paris"),
            "objects": DAYS.dt.date,
            "gaps": ["2024-01-01", "", "NA", "2024-02-01"],
            "year": ["2021", "2022", "2023", "2024"],
            "price": ["1.2021", "3.2022", "4.5", "7"],
            "name": ["May", "April", "site 3", "q_2024"],
            "range": ["1-5", "6-10", "11-15", "16-20"],
            "tags": [[1], [2], [3], [4]],
            "empty": "",
        }
    )
    found = date_columns(frame)
    assert list(found) == ["stored", "objects", "gaps"]
    assert np.isnan(found["gaps"]).tolist() == [False, True, True, False]
