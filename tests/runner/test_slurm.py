"""Against a real Slurm, which `.ci/slurm` starts. These never use a cluster that they find."""

import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from workspace import REPOSITORY, assert_same_tables, snakemake, tables, tiny_study, write_study

pytestmark = pytest.mark.skipif(
    "TRANSFERBOUNDS_TEST_SLURM" not in os.environ, reason="run under .ci/slurm"
)
# The test cluster has no accounting database, and its jobs are short.
ON_SLURM = (
    f"--workflow-profile={REPOSITORY / 'profiles/slurm'}",
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=8",
    "--seconds-between-status-checks=1",
    "--latency-wait=5",
)


def submitted(folder):
    """What the scheduler knows of the jobs from this folder, oldest first."""
    lines = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True)
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines.splitlines()]
    return sorted(
        (j for j in jobs if j.get("WorkDir") == str(folder)), key=lambda j: int(j["JobId"])
    )


def of_rule(jobs, rule):
    return [job for job in jobs if f"rule_{rule}" in job["StdOut"]]


def minutes(job):
    hours, minutes, _ = map(int, job["TimeLimit"].split(":"))
    return 60 * hours + minutes


def test_a_cancelled_job_resumes_and_the_tables_equal_a_local_run(tmp_path):
    local, cluster = tmp_path / "local", tmp_path / "cluster"
    for folder in (local, cluster):
        write_study(folder, "tiny", tiny_study(source={"steps": 5000}))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(snakemake, cluster, *ON_SLURM, "--config", "checkpoint_seconds=0.2")
        while not list(cluster.glob("results/source/*.checkpoint")):
            assert not running.done(), running.result().stdout
            time.sleep(0.05)
        (victim,) = of_rule(submitted(cluster), "source")
        subprocess.run(["scancel", victim["JobId"]], check=True)
        snakemake(local, "--cores", "1")
        running.result()
    assert_same_tables(tables(local), tables(cluster))

    jobs = submitted(cluster)
    first, second = of_rule(jobs, "source")
    assert (first["JobState"], second["JobState"]) == ("CANCELLED", "COMPLETED")
    assert minutes(second) > minutes(first)
    assert int(second["MinMemoryNode"].rstrip("M")) > int(first["MinMemoryNode"].rstrip("M"))
    (log,) = cluster.glob("results/logs/source/*.log")
    assert "resuming from a checkpoint" in log.read_text()
    assert not list(cluster.glob("results/source/*.checkpoint"))
    assert sum("short_factory" in job["StdOut"] for job in jobs) == 1
    assert not any("gpu" in str(job.values()) for job in jobs)


def test_only_training_asks_for_a_gpu_and_threads(tmp_path):
    write_study(tmp_path, "tiny", tiny_study())
    options = ("--until", "source", "--retries", "0", "--config", "device=cuda", "threads=2")
    # The cluster's GPU is a pretence, so the job may fail; the request is what counts.
    snakemake(tmp_path, *ON_SLURM, *options, check=False)
    factory, source = submitted(tmp_path)
    assert of_rule([source], "source")
    assert "gpu" in source["TresPerJob"] and "gpu" not in str(factory.values()).replace(
        tmp_path.name, ""
    )
    assert (factory["NumCPUs"], source["NumCPUs"]) == ("1", "2")
