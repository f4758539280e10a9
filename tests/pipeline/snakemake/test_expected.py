"""The expected verdicts: the file, the pages made from it, and the check that ends a run."""

import re

import pytest
from workspace import REPOSITORY, snakemake, write_study

from tools.claims_pages import expected_claims, pages
from transferbounds import InputError, load
from transferbounds.pipeline.figures.tally import PREPRINT, find_faults, tally
from transferbounds.pipeline.planner.documents import read_yaml
from transferbounds.pipeline.snakemake.expected import (
    COLUMNS,
    check_verdicts,
    read_expected,
    study_digest,
)

CONFIG = REPOSITORY / "config"
EXPECTED = read_expected(CONFIG)
STUDY = {
    "question": "Does Equation 5 hold?",
    "bounds": {"kinds": ["log_inequality"]},
    "figure": {"kind": "curves", "x": "a", "series": {"bounds": {}}},
    "claims": {
        "holds": {"origin": "paper", "kind": "covers", "bounds": {}},
        "fails": {"kind": "covers", "bounds": {}, "negate": True},
    },
}
ROWS = [
    {"claim": "holds", "study": "s", "verdict": "supported", "origin": "paper", "severity": ""},
    {"claim": "fails", "study": "s", "verdict": "refuted", "origin": "ours", "severity": "false"},
]


def configured(folder, rows=ROWS):
    path = write_study(folder, "s", STUDY)
    lines = [COLUMNS, *([*row.values(), study_digest(path)] for row in rows)]
    (folder / "config/verdicts.csv").write_text("\n".join(map(",".join, lines)))
    return folder / "config"


def test_the_file_and_the_counts_are_current():
    for path, text in pages(REPOSITORY, {}).items():
        assert path.read_text("utf-8") == text, f"{path.name} is out of date. Run `make docs`."


@pytest.mark.parametrize(
    "page", ["README.md", "docs/background/errata.md", "docs/background/claims.md"]
)
def test_each_page_has_the_counts_of_the_file(page):
    counts = tally(expected_claims(CONFIG, {}))
    assert PREPRINT in counts["paper"]
    assert counts.keys() == {"paper", "ours"}
    assert counts["paper"] in " ".join((REPOSITORY / page).read_text("utf-8").split())


def test_every_refuted_statement_of_a_paper_names_its_fault():
    faults = find_faults(expected_claims(CONFIG, {}))
    assert all(claim["fault"] for fault in faults for claim in fault.claims)
    assert [[claim["claim"] for claim in fault.claims] for fault in faults if fault.matters] == [
        ["galanti-thm1", "galanti-eq9-11", "galanti-thm7"],
        ["galanti-thm5"],
        ["liu-eq11"],
        ["liu-rate"],
        ["liu-thm4"],
    ]


def test_every_shipped_claim_declares_its_origin_and_a_repair_is_ours():
    for row in EXPECTED:
        claim = read_yaml(CONFIG / f"studies/{row['study']}.yaml")["claims"][row["claim"]]
        assert "origin" in claim, row["claim"]
        papers = row["claim"].startswith(("galanti-", "liu-")) and "-repaired" not in row["claim"]
        assert papers or row["origin"] == "ours"


def test_every_refuted_statement_has_an_erratum_that_opens_with_its_severity():
    text = "".join(page.read_text("utf-8") for page in (REPOSITORY / "docs").rglob("errata*.md"))
    opening = r"\n## .*\n\n- \*\*Statement\*\* \(`([\w-]+)`\)(?:.*\n)+?- \*\*Severity:\*\* (\S+)"
    found = {claim: word for claim, word in re.findall(opening, text) if word.startswith("`")}
    refuted = [row for row in EXPECTED if (row["origin"], row["verdict"]) == ("paper", "refuted")]
    assert {claim: word.strip("`.,:") for claim, word in found.items()} == {
        row["claim"]: row["severity"] for row in refuted
    }
    assert text.count("- **Severity:**") == text.count("- **What survives:**")


def test_no_listed_claim_is_left_out(shared):
    listed = re.findall(r"^(?:\| |- `)(\w+-[\w-]+)", (shared / "claims.md").read_text(), re.M)
    assert "galanti-eq9-11" in listed
    assert set(listed) <= {row["claim"] for row in EXPECTED}


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ([ROWS[0] | {"verdict": "inconclusive"}, ROWS[1]], "holds in s is inconclusive"),
        ([ROWS[0], ROWS[1] | {"severity": "typo"}], r"refuted \(ours, typo\), not refuted"),
        (ROWS[:1], "fails in s is missing"),
    ],
)
def test_a_difference_fails_unless_the_study_was_edited(tmp_path, found, message):
    config = configured(tmp_path)
    assert check_verdicts(ROWS, config).startswith("All 2 verdicts are as")
    study = config / "studies/s.yaml"
    study.write_text(
        "# Neither a comment nor a scale is an edit.\nscales: {}\n" + study.read_text()
    )
    with pytest.raises(InputError, match=message):
        check_verdicts(found, config)
    write_study(tmp_path, "s", STUDY | {"seed": 1})
    assert "edited or added" in check_verdicts(found, config)


def test_a_missing_file_checks_nothing_and_a_broken_one_says_so(tmp_path):
    config = configured(tmp_path)
    (config / "verdicts.csv").write_text("claim,verdict\n")
    with pytest.raises(InputError, match="lacks the column 'study'"):
        check_verdicts(ROWS, config)
    (config / "verdicts.csv").unlink()
    assert check_verdicts(ROWS, config) == ""


@pytest.mark.slow
def test_a_run_ends_by_saying_whether_its_verdicts_are_the_expected_ones(tmp_path):
    def last_lines(result):
        return "\n".join(result.stdout.splitlines()[-8:])

    configured(tmp_path, [ROWS[0] | {"verdict": "inconclusive"}, ROWS[1]])
    failed = snakemake(tmp_path, check=False)
    assert failed.returncode
    assert "1 of 2 verdicts differ" in last_lines(failed)
    claims = load(tmp_path / "results/claims.parquet")
    assert claims[list(ROWS[0])].to_dict("records") == ROWS[::-1]
    page = (tmp_path / "results/index.html").read_text()
    assert all(sentence in page for sentence in tally(claims.to_dict("records")).values())
    configured(tmp_path)
    assert "All 2 verdicts are as" in last_lines(snakemake(tmp_path))
