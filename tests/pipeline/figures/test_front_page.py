"""Findings, the page that prints them, and a study's exports."""

import csv
import re
import shutil
import subprocess
from contextlib import chdir

import pandas as pd
import pytest
from workspace import run_here, snakemake, write_study

from transferbounds import InputError, load
from transferbounds.pipeline.figures import latex
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.findings import describe_panels, named_numbers
from transferbounds.pipeline.figures.scope import headlines, subject_order
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.snakemake.publish import publish

ODD = r"=1+1 <b>50% & $x_1^{a}$ \input{no} #~ [δ ≤ 10⁻⁶] `so`_"
HOLDS = {"kind": "covers", "bounds": {}}
STUDY = {
    "question": "Does Equation 5 hold?",
    "bounds": {"kinds": ["log_inequality"], "a": 4, "b": 1},
    "figure": {"kind": "curves", "x": "a", "series": {"bounds": {}, "label": ODD}},
    "claims": {"holds": HOLDS},
    "numbers": {"level": {"bounds": {}, "format": ".2f"}, "absent": {"bounds": {"a": 5}}},
}
FINDING = {"title": "It holds", "text": "From {level} on.", "verdicts": {"holds": "supported"}}
STUDIES = {
    "borne_out": {"finding": FINDING | {"rank": 2}, "paper": "Ours {own}", "subject": "<i>Logs"},
    "contradicted": {
        "question": ODD,
        "figure": STUDY["figure"] | {"caption": ODD},
        "claims": {"fails": HOLDS | {"negate": True}},
        "finding": {
            "rank": 1,
            "title": "Unsaid title",
            "text": "Unsaid text, {absent}.",
            "verdicts": {"fails": "supported"},
            "checks": {
                "kind": "threshold",
                "label": "Low",
                "bounds": {},
                "exact": True,
                "below": 0,
            },
        },
    },
}


def published(folder, scale="default", only=STUDIES, **scope):
    with chdir(folder):
        keys = {name: job.key for name, job in make_plan({}).figures.items() if name in only}
    publish(folder / "results", keys, scale, **scope)
    return (folder / "results/index.html").read_text("utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    for name, changes in STUDIES.items():
        write_study(folder, name, STUDY | changes)
    run_here(folder)
    return folder


def test_a_finding_is_printed_with_its_number_only_where_the_results_bear_it_out(folder):
    page = published(folder)
    # Equation 5's threshold is 4a·ln(2a) + 2b.
    assert "2. It holds" in page and "From 35.27 on." in page
    assert "Unsaid" not in page
    for objection in ("fails is refuted, not supported", "Low (refuted)", "absent is missing"):
        assert objection in page
    assert page.index("It holds") < page.index(">Studies</h2>") < page.index(">Claims</h2>")
    assert "<b>" not in page and "<i>Logs" not in page and "<script" not in page
    for link in re.findall(r'(?:href|src)="([^"]+)"', page):
        assert f'id="{link[1:]}"' in page or (folder / "results" / link).is_file()
    numbers = pd.read_csv(folder / "results/numbers.csv", dtype="str")
    assert numbers[["study", "name", "text"]].iloc[0].tolist() == ["borne_out", "level", "35.27"]


def test_a_run_at_toy_size_states_no_finding(folder):
    page = published(folder, "smoke")
    assert "It holds" not in page and "From 35" not in page and "gives no answer" in page
    assert "the checks support" not in page


def test_headlines_need_a_title_and_go_by_rank():
    studies = {f"s{rank}": {"finding": {"title": "So", "rank": -rank}} for rank in range(7)}
    studies |= {"plain": {"finding": {"title": "", "rank": -9}}, "silent": {"finding": None}}
    assert headlines(studies) == ["s6", "s5", "s4", "s3", "s2"]


def test_schematics_and_checks_of_assumptions_come_last():
    order = [
        "When does transfer help?",
        "Mine",
        "",
        "Checks of assumptions and formulas",
        "Schematics",
    ]
    assert sorted(set(order), key=subject_order) == order


def test_a_study_with_no_finding_is_described_in_whole_sentences():
    plotted = pd.DataFrame({"x": [10.0, 200.0], "mean": [0.25, 0.05]}).assign(
        letter="a", series="frozen features", quantity="error", along="labels, n"
    )
    assert describe_panels(plotted) == [
        "In panel (a), for “frozen features”, the mean error goes from 0.25 to 0.05 "
        "as “labels” goes from 10 to 200."
    ]


def test_a_partial_run_names_what_it_lacks_and_keeps_no_stale_export(folder):
    published(folder)
    scope = {"planned": [*STUDIES], "skipped": ["needs_a_model", "borne_out"]}
    page = published(folder, only=["borne_out"], **scope)
    assert "download: <code>needs_a_model</code>." in page and "<code>contradicted</code>" in page
    assert not [*(folder / "results").glob("*/contradicted.*")]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"finding": FINDING | {"text": "{levle}"}}, "have no 'levle'. Did you mean 'level'"),
        ({"finding": FINDING | {"verdicts": {"other": "refuted"}}}, "`claims` have no 'other'"),
        ({"finding": FINDING | {"verdicts": {}}}, "Give `verdicts` or `checks`"),
        ({"numbers": {"n": {"bounds": {}, "y": "valeu"}}}, "numbers.n: there is no column"),
        ({"numbers": {"n": {"bounds": {}, "format": "9999999d"}}}, "numbers.n.format"),
    ],
)
def test_a_faulty_finding_is_refused_before_any_job(here, changes, message):
    write_study(here, "s", STUDY | changes)
    with pytest.raises(InputError, match=message):
        make_plan({})


def test_the_csv_has_the_plotted_numbers_and_no_formula(folder):
    published(folder)
    with (folder / "results/tables/contradicted.csv").open(encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert row["series"] == f"'{ODD}"
    assert float(row["mean"]) == load(folder / "results/figures/contradicted.parquet")["mean"][0]
    assert (folder / "results/figures/contradicted.txt").read_text("utf-8") == f"{ODD}\n\n{ODD}\n"


@pytest.mark.parametrize(
    ("columns", "y", "text"),
    [
        ({}, "value", "9.4%"),
        ({"value": 0.1 + 0.2}, "value", "30.0%"),
        ({"side": "lower", "value": 0.0939}, "value", "9.3%"),
        ({"form": "heuristic"}, "value", "9.3%"),
        ({}, "truth", "9.3%"),
    ],
)
def test_a_quoted_certificate_is_rounded_away_from_its_promise(columns, y, text):
    row = {"replicate": 0, "form": "certificate", "side": "upper", "value": 0.0931, "truth": 0.0931}
    data = StudyData(pd.DataFrame(), pd.DataFrame([row | columns]), [], [], [])
    assert named_numbers({"n": {"bounds": {}, "y": y, "format": ".1%"}}, data)["n"]["text"] == text


def test_latex_has_text_as_text_and_numbers_as_numbers():
    assert latex.escape("[a] 5% \\x{δ}\n²--") == (
        r"{[}a{]} 5\% \textbackslash{}x\{\ensuremath{\delta}\} \textsuperscript{2}-{}-"
    )
    values = [0.12345, 12345.6, -2e-9, float("inf"), float("nan"), *range(36)]
    text = latex.tables("Why?", pd.DataFrame({"letter": "", "panel": "1", "y": values}))
    for cell in ["$0.123$", "$12{,}346$", r"$-2.00\times10^{-9}$", r"$\infty$", "--"]:
        assert f"& {cell} \\\\\n" in text
    assert text.count(r"\caption{Why? Continued.}") == 1


def test_the_latex_table_is_wide_with_deviations_and_even_digits():
    points = [("ours", 10, 0.2, 0.01), ("ours", 200, 0.03456, 0.0001), ("theirs", 200, 0.5, 0.25)]
    plotted = pd.DataFrame(points, columns=["series", "x", "mean", "deviation"]).astype(
        {"x": float}
    )
    plotted = plotted.assign(letter="", panel="1", along="labels", quantity="error", replicates=3)
    lines = latex.tables("Why?", plotted).splitlines()
    assert "standard deviation over 3 replicates" in lines[2]
    assert lines[5:9] == [
        r"labels & $10$ & $200$ \\",
        r"\hline",
        r"ours & $0.200 \pm 0.010$ & $0.035 \pm 0.000$ \\",
        r"theirs & -- & $0.500 \pm 0.250$ \\",
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_the_figure_and_the_table(folder):
    published(folder)
    greek = "".join(chr(code) for code in range(ord("Α"), ord("ω") + 1) if not 937 < code < 945)
    (folder / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{graphicx}\graphicspath{{results/figures/}}"
        r"\begin{document}\input{results/figures/contradicted}\input{results/tables/contradicted}"
        + latex.escape(greek + "".join(latex._MATH) + "R̂ θ̃ x̄ ℝ 𝔼 ℋ 𝟙")
        + r"\end{document}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.slow
def test_snakemake_s_report_holds_every_figure_with_its_caption(folder):
    snakemake(folder, "--report", "report.html")
    report = (folder / "report.html").read_text("utf-8")
    assert all(path.name in report for path in (folder / "results/figure").glob("*.png"))
    assert "Does Equation 5 hold?" in report
    assert "&lt;b&gt;50% &amp; $x_1^{a}$" in report and "`so`_</p>" in report
