"""What reruns after each kind of change. Every test works on a copy of the checkout."""

import os
import shutil
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from workspace import (
    assert_same_tables,
    copy_checkout,
    jobs_due,
    jobs_run,
    run_here,
    snakemake,
    tables,
    tiny_study,
    write_study,
)

from transferbounds import load
from transferbounds.core.artifacts.files import read_record, writing
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.snakemake.publish import publish

BOUNDS_AND_FIGURE = ["bounds/heldout_mean", "figure/tiny"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    copy_checkout(folder)
    write_study(folder, "tiny", tiny_study())
    done = snakemake(folder, "--cores", "2")
    assert len(jobs_run(done)) == 9
    assert "device=auto: training on" in done.stdout
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "a copy")


def edit(folder, name, old, new):
    path = folder / name
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def append(folder, module, line):
    with (folder / "src/transferbounds" / module).open("a") as file:
        file.write(f"\n{line}\n")


def touch_inputs_last(folder):
    later = time.time() + 60
    for path in folder.rglob("*"):
        age = {"figure": 4, "bounds": 3, "target": 2, "source": 1}.get(path.parent.name, 0)
        os.utime(path, (later - 10 * age,) * 2)


def edit_comments(folder):
    append(folder, "pipeline/kinds/fine_tuning/joint.py", "# A remark.")
    edit(folder, "src/transferbounds/theory/heldout.py", '"""', '"""Reworded. ')
    edit(folder, "workflow/rules/source.smk", "rule source:", "# A remark.\nrule source:")
    edit(folder, "config/studies/tiny.yaml", "replicates: 2", "replicates: 2  # a remark")


def test_nothing_reruns_after_changes_that_mean_nothing(folder):
    """The folder has been moved, too. Any one of these that caused a rerun would show."""
    edit_comments(folder)
    edit(folder, "config/studies/tiny.yaml", "0.001", "1e-3")
    touch_inputs_last(folder)
    assert jobs_run(snakemake(folder)) == []


def test_a_changed_delta_reruns_bounds_and_going_back_restores_the_figure(folder):
    before, figure = tables(folder), (folder / "results/figures/tiny.png").read_bytes()
    write_study(folder, "tiny", tiny_study(bounds={"delta": 0.01}))
    assert jobs_run(snakemake(folder)) == BOUNDS_AND_FIGURE
    assert set(load(folder / "results/bounds.parquet")["delta"]) == {0.01}
    assert (folder / "results/figures/tiny.png").read_bytes() != figure
    write_study(folder, "tiny", tiny_study())
    # Nothing depends on Snakemake's own records.
    shutil.rmtree(folder / ".snakemake")
    assert jobs_run(snakemake(folder)) == []
    assert (folder / "results/figures/tiny.png").read_bytes() == figure
    assert_same_tables(before, {name: t for name, t in tables(folder).items() if name in before})


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("theory/concentration.py", BOUNDS_AND_FIGURE),
        ("pipeline/figures/plots/style.py", ["figure/tiny"]),
        ("pipeline/kinds/fine_tuning/controls.py", [*BOUNDS_AND_FIGURE, "target/scratch"]),
        (
            "pipeline/kinds/fine_tuning/joint.py",
            [*BOUNDS_AND_FIGURE, "source/joint_erm", "target/frozen"],
        ),
    ],
)
def test_changed_code_reruns_its_jobs_and_those_downstream(folder, module, expected):
    append(folder, module, "CHANGED = True")
    assert jobs_due(folder) == expected


def test_a_new_sweep_value_runs_only_its_cell(folder):
    write_study(folder, "tiny", tiny_study(sweep={"factory.tasks": [8, 12]}))
    assert run_here(folder) == [
        "bounds/heldout_mean",
        "factory/teacher",
        "figure/tiny",
        "source/joint_erm",
        "target/frozen",
    ]
    assert jobs_run(snakemake(folder)) == []
    assert published_values(folder, "tasks") == [{8, 12}, {8, 12}]
    write_study(folder, "tiny", tiny_study())
    publish_here(folder)
    assert published_values(folder, "tasks") == [{8}, {8}]


def published_values(folder, column):
    tables = (load(folder / f"results/{name}.parquet") for name in ("bounds", "measurements"))
    return [set(table[column]) for table in tables]


def publish_here(folder):
    with chdir(folder):
        keys = {study: figure.key for study, figure in make_plan({}).figures.items()}
        assert publish(Path("results"), keys, "default") == list(keys)


def test_measurements_name_a_study_that_they_leave_out_until_it_is_whole(folder, caplog):
    (folder / "results/measurements.parquet").unlink()
    next(folder.glob("results/target/frozen-*")).unlink()
    publish_here(folder)
    assert "measurements.parquet leaves out tiny" in caplog.text
    assert load(folder / "results/measurements.parquet").attrs["left_out"] == ["tiny"]
    run_here(folder)
    publish_here(folder)
    assert set(load(folder / "results/measurements.parquet")["learner"]) == {"frozen", "scratch"}


@pytest.mark.slow
def test_one_core_and_fresh_interpreters_give_the_same_tables(folder, finished):
    shutil.rmtree(folder / "results")
    snakemake(folder, "--cores", "1", env={"TRANSFERBOUNDS_COLD": "1"})
    assert_same_tables(tables(finished), tables(folder))


def test_scrambling_held_out_labels_leaves_the_source_weights_identical(folder, finished):
    held_out = [p for p in (folder / "results/factory").iterdir() if "-source-" not in p.name]
    assert len(held_out) == 3
    for path in held_out:
        with pq.ParquetFile(path) as file:
            groups = [file.read_row_group(index) for index in range(file.num_row_groups)]
        with writing(path, groups[0].schema, read_record(path)) as writer:
            for group in groups:
                y = pa.array(np.random.default_rng(0).permutation(group["y"].to_numpy()))
                writer.write_table(group.set_column(group.column_names.index("y"), "y", y))
    for stage in ("source", "target", "bounds", "figure"):
        shutil.rmtree(folder / "results" / stage)
    assert "source/joint_erm" in run_here(folder)
    before, after = tables(finished), tables(folder)
    (source,) = (name for name in before if name.startswith("results/source/"))
    assert np.array_equal(*(np.concatenate(t[source]["values"]) for t in (before, after)))
    (bounds,) = (name for name in before if name.startswith("results/bounds/"))
    assert not before[bounds].equals(after[bounds])


def test_published_files_cover_current_studies_and_no_stale_one(folder):
    figures = folder / "results/figures"
    (figures / "mine.png").write_text("not the workflow's")
    write_study(folder, "other", tiny_study(question="<script>$x$ \\bad{</script>"))
    assert jobs_run(snakemake(folder, "--config", "studies=[other]")) == ["figure/other"]
    assert set(load(folder / "results/claims.parquet")["study"]) == {"tiny", "other"}
    page = (folder / "results/index.html").read_text()
    assert "&lt;script&gt;$x$" in page and "<script" not in page
    write_study(folder, "tiny", tiny_study(seed=1))
    (figures / "other.png").unlink()
    assert jobs_run(snakemake(folder, "--config", "studies=[other]")) == []
    assert {path.stem for path in figures.iterdir()} == {"other", "mine"}
    assert (figures / "other.png").exists()
    assert set(load(folder / "results/bounds.parquet")["study"]) == {"other"}
