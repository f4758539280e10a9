"""Snakemake's ways to run jobs elsewhere: in groups, under conda, and on a storage provider."""

import json
import os
import re
import shlex
import shutil
import sys

import pytest
from plugins import write, write_formula, write_plugin
from workspace import jobs_run, snakemake, tiny_study, write_study

from transferbounds import load
from transferbounds.cli.main import main
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.snakemake.cluster import groups


def test_a_group_holds_only_jobs_that_the_same_studies_need(here):
    write_formula(here, first=[1, 2, 3, 4], second=[3, 4, 5, 6])
    members = {}
    for job, group in groups(make_plan({}).figures).items():
        if job.stage == "bounds":
            members.setdefault(group, set()).add(job.params["settings"]["of"])
    assert sorted(map(sorted, members.values())) == [[1, 2], [3, 4], [5, 6]]


def test_jobs_that_need_no_gpu_keep_their_partition_and_headlines_go_first(tmp_path):
    finding = {"title": "It holds.", "text": "So.", "verdicts": {"covered": "supported"}}
    untrained = {
        "question": "Does it run?",
        "factory": {"kind": "random_concepts", "family": "boolean", "tasks": 4, "samples": 4},
        "source": {"kind": "class_erm"},
        "figure": {"kind": "curves", "x": "labels"},
    }
    write_study(tmp_path, "untrained", untrained)
    write_study(tmp_path, "trained", tiny_study(finding=finding))
    defaults = ("--default-resources", "slurm_partition=short")
    config = ("--config", "device=cuda", "gpu_partition=cards")
    shown = snakemake(tmp_path, "--dry-run", "--until", "source", *defaults, *config).stdout
    jobs = dict(
        re.findall(r"output: results/source/(\w+)-(.*?resources: [^\n]*)", shown, re.DOTALL)
    )
    assert "slurm_partition=cards" in jobs["joint_erm"] and "gpu=1" in jobs["joint_erm"]
    assert "slurm_partition=short" in jobs["class_erm"] and "gpu=" not in jobs["class_erm"]
    assert "priority: 1" in jobs["joint_erm"] and "priority" not in jobs["class_erm"]
    # --until stops after that stage.
    assert {job.split("/")[0] for job in re.findall(r"output: results/(\S+)", shown)} == {
        "factory",
        "source",
    }


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_under_conda_jobs_run_the_environment_s_python(tmp_path):
    """With a stand-in for conda, whose environments hold a `python` that notes its path."""
    write_formula(tmp_path, good=[1])
    base, seen = tmp_path / "conda", tmp_path / "seen"
    info = json.dumps({"conda_prefix": str(base), "platform": "linux-64"})
    script(
        base / "bin/conda",
        f"""case $1 in
        info) echo {shlex.quote(info)};;
        --version) echo conda 25.1.0;;
        config) echo '{{"get": {{"channel_priority": "strict"}}}}';;
        env) while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2";;
        esac""",
    )
    script(base / "bin/activate", f'export PATH="{base}/environment:$PATH"')
    script(
        base / "environment/python",
        f"""echo "$PYTHONPATH ${{TRANSFERBOUNDS_WARM:-cold}}" > "{seen}"
        exec "{sys.executable}" "$@" """,
    )
    env = {"PATH": f"{base / 'bin'}:{os.environ['PATH']}"}
    snakemake(tmp_path, "--sdm", "conda", "--until", "bounds", env=env)
    path, start = seen.read_text().split()
    # Only this package comes from outside, even where other libraries are installed beside it.
    assert (os.listdir(path.split(":")[0]), start) == (["transferbounds"], "cold")  # noqa: PTH208
    assert len(list(tmp_path.glob("results/bounds/*.parquet"))) == 1


@pytest.mark.skipif(shutil.which("rsync") is None, reason="the storage plugin needs rsync")
def test_a_storage_provider_holds_the_results_and_the_figures_are_published_here(tmp_path):
    first, second, store = tmp_path / "first", tmp_path / "second", tmp_path / "store"
    options = ("--default-storage-provider", "fs", "--default-storage-prefix", str(store))
    write_formula(first, good=[1])
    assert jobs_run(snakemake(first, *options)) == ["bounds/root", "figure/good"]
    shutil.copytree(first, second, ignore=shutil.ignore_patterns("results", ".snakemake"))
    write_formula(second, good=[1, 4])
    assert jobs_run(snakemake(second, *options)) == ["bounds/root", "figure/good"]
    assert len(list(store.glob("results/bounds/*.parquet"))) == 2
    assert list(load(second / "results/bounds.parquet")["value"]) == [1, 2]
    assert (second / "results/figures/good.png").read_bytes().startswith(b"\x89PNG")


def test_gc_keeps_what_a_run_made_from_a_cached_download(here, monkeypatch):
    code = """
    import hashlib
    from pydantic import AfterValidator
    from typing import Annotated
    from transferbounds.core.downloads import DataSet, data_file

    def fetched(name):
        data_file(DataSet(name, "unused", hashlib.sha256(b"rows").hexdigest()))
        return name

    @extend("bounds")
    def cached(job, *, file: Annotated[str, AfterValidator(fetched)] = "rows.txt"):
        yield {"bound": "one", "quantity": "risk", "value": 1}
    """
    write(here, "cache/transferbounds/rows.txt", "rows")
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    write_plugin(here, code, bounds={"kinds": ["cached"]})
    write_study(here, "other", tiny_study())
    assert "mine" not in make_plan({}).figures
    snakemake(here, "--until", "bounds", "--config", "studies=mine")
    assert main(["gc", "--yes"]) == 0
    assert len(list(here.glob("results/bounds/*.parquet"))) == 1
