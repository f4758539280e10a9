"""Against a real Slurm, which `.ci/slurm` starts. These never use a cluster that they find."""

import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from plugins import TARGET, write, write_formula, write_plugin
from tiny_models import intents, text_model
from workspace import (
    REPOSITORY,
    assert_same_tables,
    run_here,
    snakemake,
    tables,
    tiny_study,
    write_study,
)

from transferbounds.core.artifacts.embeddings import read_embedding

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("TRANSFERBOUNDS_TEST_SLURM" not in os.environ, reason="run under .ci/slurm"),
]
# The test cluster's jobs are short. It has no accounting database, which a run must notice.
ON_SLURM = (
    f"--workflow-profile={REPOSITORY / 'profiles/slurm'}",
    "--slurm-init-seconds-before-status-checks=8",
    "--seconds-between-status-checks=1",
    "--latency-wait=5",
)


@pytest.fixture(scope="module", autouse=True)
def partitions():
    """Gives the test cluster a partition for GPUs, and one whose jobs preempt all others."""
    with Path(os.environ["SLURM_CONF"]).open("a") as config:
        print("PreemptType=preempt/partition_prio", "PreemptMode=CANCEL", sep="\n", file=config)
        print("PartitionName=cards Nodes=ALL State=UP", file=config)
        print("PartitionName=urgent Nodes=ALL State=UP PriorityTier=2", file=config)
    subprocess.run(["scontrol", "reconfigure"], check=True)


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


_PRETEND_GPU = """
import os
from transferbounds.core import device

# The cluster's GPU is a pretence, so this stands in for torch's look at it.
device.gpu_problem = lambda: "" if os.environ.get("CUDA_VISIBLE_DEVICES") else "none was given"

@extend("source", gives=["direction"], trains=True)
def looks(job):
    import torch

    print("saw", job.device, torch.get_num_threads(), os.environ["TORCH_DISABLE_NATIVE_JIT"])
    return [{"direction": np.ones(3)}] * job.replicates

@extend("target", needs=["direction"], gives=["risk"])
def unused(job): ...
"""


@pytest.mark.skipif(os.cpu_count() < 2, reason="the node needs two cores")
def test_only_training_gets_a_gpu_and_more_threads_than_the_login_node_has(tmp_path):
    sections = {"source": {"kind": "looks"}, "target": TARGET | {"kinds": ["unused"]}}
    write_plugin(tmp_path, _PRETEND_GPU, **sections)
    options = ("--until", "source", "--retries", "0", "--config", "device=cuda", "threads=2")
    one_core = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
    snakemake(tmp_path, *ON_SLURM, *options, "gpu_partition=cards", under=one_core)
    factory, source = submitted(tmp_path)
    assert of_rule([source], "source")
    assert "gpu" in source["TresPerJob"] and "TresPerJob" not in factory
    assert (factory["Partition"], source["Partition"]) == ("tests", "cards")
    assert (factory["NumCPUs"], source["NumCPUs"]) == ("1", "2")
    (log,) = tmp_path.glob("results/logs/source/*.log")
    assert "saw cuda 2 1" in log.read_text()


_WAITS_ONCE = """
import time

@extend("source")
def waits_once(job):
    if not Path("started").exists():
        Path("started").touch()
        time.sleep(600)
    return [{}] * job.replicates
"""


def test_a_preempted_job_is_tried_again(tmp_path):
    write_plugin(tmp_path, _WAITS_ONCE, source={"kind": "waits_once"})
    with ThreadPoolExecutor() as pool:
        limit = ("timeout", "-sKILL", "500")
        running = pool.submit(snakemake, tmp_path, *ON_SLURM, "--until", "source", under=limit)
        while not (tmp_path / "started").exists():
            assert not running.done(), running.result().stdout
            time.sleep(0.2)
        urgent = ["--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true"]
        subprocess.run(["sbatch", *urgent], check=True)
        assert "Slurm preempted job" in running.result().stdout
    assert [job["JobState"] for job in submitted(tmp_path)][1:] == ["PREEMPTED", "COMPLETED"]


def test_a_node_embeds_texts_as_this_process_does(tmp_path):
    intents().to_csv(tmp_path / "t.csv", index=False)
    examples = {"path": str(tmp_path / "t.csv"), "label": "intent", "text": "request"}
    study = {
        "question": "Does it run?",
        "factory": {"kind": "n_way", "examples": examples, "encoder": text_model(tmp_path / "m")},
        "target": {"kinds": ["frozen_mean"], "tasks": {"certificate": 5, "truth": 5}},
        "replicates": 1,
        "figure": {"kind": "curves", "x": "labels"},
    }
    local, cluster = tmp_path / "local", tmp_path / "cluster"
    for folder in (local, cluster):
        write_study(folder, "texts", study)
    snakemake(cluster, *ON_SLURM, "--until", "embedding")
    run_here(local)
    (job,) = submitted(cluster)
    assert of_rule([job], "embedding") and job["JobState"] == "COMPLETED"
    (made,) = cluster.glob("results/embedding/*.parquet")
    assert read_embedding(made) == pytest.approx(read_embedding(local / made.relative_to(cluster)))


def test_a_failing_job_stops_its_own_study_alone(tmp_path):
    write_formula(tmp_path, good=[1, 2], bad=[3, -1])
    done = snakemake(tmp_path, *ON_SLURM, "--retries", "0", check=False)
    assert done.returncode != 0 and "ValueError: math domain error" in done.stdout
    assert [path.name.split("-")[0] for path in tmp_path.glob("results/figure/*.png")] == ["good"]
    states = [job["JobState"] for job in submitted(tmp_path) if "short_bounds" in job["StdOut"]]
    assert sorted(states) == ["COMPLETED", "FAILED"]


@pytest.mark.parametrize(
    ("resource", "said"),
    [
        ("slurm_account=mistyped", "Available accounts: physics"),
        ("slurm_extra='--job-name=mine'", "is not allowed in the 'slurm_extra'"),
    ],
)
def test_a_group_that_cannot_be_submitted_ends_the_run(tmp_path, resource, said):
    write_formula(tmp_path, good=[1, 2])
    # Stands in for the database, in which the user has one account.
    write(tmp_path, "bin/sacctmgr", "#!/bin/sh\necho physics\n").chmod(0o755)
    env, limit = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}, ("timeout", "-sKILL", "120")
    options = (*ON_SLURM, "--retries", "0", "--default-resources", resource)
    done = snakemake(tmp_path, *options, check=False, env=env, under=limit)
    assert done.returncode == 1 and said in done.stdout
    assert not submitted(tmp_path)
