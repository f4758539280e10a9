"""The commit in an artifact's record."""

import subprocess
from pathlib import Path

from in_process import run_jobs
from workspace import write_study

from transferbounds import load
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.snakemake.job_description import git_state

STUDY = {
    "question": "Does Equation 5 hold?",
    "bounds": {"kinds": ["log_inequality"], "a": 4, "b": 1},
    "figure": {"kind": "curves", "x": "a"},
}


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *words], text=True).strip()


def test_the_commit_is_recorded_and_not_keyed(here, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(here.parent))
    study = write_study(here, "s", STUDY)
    (job,) = make_plan({}).figures["s"].inputs.values()
    unknown = (None, None)
    assert git_state() == unknown
    git("init", "-q")
    assert git_state() == unknown
    git("add", "config")
    git("commit", "-qm", "A study")
    plan, commit = make_plan({}), git("rev-parse", "HEAD")
    run_jobs(plan.figures["s"].inputs.values(), Path("results"), plan.settings, record_commit=True)
    assert load(job.path).attrs["commit"] == commit and load(job.path).attrs["dirty"] is False
    assert git_state() == (commit, False)
    added = write_study(here, "never_added", STUDY)
    assert git_state().dirty
    added.unlink()
    study.write_text("# An edit.\n" + study.read_text())
    assert git_state().dirty
    monkeypatch.setenv("PATH", "")
    assert git_state() == unknown
