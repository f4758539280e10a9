"""No damage to a file goes unnoticed, and none gives a traceback."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from transferbounds import InputError, load
from transferbounds.core.artifacts import checksums, files
from transferbounds.core.artifacts.arrays import Checkpoint, read_model, write_arrays
from transferbounds.core.artifacts.files import Damaged, read_record, write_table
from transferbounds.core.artifacts.tasks import Task, TaskFile, TaskSampler, write_tasks
from transferbounds.core.specs import Size
from transferbounds.data.frames import write_copy
from transferbounds.data.read import read_table

WEIGHTS = np.arange(6.0).reshape(2, 3)
# A user's text that looks like the checksums must not be taken for them.
RECORD = {"meta": {"scale": 2.5, "name": checksums.BLANK["checksums"]}}
TABLE = pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]})


def model(path):
    write_arrays(path, [{"weights": WEIGHTS}], RECORD)
    return read_model


def tasks(path):
    world = TaskSampler(lambda replicate, task: Task(x=WEIGHTS + task, y=np.ones(2)))
    write_tasks(path, world, Size(2, 2), 2, RECORD)
    return TaskFile


def table(path):
    write_table(path, TABLE, RECORD)
    return load


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.parquet"


def flips(path, step):
    """Damages every `step`-th bit of the file in turn."""
    whole = path.read_bytes()
    with path.open("r+b", buffering=0) as file:
        for bit in range(0, 8 * len(whole), step):
            place = bit // 8
            for byte in (whole[place] ^ 1 << bit % 8, whole[place]):
                file.seek(place)
                file.write(bytes([byte]))
                if byte != whole[place]:
                    yield


@pytest.mark.parametrize(("write", "step"), [(model, 1), (tasks, 31), (table, 31)])
def test_every_flipped_bit_is_refused(path, write, step):
    read = write(path)
    for _ in flips(path, step):
        with pytest.raises(Damaged):
            read(path)
    read(path)


def test_a_record_is_right_or_refused(path):
    model(path)
    record, refused = read_record(path), 0
    for _ in flips(path, 7):
        try:
            assert read_record(path) == record
        except Damaged:
            refused += 1
    assert refused > 1000


@pytest.mark.parametrize("write", [model, tasks, table])
def test_a_file_cut_short_or_added_to_is_refused(path, write):
    read = write(path)
    whole = path.read_bytes()
    cut = [whole[:length] for length in (0, 3, 8, len(whole) // 2, len(whole) - 1)]
    for damaged in (*cut, whole + b"\n", whole[:9] + whole[10:], whole + whole):
        path.write_bytes(damaged)
        with pytest.raises(Damaged):
            read(path)


def test_any_reader_opens_a_sealed_file(path):
    table(path)
    pd.testing.assert_frame_equal(pd.read_parquet(path), TABLE)
    assert json.loads(pq.read_schema(path).metadata[b"transferbounds"])["format"] == 2


def test_a_copy_that_lost_its_seal_is_refused(path):
    table(path)
    pq.write_table(pq.read_table(path).slice(1), path)
    with pytest.raises(Damaged):
        load(path)


def test_a_newer_format_asks_for_an_upgrade(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(files, "FORMAT", 3)
        table(path)
    with pytest.raises(InputError, match=r"has format 3.*Upgrade"):
        load(path)


@pytest.mark.filterwarnings("ignore:overflow")
def test_damage_to_format_1_gives_no_traceback(path):
    path.write_bytes((Path(__file__).parents[1] / "stored/format1/model.parquet").read_bytes())
    refused = 0
    for _ in flips(path, 251):
        try:
            read_model(path)
        except InputError:
            refused += 1
    assert refused > 50


def test_a_damaged_checkpoint_is_no_checkpoint(path):
    checkpoint = Checkpoint(path, 0)
    checkpoint.save({"weights": WEIGHTS})
    assert checkpoint.load().keys() == {"weights"}
    path.write_bytes(path.read_bytes()[:-20])
    assert checkpoint.load() == {}


@pytest.mark.parametrize("name", ["run-17:30", "s3:/b", "~", "a b#c?%20", "é{x}", "\udcff"])
@pytest.mark.parametrize("write", [model, tasks, table])
def test_any_folder_will_do(tmp_path, monkeypatch, name, write):
    monkeypatch.chdir(tmp_path)
    path = Path(name, "file.parquet")
    write(path)(path)
    assert [each.name for each in (tmp_path / name).iterdir()] == ["file.parquet"]


def test_a_table_s_copy_is_sealed_and_may_be_rewritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("run-17:30/table.parquet")
    write_copy(TABLE, path)
    whole, passed = read_table(path), []
    for _ in flips(path, 31):
        with suppress(InputError):
            passed.append(read_table(path))
    # A flip in the checksums' own name makes it anyone's table, with every value as it was.
    assert len(passed) < 8 and all(frame.equals(whole) for frame in passed)
    pq.write_table(pq.read_table(path.absolute()).slice(1), path.absolute())
    assert list(read_table(path)["a"]) == [2.5]


def test_a_folder_is_not_a_file(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        load(tmp_path)
