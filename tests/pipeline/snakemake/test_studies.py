"""Every shipped study, at toy size."""

import json
import re
from contextlib import chdir

import pyarrow.parquet as pq
import pytest
from workspace import REPOSITORY, snakemake

from transferbounds import load
from transferbounds.core.artifacts.arrays import read_model
from transferbounds.core.columns import COLUMNS, MEASURED, MEASURED_DEFAULTS, POPULATION
from transferbounds.core.paths import log_path
from transferbounds.pipeline.planner.capabilities import CAPABILITIES
from transferbounds.pipeline.planner.describe import own_kinds
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.worker.watch import UNKEYED

STUDIES = {path.stem for path in (REPOSITORY / "config/studies").glob("*.yaml")}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    """It skips the studies that need a download, which have tests of their own."""
    with chdir(tmp_path_factory.mktemp("plan")):
        return make_plan({"scale": "smoke"})


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    snakemake(folder, "--quiet", "rules", "--config", "scale=smoke")
    return folder / "results"


@pytest.mark.slow
def test_every_study_has_its_figure_on_the_page(results, plan):
    page = (results / "index.html").read_text()
    for study in plan.selected:
        assert (results / f"figures/{study}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"figures/{study}.pdf").read_bytes().startswith(b"%PDF")
        assert len(load(results / f"figures/{study}.parquet"))
        assert f'src="figures/{study}.png"' in page
    assert page.count('class="finding"') == 5
    assert "http" not in page


@pytest.mark.slow
def test_no_label_of_any_figure_collides_or_is_cut_off(results, plan):
    found = {path.stem: load(path).attrs["meta"] for path in results.glob("figures/*.parquet")}
    assert found.keys() >= set(plan.selected)
    assert {study: meta["faults"] for study, meta in found.items() if meta["faults"]} == {}


@pytest.mark.slow
def test_every_claim_has_one_verdict(results):
    claims = load(results / "claims.parquet")
    assert claims["claim"].is_unique
    assert set(claims["verdict"]) <= {"supported", "refuted", "inconclusive"}
    assert (claims["evidence"] != "").all() and (claims["statement"] != "").all()


@pytest.mark.slow
def test_every_bound_has_a_status_that_fits_its_value(results):
    bounds = load(results / "bounds.parquet")
    assert ((bounds["status"] == "inapplicable") == (bounds["reason"] != "")).all()
    upper = bounds[(bounds["side"] == "upper") & (bounds["status"] != "inapplicable")]
    assert ((upper["value"] >= upper["trivial"]) <= (upper["status"] == "vacuous")).all()
    assert {"informative", "vacuous", "inapplicable"} == set(bounds["status"])
    assert bounds.loc[bounds["form"] == "certificate", "delta"].between(0, 1, "neither").all()
    assert all(isinstance(json.loads(text), dict) for text in bounds["params"].unique())


def test_the_workflow_lints_clean(tmp_path):
    assert "Congratulations" in snakemake(tmp_path, "--lint").stdout


@pytest.mark.parametrize("scale", ["default", "full"])
def test_the_other_scales_plan(scale, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = make_plan({"scale": scale})
    assert {*plan.figures, *plan.skipped} == STUDIES and len(plan.figures) > 50


def test_the_smoke_run_executes_every_kind_of_source_and_bounds(jobs):
    used = {(spec.stage, spec.kind) for job in jobs for spec in job.specs}
    # The kinds behind `certify` and `fewshot`, and those that tune encoders, have their own tests.
    expected = {
        (kind.stage, kind.kind)
        for kind in own_kinds()
        if kind.stage in ("source", "bounds") and "table" not in kind.__module__
        if not kind.__module__.endswith(
            ("specs.tuning", "episodes.specs.bounds", "specs.coded_updates")
        )
    }
    assert expected <= used


@pytest.fixture(scope="module")
def jobs(plan):
    return list(plan.jobs.values())


@pytest.mark.slow
def test_every_module_that_a_job_loaded_lies_inside_its_key(results, jobs):
    """Each job ran in a process of its own, which compared the two. See also test_traced.py."""
    logs = [log_path(job.stage, job.key, results).read_text() for job in jobs]
    assert all("CPU seconds" in log for log in logs)
    assert not [log for log in logs if UNKEYED in log]


@pytest.mark.slow
def test_every_kind_declares_its_further_columns(results, jobs):
    named = ("case", "params", POPULATION)
    standard = {"target": {*MEASURED, *MEASURED_DEFAULTS}, "bounds": {*COLUMNS, *named}}
    for job in jobs:
        if job.stage in standard:
            columns = set(pq.read_schema(results.parent / job.path).names)
            assert columns - standard[job.stage] <= set(job.specs[0].extra_columns), job.key


@pytest.mark.slow
def test_the_manual_explains_every_key_of_terms(results):
    page = (REPOSITORY / "docs/reference/results.md").read_text("utf-8")
    table = page.partition("### The keys of `terms`")[2].partition("\n## ")[0]
    explained = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE)))
    texts = load(results / "bounds.parquet")["terms"].unique()
    assert {key for text in texts for key in json.loads(text)} - set(explained) == set()


@pytest.mark.slow
def test_every_source_stores_what_its_capabilities_promise(results, jobs):
    for job in jobs:
        if job.stage == "source":
            model = read_model(results.parent / job.path)
            arrays = {name.partition(".")[0] for name in model.arrays[0]}
            for name in job.specs[0].provides():
                promised = {array.partition(".")[0] for array in CAPABILITIES[name].arrays}
                assert promised <= arrays, (job.key, name)
                assert CAPABILITIES[name].meta.keys() <= model.meta.keys(), (job.key, name)


@pytest.mark.slow
def test_the_measurements_have_every_study_that_has_a_target(results, jobs):
    figures = (job for job in jobs if job.stage == "figure")
    expected = {
        job.params["study"]
        for job in figures
        if any(each.stage == "target" for each in job.inputs.values())
    }
    assert set(load(results / "measurements.parquet")["study"]) == expected
