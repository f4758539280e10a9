import shlex

import numpy as np
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.data.cells import as_text, parse_numbers
from transferbounds.data.missing import blank_codes
from transferbounds.data.target import fit_target


@pytest.mark.parametrize(
    "cells",
    [
        ["-999", "5"],
        ["-999.00", "5"],
        ["−999,0", "5"],
        [-999, 5],
        [-999.0, "5"],
        ["UNK", 5],
        np.float32([-99.9, 5]),
        pd.Categorical([-999, 5]),
    ],
)
def test_a_code_is_a_gap_however_it_is_written_but_not_in_a_task_s_name(cells):
    frame = pd.DataFrame({"site": ["-999", "UNK"], "x": cells})
    blanked = blank_codes(frame, ["-999", "UNK", "-99.9"], ["site"])
    np.testing.assert_array_equal(parse_numbers(blanked, ["x"])["x"], [np.nan, 5])
    assert blanked["site"].equals(frame["site"])


def test_other_cells_stay_as_they_are():
    frame = pd.DataFrame({"id": [99, 2**62 + 1], "pay": ["99,000", "0.5"], "tags": [[99], []]})
    blanked = blank_codes(frame, ["99"], [])
    assert as_text(blanked["id"]).tolist() == ["", str(2**62 + 1)]
    assert blanked[["pay", "tags"]].equals(frame[["pay", "tags"]])


@pytest.mark.parametrize("word", ["UNK", "not asked", "missing"])
def test_the_advice_on_a_word_in_the_target_works(word):
    frame = pd.DataFrame({"y": [*map(str, range(30)), word]})
    with pytest.raises(InputError, match="--missing") as refusal:
        fit_target(frame, "y", "auto", None)
    code = shlex.split(str(refusal.value).split("--missing")[1])[0].removesuffix(".")
    assert fit_target(blank_codes(frame, [code], [])[:30], "y", "auto", None).centre == 14.5
    assert blank_codes(frame, [code], [])["y"].iloc[-1] == ""
    assert len(fit_target(frame, "y", "classes", None).classes) == 31
