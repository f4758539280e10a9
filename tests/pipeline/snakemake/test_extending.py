"""A user's own kinds, another workflow that imports this one, and the commands on results."""

import io
import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from workspace import REPOSITORY, jobs_due, jobs_run, missing_results, snakemake, write_study

from transferbounds import InputError, load
from transferbounds.cli.main import main
from transferbounds.pipeline.planner.plan import make_plan

EXAMPLES = {"python": "my_kinds.py", "yaml": "mine.yaml", "snakemake": "Snakefile"}


def block(language):
    return (REPOSITORY / "docs/examples" / EXAMPLES[language]).read_text()


@pytest.fixture
def command(here, monkeypatch, capsys):
    def run(folder, *words, answer=""):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        status = main(words)
        return subprocess.CompletedProcess(words, status, *capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    (folder / "my_kinds.py").write_text(block("python"))
    write_study(folder, "mine", block("yaml"))
    (folder / "config/config.yaml").write_text("plugins: [my_kinds.py]")
    snakemake(folder)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def test_the_guide_s_kinds_run_beside_ours(finished):
    bounds = load(finished / "results/bounds.parquet")
    assert set(bounds["bound"]) == {
        "hoeffding",
        "heldout_mean_kl",
        "heldout_mean_betting",
        "heldout_mean_gaffke",
    }
    assert (bounds["status"] == "informative").all() and (bounds["value"] > bounds["truth"]).all()


def test_the_measurements_are_every_target_s_rows_with_their_experiment(finished):
    measurements = load(finished / "results/measurements.parquet")
    (target,) = map(load, finished.glob("results/target/*.parquet"))
    assert len(target) > 1000
    pd.testing.assert_frame_equal(measurements[list(target)], target, check_dtype=False)
    experiment = ["study", "factory", "source", "learner", "tasks", "samples", "params", "details"]
    assert measurements[experiment].drop_duplicates().values.tolist() == [
        ["mine", "blobs", "mean_direction", "shrunk_mean", 32, 20, "{}", "{}"]
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("import numpy", "# A remark.\nimport numpy", []),
        ("(2 * len(risks))", "(1 * len(risks))", ["bounds/hoeffding", "figure/mine"]),
        (
            "scores >= 0",
            "scores > 0",
            ["bounds/heldout_mean", "bounds/hoeffding", "figure/mine", "target/shrunk_mean"],
        ),
    ],
)
def test_an_edit_reruns_the_kind_that_it_touches(folder, old, new, expected):
    assert old in block("python")
    (folder / "my_kinds.py").write_text(block("python").replace(old, new))
    assert jobs_due(folder) == expected


def test_a_module_beside_the_plugin_is_part_of_the_key(folder):
    (folder / "my_kinds.py").write_text("import my_helper\n" + block("python"))
    outputs = []
    for text in ("A = 1", "A = 22"):
        (folder / "my_helper.py").write_text(text)
        outputs.append(missing_results(folder))
    assert outputs[0] and not outputs[0] & outputs[1]


def test_a_broken_plugin_is_reported_by_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.py").write_text("x = 1\nundefined_name")
    with pytest.raises(InputError, match=r"broken\.py, line 2: NameError"):
        make_plan({"plugins": ["broken.py"]})


@pytest.mark.slow
def test_another_workflow_imports_this_one(folder):
    # Its own output is newer than all else, and was made before this edit.
    write_study(folder, "mine", block("yaml").replace("[hoeffding, heldout_mean]", "[hoeffding]"))
    next(folder.glob("results/bounds/hoeffding-*.parquet")).unlink()
    (folder / "count.txt").write_text("stale")
    (folder / "Snakefile").write_text(block("snakemake"))
    done = snakemake(folder, "--cores", "2")
    assert jobs_run(done) == ["bounds/hoeffding", "figure/mine"]
    # The importing workflow keeps Snakemake's own output.
    assert "localrule bounds_figure:" in done.stdout and "Made" not in done.stdout
    assert (folder / "count.txt").read_text().strip() == "6"
    assert "Nothing to be done" in snakemake(folder, "--cores", "2", "--dry-run").stdout


def test_ls_and_show(finished, command):
    listed = json.loads(command(finished, "ls", "stage=target", "weight=5", "--json").stdout)
    assert [(row["kind"], row["study"]) for row in listed] == [("shrunk_mean", ["mine"])]
    assert "0 artifact(s)" in command(finished, "ls", "weight=6").stdout
    assert "Did you mean 'weight'" in command(finished, "ls", "wieght=5").stderr
    tree = command(finished, "show", "results/figures/mine.png").stdout
    assert "  source/mean_direction-" in tree and "    factory/blobs-source-" in tree
    refused = command(finished, "show", "my_kinds.py")
    assert refused.returncode == 2 and "did not write it" in refused.stderr


def test_gc_asks_and_removes_only_what_no_study_needs(folder, command):
    (folder / "results/bounds/notes.txt").write_text("mine")
    write_study(folder, "mine", block("yaml").replace("delta: 0.05", "delta: 0.1"))
    before = set((folder / "results").rglob("*"))
    assert command(folder, "gc", answer="n\n").returncode == 1
    assert "Pass --yes" in command(folder, "gc").stderr
    assert set((folder / "results").rglob("*")) == before
    assert command(folder, "gc", answer="y\n").returncode == 0
    assert {path.parent.name for path in before if not path.exists()} == {"bounds", "figure"}
    assert (folder / "results/bounds/notes.txt").exists()
    assert jobs_due(folder) == [
        "bounds/heldout_mean",
        "bounds/hoeffding",
        "figure/mine",
    ]
