"""Every formula against values computed separately at 60 digits."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from transferbounds import bound

ROWS = json.loads(Path(__file__).with_name("reference_values.json").read_text(encoding="utf-8"))
INVERTED = {"kl_inverse", "monte_carlo_upper", "test_set_upper"}


def label(row):
    return f"{row['bound']}-{row['variant']}"


@pytest.mark.parametrize("row", ROWS, ids=label)
def test_value_and_terms_match(row):
    result = bound(row["bound"], row["variant"], **row["inputs"])
    assert result.value == pytest.approx(float(row["value"]), rel=1e-11, abs=0)
    for term, value in row["terms"].items():
        assert result.terms[term] == pytest.approx(float(value), rel=1e-11, abs=0)
    assert bool(result.unmet) == (row["terms"].get("k_ok") == "0.0")


@pytest.mark.parametrize(
    "row", [r for r in ROWS if r["bound"] in INVERTED or "heldout" in r["bound"]], ids=label
)
def test_roots_are_rounded_up(row):
    assert Decimal(str(bound(row["bound"], **row["inputs"]).value)) >= Decimal(row["value"])
