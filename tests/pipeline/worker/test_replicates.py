"""Adding a replicate computes only the new one, and gives what a fresh run would."""

import shutil

import pandas as pd
import pytest
from plugins import TARGET, last_jobs, run, write_plugin

from transferbounds import InputError, load
from transferbounds.pipeline.planner.jobs import ancestry

KINDS = """
@extend("factory", gives=["features"])
def dealt(job, *, depends_on_count: bool = False):
    def draw(replicate, task):
        names = [job.role, replicate, task] + [job.replicates] * depends_on_count
        return dict(x=job.rng(*names).normal(size=(6, 2)), y=np.ones(6))
    return draw

@extend("source", separate_replicates=True)
def learn(job, *, scale: float = 1, meta_varies: bool = False, ignores: bool = False):
    arrays = []
    for replicate in range(job.replicates) if ignores else job.new_replicates:
        print("computed source", replicate)
        x = job.tasks().replicate(replicate).x
        arrays.append({"w": scale * x.mean() + job.rng(replicate).normal()})
    return dict(arrays=arrays, meta={"count": len(arrays) if meta_varies else 0})

@extend("target", separate_replicates=True)
def score(job):
    for role in job.roles:
        for replicate in job.new_replicates:
            if role == "truth":
                print("computed target", replicate)
            value = job.model.arrays[replicate]["w"] + job.tasks(role).replicate(replicate).x.sum()
            yield dict(replicate=replicate, role=role, quantity="sum", value=value)
"""


@pytest.fixture
def computed(here, capsys):
    """Runs the study, and returns the replicates that its source and its target computed."""

    def run_with(replicates, factory=None, seed=0, **source):
        write_plugin(
            here,
            KINDS,
            factory={"kind": "dealt", "tasks": 3, "samples": 6, **(factory or {})},
            source={"kind": "learn", **source},
            target={"kinds": ["score"], **TARGET},
            replicates=replicates,
            seed=seed,
        )
        run(last_jobs())
        words = [line.split() for line in capsys.readouterr().out.splitlines()]
        return [
            [int(line[2]) for line in words if line[:2] == ["computed", stage]]
            for stage in ("source", "target")
        ]

    return run_with


def current_tables():
    return [load(job.path) for job in last_jobs()]


def assert_equal_to_a_fresh_run(here):
    in_parts = current_tables()
    shutil.rmtree(here / "results")
    run(last_jobs())
    for first, second in zip(in_parts, current_tables(), strict=True):
        pd.testing.assert_frame_equal(first, second, check_exact=True)
        assert first.attrs["meta"] == second.attrs["meta"] and "reused" not in second.attrs


def test_only_the_new_replicates_are_computed(here, computed):
    assert computed(2) == [[0, 1], [0, 1]]
    assert computed(3) == [[2], [2]]
    assert computed(5) == [[3, 4], [3, 4]]
    assert [table.attrs["reused"]["replicates"] for table in current_tables()] == [3, 3]
    assert_equal_to_a_fresh_run(here)


def test_fewer_replicates_compute_nothing(here, computed):
    computed(3)
    assert computed(2) == [[], []]
    assert_equal_to_a_fresh_run(here)


@pytest.mark.parametrize("change", [{"scale": 2}, {"seed": 1}])
def test_nothing_is_taken_from_another_experiment(computed, change):
    computed(2)
    assert computed(3, **change) == [[0, 1, 2], [0, 1, 2]]


def test_nothing_is_taken_where_the_count_changes_the_tasks(computed):
    computed(2, {"depends_on_count": True})
    assert computed(3, {"depends_on_count": True}) == [[0, 1, 2], [0, 1, 2]]


def test_a_damaged_artifact_is_passed_over(computed):
    computed(2)
    (source,) = (job.path for job in ancestry(last_jobs()) if job.stage == "source")
    data = bytearray(source.read_bytes())
    data[20] ^= 1
    source.write_bytes(data)
    assert computed(3) == [[0, 1, 2], [2]]


@pytest.mark.parametrize(
    ("fault", "message"),
    [("meta_varies", "its `meta` depends on the replicates"), ("ignores", "job.new_replicates")],
)
def test_a_kind_that_breaks_the_promise_is_refused(computed, fault, message):
    computed(2, **{fault: True})
    with pytest.raises(InputError, match=message):
        computed(3, **{fault: True})
