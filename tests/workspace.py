"""Runs a folder of studies. Snakemake takes seconds to start: use it where it is the subject."""

import copy
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import yaml
from in_process import run_jobs

from transferbounds import load
from transferbounds.cli.workflow import snakemake_command
from transferbounds.pipeline.planner.plan import make_plan

REPOSITORY = Path(__file__).resolve().parents[1]

_TINY = {
    "question": "Does it run?",
    "factory": {"kind": "teacher", "inputs": 4, "tasks": 8, "samples": 20},
    "source": {
        "kind": "joint_erm",
        "network": {"hidden": [3]},
        "steps": 20,
        "learning_rate": 0.001,
    },
    "target": {
        "kinds": ["frozen", "scratch"],
        "labels": [5, 10],
        "queries": 10,
        "steps": 4,
        "tasks": {"validation": 4, "certificate": 20, "truth": 8},
    },
    "bounds": {"kinds": ["heldout_mean"], "delta": 0.05},
    "replicates": 2,
    "figure": {"kind": "curves", "x": "labels"},
    "claims": {"covered": {"kind": "covers", "bounds": {}}},
}


def tiny_study(**sections):
    """A study that takes no time. A dict updates its section, and anything else replaces it."""
    study = copy.deepcopy(_TINY)
    for name, value in sections.items():
        merge = isinstance(value, dict) and name in study and "kind" not in value
        study[name] = study[name] | value if merge else value
    return study


def write_study(folder, name, study):
    path = folder / "config/studies" / f"{name}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(study if isinstance(study, str) else yaml.safe_dump(study, sort_keys=False))
    return path


def copy_checkout(folder):
    """The workflow and its code, with no study, for tests that edit the code."""
    for name in ("src", "workflow", "profiles"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("Snakefile", "environment.yml"):
        shutil.copy(REPOSITORY / name, folder)


def snakemake(folder, *options, check=True, env=None, under=()):
    """Runs the folder's own Snakefile if it has one, and otherwise the packaged one.

    The result's `log` is Snakemake's full output, of which the terminal gets little. `under` is
    a command that runs it, such as `timeout 60`.
    """
    earlier = set(folder.glob(".snakemake/log/*"))
    command = snakemake_command(options)
    if (folder / "Snakefile").exists():
        command[command.index("--snakefile") + 1] = "Snakefile"
    done = subprocess.run(
        [*under, *command],
        cwd=folder,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    assert not check or done.returncode == 0, done.stdout[-4000:]
    logs = set(folder.glob(".snakemake/log/*")) - earlier
    done.log = "".join(path.read_text() for path in logs) or done.stdout
    return done


def jobs_run(done):
    """The `stage/kind` of each job that Snakemake started, sorted."""
    found = re.findall(r"^ +output: \S*results/(\w+/\w+)-", done.log, re.MULTILINE)
    return sorted(found)


_PRINT_PATHS = """
from transferbounds.pipeline.planner.plan import make_plan
print(*(job.path for job in make_plan({}).jobs.values()))
"""


def missing_results(folder):
    """The results that a run would make. A new interpreter reads the folder's own code for it."""
    code = (folder if (folder / "src").exists() else REPOSITORY) / "src"
    words = [sys.executable, "-P", "-c", _PRINT_PATHS]
    env = os.environ | {"PYTHONPATH": str(code)}
    paths = subprocess.check_output(words, cwd=folder, env=env, text=True).split()
    return {path for path in paths if not (folder / path).exists()}


def jobs_due(folder):
    """As `jobs_run`, for the next run."""
    return sorted(path.removeprefix("results/").split("-")[0] for path in missing_results(folder))


def run_here(folder):
    """As `jobs_run`, of a run in this process, which publishes nothing."""
    with chdir(folder):
        plan = make_plan({})
        jobs = run_jobs(plan.figures.values(), Path("results"), plan.settings)
    return sorted(f"{job.stage}/{job.key.split('-')[0]}" for job in jobs)


def tables(folder):
    """Every table of the results, by its name."""
    paths = sorted((folder / "results").rglob("*.parquet"))
    return {str(path.relative_to(folder)): load(path) for path in paths}


def assert_same_tables(first, second):
    assert first.keys() == second.keys()
    assert len(first) > 3
    for name in first:
        pd.testing.assert_frame_equal(first[name], second[name], check_exact=True, obj=name)
