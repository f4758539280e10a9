import re
from pathlib import Path

import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.checks import CHECKS, Checks


def test_a_check_stops_unless_it_is_allowed_and_its_note_quotes_nothing():
    with pytest.raises(
        InputError, match=r"^A secret\. .* --allow drift goes on past this check\.$"
    ):
        Checks(["spellings"]).fail("drift", "A secret.")
    checks = Checks(["DRIFT", " Repeated-rows,drift"])
    checks.fail("drift", "A secret.")
    checks.fail("drift", "Another secret.")
    assert checks.allowed == ["repeated_rows", "drift"]
    assert len(checks.notes) == 1 and "drift" in checks.notes[0] and "secret" not in checks.notes[0]


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match=r"no check 'repeat_rows'\. Did you mean 'repeated_rows'"):
        Checks("repeat_rows")


def test_the_manual_lists_every_check():
    page = (Path(__file__).parents[3] / "docs/reference/tables.md").read_text()
    assert set(CHECKS) <= set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE))
