"""The package as installed from a wheel and from git, away from the checkout.

The new environment borrows the dependencies of this one, and nothing of the checkout.
"""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from workspace import REPOSITORY, tiny_study, write_study

from transferbounds import load

PIP = (sys.executable, "-m", "pip", "--quiet")
BUILD = ("wheel", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--wheel-dir")


def call(*words, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def build(origin, folder):
    call(*PIP, *BUILD, folder, origin)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(REPOSITORY, tmp_path_factory.mktemp("wheel"))


@pytest.mark.slow
def test_git_gives_the_same_wheel(tmp_path, wheel):
    """So what the next test shows of one holds for the other."""
    if not (REPOSITORY / ".git").exists() or call("git", "status", "--porcelain", cwd=REPOSITORY):
        pytest.skip("this is not a git checkout with everything committed")
    ours, cloned = (
        {entry.filename: entry.CRC for entry in ZipFile(path).infolist()}
        for path in (wheel, build(f"git+{REPOSITORY.as_uri()}", tmp_path))
    )
    assert cloned == ours


@pytest.mark.slow
def test_init_run_and_certify(tmp_path, wheel):
    home = tmp_path / "a path with spaces"
    venv.create(home / "env")
    python, command = home / "env/bin/python", home / "env/bin/transferbounds"
    site = call(python, "-c", "import site; print(site.getsitepackages()[0], end='')")
    call(*PIP, "--python", python, "install", "--no-deps", wheel)
    (home / site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    snakefile = call(python, "-c", "import transferbounds as t; print(t.SNAKEFILE)", cwd=home)
    assert snakefile.startswith(site)
    manual = call(command, "--help", cwd=home).rpartition("The manual is in ")[2].strip()
    assert manual.startswith(site) and (home / manual / "guides/extending.md").is_file()

    project = home / "my project"
    call(command, "init", project)
    assert (project / "config/studies/label_efficiency.yaml").exists()
    write_study(project, "tiny", tiny_study())
    call(command, "run", "--cores", "2", "--config", "studies=[tiny]", "threads=2", cwd=project)
    assert len(load(project / "results/bounds.parquet")) == 24
    (log,) = project.glob("results/logs/source/*.log")
    assert "with 2 thread(s)" in log.read_text()

    rng = np.random.default_rng(0)
    x, task = rng.standard_normal(1200), np.arange(1200) // 20
    pd.DataFrame({"site": task, "x": x, "y": x > task % 2}).to_csv(
        home / "my table.csv", index=False
    )
    options = ("--task", "site", "--target", "y", "--labels", "5", "--out", "my model", "--json")
    result = json.loads(call(command, "certify", "my table.csv", *options, cwd=home))
    assert result["estimate"] < result["upper"] < 1


def test_init_overwrites_nothing(tmp_path):
    write_study(tmp_path, "label_efficiency", "mine")
    words = [sys.executable, "-m", "transferbounds", "init", tmp_path]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 2 and "nothing was written" in done.stderr
    assert [path.read_text() for path in tmp_path.rglob("*.yaml")] == ["mine"]
