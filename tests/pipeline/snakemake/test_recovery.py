"""A run makes again whatever was lost or damaged, and nothing else."""

import os
import shutil
from pathlib import Path

import pytest
from workspace import assert_same_tables, jobs_run, run_here, snakemake, tables, write_study

from transferbounds.cli.main import main
from transferbounds.core.artifacts import checksums
from transferbounds.pipeline.snakemake import stored

# It needs no torch.
STUDY = {
    "question": "Does it run?",
    "factory": {"kind": "random_concepts", "family": "boolean", "tasks": 4, "samples": 4},
    "source": {"kind": "class_erm"},
    "target": {"kinds": ["worst_gap", "transfer_risk"]},
    "bounds": {"kinds": ["uniform_gap"]},
    "replicates": 2,
    "figure": {"kind": "intervals", "series": {"bounds": {}}},
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_study(folder, "tiny", STUDY)
    run_here(folder)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    folder = shutil.copytree(finished, tmp_path / "run-17:30 {x}")
    assert run_here(folder) == []
    return folder


def contents(folder):
    paths = (folder / "results").glob("*/*-????????????????.*")
    return {path.name: path.read_bytes() for path in paths}


def one(folder, pattern):
    return min((folder / "results").glob(pattern))


def truncate(path):
    path.write_bytes(path.read_bytes()[:-30])


def flip(path):
    """In the rows, and keeping the size and the time of writing."""
    data, stat = bytearray(path.read_bytes()), path.stat()
    data[20] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.mark.parametrize(
    ("pattern", "harm", "job"),
    [
        ("factory/*", flip, "factory/random_concepts"),
        ("source/*", truncate, "source/class_erm"),
        ("target/worst*", Path.unlink, "target/worst_gap"),
        ("bounds/*", lambda path: path.write_bytes(b""), "bounds/uniform_gap"),
        ("figure/*.bounds.parquet", flip, "figure/tiny"),
        ("figure/*.pdf", truncate, "figure/tiny"),
        ("figure/*.png", Path.unlink, "figure/tiny"),
    ],
)
def test_the_harmed_file_alone_is_made_again(folder, finished, pattern, harm, job):
    harm(one(folder, pattern))
    assert run_here(folder) == [job]
    assert contents(folder).keys() == contents(finished).keys()
    assert all(checksums.matches(path, rows=True) for path in folder.glob("results/*/*.parquet"))


def test_an_idle_run_reads_the_figure_s_tables_alone(folder, monkeypatch):
    read = []
    monkeypatch.setattr(checksums, "matches", lambda path, rows: not read.append(path.parent.name))
    assert run_here(folder) == []
    assert read == ["figure", "figure"]


def test_damage_that_leaves_no_trace_is_found_before_use(folder, monkeypatch):
    monkeypatch.setattr(
        stored.Stored, "_state", lambda self, job: [self.files(job)[0].stat().st_size]
    )
    run_here(folder)
    flip(one(folder, "target/worst*"))
    write_study(folder, "tiny", STUDY | {"bounds": {"kinds": ["uniform_gap"], "delta": 0.1}})
    assert run_here(folder) == ["bounds/uniform_gap", "figure/tiny", "target/worst_gap"]


def test_what_a_kill_left_half_written_is_removed(folder):
    (folder / "results/source/.0123456789ab.partial").write_text("half")
    run_here(folder)
    assert not list(folder.rglob("*.partial"))


def test_snakemake_mends_a_folder_too(folder, tmp_path):
    flip(one(folder, "factory/*"))
    one(folder, "target/worst*").unlink()
    truncate(one(folder, "figure/*.png"))
    (folder / "results/source/.0123456789ab.partial").write_text("half")
    (tmp_path / "tmp").mkdir()
    done = snakemake(folder, env={"TMPDIR": str(tmp_path / "tmp")})
    assert jobs_run(done) == ["factory/random_concepts", "figure/tiny", "target/worst_gap"]
    assert done.stdout.count("is damaged or incomplete") == 2
    assert run_here(folder) == []
    assert not [*folder.rglob("*.partial"), *(tmp_path / "tmp").iterdir()]


def test_show_and_ls_name_the_damage(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder.parent)
    source = one(folder, "source/*")
    truncate(source)
    assert main(["show", str(one(folder, "bounds/*").relative_to(folder.parent))]) == 0
    assert f"source/{source.stem} (damaged)" in capsys.readouterr().out
    assert main(["show", str(source)]) == 2
    monkeypatch.chdir(folder)
    capsys.readouterr()
    assert main(["ls"]) == 0
    assert f"{source.name} is damaged" in capsys.readouterr().err


# An edit to the code that writes would change every name, so the interpreter gets a hook instead.
KILL_AT_RENAME = """
import os, sys

def kill(event, paths):
    if event == "os.rename" and os.fspath(paths[1]).endswith(".parquet") and "KILL" in os.environ:
        if os.environ.pop("KILL") == "before":
            os.truncate(paths[0], 100)
        else:
            os.replace(*paths[:2])
        os.killpg(0, 9)

sys.addaudithook(kill)
"""


def test_a_run_killed_while_writing_and_again_just_after_recovers(folder, finished, tmp_path):
    def killed(when):
        env = {"KILL": when, "PYTHONPATH": str(tmp_path)}
        return snakemake(folder, "--cores", "1", check=False, env=env).returncode == -9

    shutil.rmtree(folder / "results")
    (tmp_path / "sitecustomize.py").write_text(KILL_AT_RENAME)
    assert killed("before")
    assert list((folder / "results/factory").glob(".*.partial"))
    assert not list((folder / "results/factory").glob("*.parquet"))
    assert killed("after")
    assert list((folder / "results/factory").glob("*.parquet"))
    snakemake(folder)
    expected = tables(finished)
    assert_same_tables(
        expected, {name: t for name, t in tables(folder).items() if name in expected}
    )
