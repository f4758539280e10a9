import re

import numpy as np
import pandas as pd
import pytest
from stages import draw, tasks_of

from transferbounds import InputError, load
from transferbounds.core.artifacts import tasks as task_files
from transferbounds.core.artifacts.tasks import Task, TaskFile, TaskSampler, write_tasks
from transferbounds.core.specs import Size
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassPairs, ClassSplits, Teacher


def test_more_tasks_leave_earlier_ones_unchanged_and_streams_differ(tmp_path):
    few, many = (tasks_of(tmp_path, Teacher(tasks=count, samples=9)) for count in (3, 7))
    assert np.array_equal(few.x, many.x[:3]) and np.array_equal(few.y, many.y[:3])
    for other in ({"role": "truth"}, {"replicate": 1}, {"seed": 1}):
        assert not np.isin(tasks_of(tmp_path, Teacher(tasks=3, samples=9), **other).x, few.x).any()


@pytest.mark.parametrize("relatedness", [0, 0.6, 1])
def test_relatedness_is_the_correlation_with_the_teacher(tmp_path, relatedness):
    file = TaskFile(
        draw(tmp_path, Teacher(tasks=200, samples=1, inputs=64, relatedness=relatedness))
    )
    teacher = np.array(file.meta["teacher"]["weights"][0]).ravel()
    own = file.replicate(0).latent[:, : teacher.size]
    assert np.corrcoef(teacher, own)[0, 1:].mean() == pytest.approx(relatedness, abs=0.04)


@pytest.mark.parametrize("activation", ["relu", "tanh", "sign"])
def test_noise_flips_its_share_of_balanced_labels(tmp_path, activation):
    network = {"hidden": [5], "activation": activation}
    clean, noisy = (
        tasks_of(tmp_path, Teacher(network=network, samples=400, noise=p)) for p in (0, 0.2)
    )
    assert (clean.y != noisy.y).mean() == pytest.approx(0.2, abs=0.01)
    assert np.abs(clean.y.mean(axis=1)).mean() < 0.1


def test_class_splits_share_no_image_between_source_and_new_tasks(tmp_path):
    spec = ClassSplits(dataset="digits", tasks=20)
    source, truth = (TaskFile(draw(tmp_path, spec, role)) for role in ("source", "truth"))
    assert len(source.pool) + len(truth.pool) == 1797
    assert not {row.tobytes() for row in source.pool} & {row.tobytes() for row in truth.pool}
    tasks = truth.replicate(0)
    assert (tasks.latent.sum(axis=1) == 0).all()
    assert np.array_equal(
        tasks.y, np.take_along_axis(tasks.latent, truth.pool_y[tasks.row].astype(int), 1)
    )


def test_class_pairs_keep_their_classes_from_the_source(tmp_path):
    spec = ClassPairs(dataset="mnist", shrink=4, tasks=20)
    source, truth = (TaskFile(draw(tmp_path, spec, role)) for role in ("source", "truth"))
    assert source.pool.shape == (3000, 49)
    assert not set(source.pool_y) & set(truth.pool_y)
    assert (np.abs(truth.replicate(0).latent).sum(axis=1) == 2).all()


@pytest.fixture
def class_table(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((1000, 3)), columns=["a", "b", "c"])
    frame.assign(Name=[f"{i % 100:03}" for i in range(1000)]).to_csv(
        tmp_path / "t.csv", index=False
    )
    return {"path": tmp_path / "t.csv", "label": "name"}


def test_tasks_on_new_classes_share_no_class_and_no_row(tmp_path, class_table):
    spec = ClassPairs(table=class_table, unseen=0.8, population="new_classes")
    roles = ("source", "validation", "certificate", "truth")
    files = [TaskFile(draw(tmp_path, spec, role, Size(600, 8, 12))) for role in roles]
    new = [set(file.pool_y[rows]) for file in files[1:] for rows in file.replicate(0).row]
    assert len(files[2].replicate(0).y) == 24
    assert len(set.union(*new, files[0].pool_y)) == 2 * len(new) + 20 == 100
    assert all(len(set(rows)) == 20 for rows in files[2].replicate(0).row)
    with pytest.raises(InputError, match="only 20 rows"):
        draw(tmp_path, spec, "truth", Size(5, 8, 13))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"label": "nme"}, "Did you mean 'Name'"), ({"image": [2, 2]}, "does not fit 3 features")],
)
def test_a_bad_class_table_is_explained(tmp_path, class_table, change, message):
    with pytest.raises(InputError, match=message):
        draw(tmp_path, ClassSplits(table=class_table | change))


def test_ragged_unlabelled_tasks_survive_several_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(task_files, "_GROUP_VALUES", 30)

    def task(replicate, index):
        y = None if index == 2 else np.arange(index + 2)
        return Task(y=y, x=np.full((index + 2, 2), replicate), latent=[index, 7], support=index + 1)

    path = tmp_path / "tasks.parquet"
    write_tasks(path, TaskSampler(task), Size(6, 0), 2, {"meta": {}})
    file = TaskFile(path)
    flat = file.flat(1)
    assert file.blocks(1) > 2
    assert np.bincount(flat.task).tolist() == [2, 3, 4, 5, 6, 7]
    assert np.bincount(flat.task[~flat.is_support]).tolist() == [1] * 6
    assert (np.isnan(flat.y) == (flat.task == 2)).all() and (flat.x == 1).all()
    assert flat.latent.tolist() == [[index, 7] for index in range(6)]
    assert load(path)["y"].isna().sum() == 8
    with pytest.raises(InputError, match="tasks of one size"):
        file.replicate(0)


@pytest.mark.parametrize("origin", ["table", "examples"])
def test_repeated_examples_stop_the_run_unless_they_are_allowed(tmp_path, class_table, origin):
    frame = pd.read_csv(class_table["path"], dtype={"Name": str})
    pd.concat([frame, frame]).to_csv(class_table["path"], index=False)
    with pytest.raises(InputError, match=r"--allow \w+") as refusal:
        draw(tmp_path, ClassPairs(**{origin: class_table}))
    check = re.search(r"--allow (\w+)", str(refusal.value))[1]
    allowed = TaskFile(draw(tmp_path, ClassPairs(**{origin: class_table}, allow=check)))
    assert f"The check {check} failed and was allowed" in allowed.meta["warnings"][0]
