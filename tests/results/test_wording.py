import pytest

from transferbounds.results.tables.charts import label_ticks
from transferbounds.results.wording import DOWN, UP, TaskWord, amount


def test_no_two_ticks_of_the_curve_collide():
    assert label_ticks([1, 2, 5, 9, 10, 20], 9) == [1, 2, 5, 9, 20]


def test_bounds_are_rounded_away_from_their_promise():
    assert amount(0.28001, "error", UP) == "28.1%"
    assert amount(0.0199, "error", DOWN, gain=True) == "1.9 points"
    assert amount(0.2501, "auc", UP) == "0.749"
    assert amount(12341, "absolute", UP) == "12,400"
    assert amount(-0.012341, "absolute", DOWN) == "-0.0124"


@pytest.mark.parametrize(
    ("columns", "many"),
    [
        (["city"], "cities"),
        (["day"], "days"),
        (["class"], "classes"),
        (["HOSPNUM"], "HOSPNUMs"),
        (["site", "ward"], "site/wards"),
        (["3"], "tasks"),
        (["ID"], "tasks"),
        (["person"], "people"),
    ],
)
def test_tasks_are_called_by_their_columns_name(columns, many):
    assert TaskWord.of(columns).counted(2) == f"2 {many}"
