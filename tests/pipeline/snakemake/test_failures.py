"""What a user sees when a run cannot go on."""

import fcntl
import re
import shutil

import pytest
from workspace import jobs_run, run_here, snakemake, tiny_study, write_study

from transferbounds import InputError


def refusal(folder, *options):
    done = snakemake(folder, *options, check=False)
    assert done.returncode != 0
    assert "Traceback" not in done.stdout
    return done


def test_a_bad_study_stops_the_run_before_any_job(tmp_path):
    write_study(tmp_path, "good", tiny_study())
    write_study(tmp_path, "tiny", tiny_study(bounds={"delta": 1.5}))
    done = refusal(tmp_path)
    assert "config/studies/tiny.yaml: bounds.delta: got 1.5. It must be less than 1" in done.stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="there is a GPU")
def test_cuda_without_a_gpu_is_an_error(tmp_path):
    write_study(tmp_path, "tiny", tiny_study())
    done = refusal(tmp_path, "--config", "device=cuda")
    assert "finds no GPU" in done.stdout
    assert jobs_run(done) == []


def test_a_diverged_run_fails_and_repeats_why_at_the_end(tmp_path):
    source = {"learning_rate": 1e6, "head_learning_rate": 1e6}
    write_study(tmp_path, "tiny", tiny_study(source=source))
    end = "".join(refusal(tmp_path, "--until", "source").stdout.splitlines()[-6:])
    assert re.search(r"diverged.*Lower learning_rate", end)
    assert not list(tmp_path.glob("results/source/*.parquet"))


def test_a_second_run_in_one_directory_is_refused(tmp_path):
    write_study(tmp_path, "tiny", tiny_study())
    (tmp_path / ".snakemake").mkdir()
    with (tmp_path / ".snakemake/transferbounds.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Another run is active" in refusal(tmp_path).stdout


def test_a_mistyped_column_of_a_figure_is_named(tmp_path):
    figure = {"kind": "curves", "x": "lables"}
    write_study(tmp_path, "tiny", tiny_study(figure=figure, target={"kinds": ["frozen"]}))
    with pytest.raises(InputError, match="Did you mean 'labels'"):
        run_here(tmp_path)
