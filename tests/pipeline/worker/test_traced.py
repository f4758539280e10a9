"""The code that really runs in a job lies inside its key.

The smoke run checks what each job loads. Here are the modules that are loaded before any job, and
the kinds that no study runs, call by call.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import transferbounds
from transferbounds.pipeline.planner.code import CodeDigests
from transferbounds.pipeline.planner.jobs import ancestry
from transferbounds.pipeline.planner.plan import plan_study
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.snakemake.job_description import describe_job
from transferbounds.pipeline.worker.execute import execute

PACKAGE = str(Path(transferbounds.__file__).resolve().parent)


def test_what_a_worker_loads_before_its_job_is_in_every_key():
    code = "import sys, transferbounds.pipeline.worker.attempt; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    keyed = CodeDigests().of(["transferbounds.pipeline.worker.execute"]).modules
    outside = {name for name in loaded if name.startswith("transferbounds.")} - set(keyed)
    assert outside == {"transferbounds.pipeline.worker.attempt"}


def files_run(order):
    files = set()
    sys.settrace(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        execute(json.loads(json.dumps(order)), 1)
    finally:
        sys.settrace(None)
    return {file for file in files if file.startswith(PACKAGE)}


def test_every_call_in_a_table_s_jobs_is_in_their_keys(here):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 2))
    columns = {"site": np.arange(600) // 10, "a": x[:, 0], "b": x[:, 1], "y": x.sum(axis=1)}
    pd.DataFrame(columns).to_csv("table.csv", index=False)
    learners = ("guess", "pooled", "target_only", "gaussian_prior", "self_taught")
    study = {
        "question": "Does it run?",
        "factory": {"kind": "table", "path": "table.csv", "task": "site", "target": "y"}
        | {"whole": True, "min_rows": 4},
        "source": {"kind": "table_learner", "labels": 3},
        "target": {"kinds": ["table_head"], "labels": 3, "tasks": {"truth": 0}},
        "bounds": {"kinds": ["chosen_case"]},
        "cases": {name: {"source.learner": name} for name in learners},
        "replicates": 1,
        "figure": {"kind": "intervals", "series": {"bounds": {}}},
    }
    for job in ancestry([plan_study("table", study, RunSettings())])[:-1]:
        ran = files_run(describe_job(job, Path("results"), RunSettings()))
        assert any("/kinds/table/" in file for file in ran)
        assert ran <= {file.path for file in job.code.files}, job.key
