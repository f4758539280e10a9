"""How a claim's checks and declarations make its row."""

import pandas as pd
import pytest
from stages import judge

from transferbounds import InputError
from transferbounds.pipeline.figures.checks.comparisons import correlation
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.specs.checks import Correlation
from transferbounds.pipeline.figures.tally import PREPRINT, find_faults, tally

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
        (FAILS | {"severity": "degenerate"}, ("refuted", "ours", "degenerate")),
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


def test_only_a_refuted_claim_has_a_fault(tmp_path):
    declared = {"fault": "A sign is wrong.", "matters": True}
    refuted, supported = row(tmp_path, **FAILS, **declared), row(tmp_path, **HOLDS, **declared)
    assert (refuted["fault"], refuted["matters"]) == ("A sign is wrong.", True)
    assert (supported["fault"], supported["matters"]) == ("", False)


def claims(*rows):
    return [
        dict(zip(("claim", "origin", "verdict", "fault", "matters"), row, strict=True))
        for row in rows
    ]


def test_the_counts_are_of_faults_and_keep_the_papers_apart():
    rows = claims(
        ("a", "paper", "supported", "", False),
        ("b", "paper", "refuted", "", False),
        ("c", "paper", "refuted", "A constant.", False),
        ("d", "paper", "refuted", "A constant.", True),
        ("e", "ours", "refuted", "", False),
    )
    assert tally(rows) == {
        "paper": "Of 4 statements of the papers, the checks support 1 and leave 0 inconclusive. "
        "The rest come down to 2 faults, of which 1 matters.",
        "ours": "Of 1 statement of our own, the checks support 0, refute 1 and leave 0 "
        "inconclusive.",
    }
    listed = [[claim["claim"] for claim in fault.claims] for fault in find_faults(rows)]
    assert listed == [["d", "c"], ["b"]]


def test_a_count_on_galanti_says_that_the_text_is_the_preprint():
    assert tally(claims(("galanti-x", "paper", "supported", "", False)))["paper"].endswith(PREPRINT)


def test_a_rank_correlations_interval_stays_within_one():
    orders = [(3, 2, 1), (3, 2, 1), (3, 1, 2)]
    rows = [
        {"replicate": r, "labels": n, "value": y, "quantity": "risk", "role": "truth"}
        for r, order in enumerate(orders)
        for n, y in enumerate(order)
    ]
    data = StudyData(pd.DataFrame(rows), pd.DataFrame(), [], [], [])
    verdict = correlation(Correlation(x="labels", between=(-1, 0)), data)
    assert verdict == ("supported", "the rank correlation is -0.833 [-1, -0.116]")
