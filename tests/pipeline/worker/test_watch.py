"""A job stores nothing that its key does not stand for."""

import os
import sys
from pathlib import Path

import pytest
from plugins import last_jobs, run, write, write_plugin

from transferbounds import InputError
from transferbounds.core.artifacts.arrays import read_model
from transferbounds.core.paths import RESULTS
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.snakemake.job_description import describe_job
from transferbounds.pipeline.worker.execute import execute
from transferbounds.pipeline.worker.watch import UNKEYED

READS = """
import helper

@extend("source")
def learn(job, *, data: list[Path]):
    {during}
    return [{{"value": helper.FACTOR * float(data[0].read_text())}}] * job.replicates
"""


def planned(folder, during="pass"):
    write(folder, "a.txt", "1")
    write(folder, "helper.py", "FACTOR = 2")
    write_plugin(folder, READS.format(during=during), source={"kind": "learn", "data": ["a.txt"]})
    return last_jobs()


def value(path):
    return read_model(path).arrays[0]["value"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.txt", lambda path: path.write_text("5")),
        ("a.txt", Path.unlink),
        ("helper.py", lambda path: path.write_text("FACTOR = 3")),
        ("mine.py", lambda path: path.write_text(path.read_text().replace(" * float", " + float"))),
    ],
)
def test_an_edit_after_planning_stores_nothing(here, name, change):
    jobs = planned(here)
    change(here / name)
    with pytest.raises(InputError, match=f"{name} changed while the run was under way"):
        run(jobs)
    assert not list(here.glob("results/source/*"))


@pytest.mark.parametrize(
    "during",
    [
        "data[0].write_text('5')",
        "data[0].write_text('not a number')",
        "data[0].write_text('5'); data[0].write_text('1'); import os; os.utime(data[0], (9, 9))",
    ],
)
def test_an_edit_during_the_job_stores_nothing(here, during):
    jobs = planned(here, f"job.checkpoint.save({{}}); {during}")
    with pytest.raises(InputError, match=r"a\.txt changed while"):
        run(jobs)
    assert not list(here.glob("results/source/*"))


def test_a_remark_added_meanwhile_does_no_harm(here):
    jobs = planned(here)
    write(here, "helper.py", "FACTOR = 2  # A remark.")
    assert value(run(jobs)) == 2


def test_an_edit_that_keeps_size_and_time_takes_effect(here, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    assert value(run(planned(here))) == 2
    then = (here / "helper.py").stat().st_mtime_ns
    os.utime(write(here, "helper.py", "FACTOR = 3"), ns=(then, then))
    assert value(run(last_jobs())) == 3


@pytest.mark.parametrize(
    ("during", "warns"), [("__import__('hid' + 'den')", True), ("import hidden", False)]
)
def test_an_import_that_no_key_covers_is_reported(here, during, warns):
    write(here, "hidden.py", "")
    (job,) = planned(here, during)
    run(list(job.inputs.values()))
    notice = execute(describe_job(job, RESULTS, RunSettings()), 1)
    assert notice.startswith(f"{UNKEYED}{here / 'hidden.py'}") if warns else not notice
