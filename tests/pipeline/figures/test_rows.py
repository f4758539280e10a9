"""How a claim's checks and declarations make its row."""

import pandas as pd
import pytest
from stages import judge

from transferbounds import InputError
from transferbounds.pipeline.figures.checks.shapes import correlation
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.specs.checks import Correlation
from transferbounds.pipeline.figures.tally import tally

HOLDS = {"kind": "covers", "bounds": {}}
FAILS = HOLDS | {"negate": True}


def row(folder, **claim):
    study = {
        "question": "Does Equation 5 hold?",
        "bounds": {"kinds": ["log_inequality"], "a": 4, "b": 1},
        "figure": {"kind": "curves", "x": "a"},
        "claims": {"c": claim},
    }
    return judge(folder, study)[0]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (HOLDS, ("supported", "ours", "")),
        (FAILS, ("refuted", "ours", "false")),
        (FAILS | {"origin": "paper", "severity": False}, ("refuted", "paper", "false")),
        (FAILS | {"severity": "typo"}, ("refuted", "ours", "typo")),
        (HOLDS | {"severity": "typo"}, ("supported", "ours", "")),
        (HOLDS | {"doubt": "a flaw"}, ("inconclusive", "ours", "")),
        (FAILS | {"doubt": "a flaw"}, ("refuted", "ours", "false")),
        (FAILS | {"given": HOLDS}, ("refuted", "ours", "false")),
        (FAILS | {"given": FAILS}, ("inconclusive", "ours", "")),
        (HOLDS | {"also": FAILS}, ("supported", "ours", "")),
    ],
)
def test_verdict_origin_and_severity(tmp_path, claim, expected):
    found = row(tmp_path, **claim)
    assert (found["verdict"], found["origin"], found["severity"]) == expected


def test_a_conditional_refutation_names_its_reading(tmp_path):
    with pytest.raises(InputError, match="Name it in `note`"):
        row(tmp_path, **FAILS, severity="conditional")
    found = row(tmp_path, **FAILS, severity="conditional", note="Read so.")
    assert found["evidence"].startswith("Read so.\n")


def test_the_counts_keep_the_papers_apart():
    rows = [
        ("paper", "supported", ""),
        ("paper", "refuted", "typo"),
        ("paper", "refuted", "false"),
        ("ours", "inconclusive", ""),
    ]
    counts = tally(dict(zip(("origin", "verdict", "severity"), r, strict=True)) for r in rows)
    assert "Of 3 " in counts["paper"] and "Of 1 " in counts["ours"]
    assert "support 1, refute 2 (1 as stated, 1 as a typo) and leave 0" in counts["paper"]
    assert "support 0, refute 0 and leave 1" in counts["ours"]


def test_a_rank_correlations_interval_stays_within_one():
    orders = [(3, 2, 1), (3, 2, 1), (3, 1, 2)]
    rows = [
        {"replicate": r, "labels": n, "value": y, "quantity": "risk", "role": "truth"}
        for r, order in enumerate(orders)
        for n, y in enumerate(order)
    ]
    data = StudyData(pd.DataFrame(rows), pd.DataFrame(), [], [], [])
    verdict = correlation(Correlation(x="labels", between=(-1, 0)), data)
    assert verdict == ("supported", "rank correlation -0.833 [-1, -0.116]")
