"""The factories use no image twice, and read the published files as they read the packed ones."""

import gzip
import hashlib
import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from stages import draw

from transferbounds import InputError
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.downloads import Access, NeedsDownload, accessing
from transferbounds.core.specs import Size
from transferbounds.pipeline.kinds.deep import images
from transferbounds.pipeline.kinds.deep.specs import factories

DIGITS = images.shipped("digits")
DIGIT_OF = {x.tobytes(): y for x, y in zip(DIGITS.x, DIGITS.y, strict=True)}


def both_roles(folder, factory, truth):
    source = TaskFile(draw(folder, factory)).flat(0)
    return source, TaskFile(draw(folder, factory, "truth", truth)).flat(0)


def distinct(*samples):
    x = np.concatenate([each.x for each in samples])
    return len(np.unique(x, axis=0)) == len(x)


@pytest.mark.parametrize("truth", ["same_tasks", "new_tasks"])
def test_each_task_names_the_digits_in_its_own_way(tmp_path, truth):
    factory = {"kind": "permuted_labels", "dataset": "digits", "tasks": 3, "samples": 400}
    source, fresh = both_roles(tmp_path, factory | {"truth": truth}, Size(3, 10, 1000))

    def names(samples, task):
        rows = samples.task == task
        pairs = zip(samples.x[rows], samples.y[rows], strict=True)
        return {(DIGIT_OF[x.tobytes()], y) for x, y in pairs}

    assert distinct(source, fresh) and len(fresh.y) == 3 * (359 // 3)
    assert len(names(source, 0)) == 10 and names(source, 0) != names(source, 1)
    assert (names(source, 1) == names(fresh, 1)) == (truth == "same_tasks")


def test_a_task_swaps_the_same_pixels_in_all_its_images(tmp_path):
    factory = {"kind": "shuffled_pixels", "dataset": "digits", "tasks": 2, "samples": 300}
    plain, swapped = (
        TaskFile(draw(tmp_path, factory | {"swaps": swaps})).replicate(0).x for swaps in (0, 3)
    )
    moved = (plain != swapped).any(axis=1)
    assert all(2 <= each.sum() <= 6 for each in moved) and (moved[0] != moved[1]).any()
    assert sorted(plain[0].T.tolist()) == sorted(swapped[0].T.tolist())


def test_episodes_share_no_image_and_begin_with_one_of_each_class(tmp_path):
    factory = {"kind": "disjoint_episodes", "dataset": "digits", "tasks": 100}
    source, fresh = both_roles(tmp_path, factory, Size(15, 5, 5))
    y = source.y.reshape(100, 2, 5)
    assert distinct(source, fresh) and (y[:, 0] == y[:, 1]).all()
    assert all(len(set(classes)) == 5 for classes in y[:, 0])


@pytest.mark.parametrize(
    ("factory", "role", "message"),
    [
        ({"kind": "disjoint_episodes", "tasks": 200}, "source", "runs out of images of a class"),
        ({"kind": "permuted_labels", "tasks": 2}, "source", "need 4,000 images"),
        ({"kind": "permuted_labels", "samples": 20}, "certificate", "for truth tasks"),
    ],
)
def test_more_tasks_than_the_images_allow_are_refused(tmp_path, factory, role, message):
    with pytest.raises(InputError, match=message):
        draw(tmp_path, factory | {"dataset": "digits"}, role)


def test_writers_and_characters_are_new_in_the_truth_tasks(tmp_path, shared):
    with accessing(Access(shared / "data", "none")):
        people = both_roles(tmp_path, {"kind": "writers", "tasks": 20}, Size(20, 10, 100))
        episodes = {"kind": "disjoint_episodes", "dataset": "omniglot", "tasks": 259}
        source, fresh = both_roles(tmp_path, episodes, Size(65, 5, 5))
    assert distinct(*people) and len(set(people[0].y[:10])) == 10
    assert len({*source.y, *fresh.y}) == 5 * (259 + 65)


def idx(array, code):
    header = bytes([0, 0, code, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    return gzip.compress(header + array.tobytes())


def test_the_published_files_are_fetched_by_their_sums_and_read(tmp_path, monkeypatch):
    """A downloader that copies made-up files stands in for the network."""
    rng = np.random.default_rng(0)
    x, labels = rng.integers(256, size=(6, 28, 28), dtype="u1"), rng.integers(9, size=(9, 8))
    contents = [idx(x, 8), idx(labels[:6].astype(">i4"), 12)]
    contents += [idx(x[:2], 8), idx(labels[3:].astype(">i4"), 12)]
    published = factories.PUBLISHED["mnist_full"]
    served = {each.address: content for each, content in zip(published, contents, strict=True)}

    def download(address, target, _):
        with open(target, "wb") as file:  # noqa: PTH123
            file.write(served[address])

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("pooch.core.choose_downloader", lambda *_, **__: download)
    with accessing(Access(reach="none")), pytest.raises(NeedsDownload):
        factories.Writers()
    with pytest.raises(ValueError, match="Cannot download train-images"):
        factories.Writers()
    sums = [f"md5:{hashlib.md5(content).hexdigest()}" for content in contents]
    matching = [type(old)(*old[:2], new) for old, new in zip(published, sums, strict=True)]
    monkeypatch.setitem(factories.PUBLISHED, "mnist_full", matching)
    train, test = (images.mnist(factories.Writers().files, test) for test in (False, True))
    assert (train.x == x).all() and train.y.tolist() == labels[:6, 0].tolist()
    assert test.writer.tolist() == labels[3:5, 2].tolist()


def test_omniglots_archives_give_light_strokes_and_a_class_to_each_folder(tmp_path):
    drawing = io.BytesIO()
    Image.fromarray(np.tile(np.arange(105) > 30, (105, 1))).save(drawing, "png")
    files = [tmp_path / "images_background.zip", tmp_path / "images_evaluation.zip"]
    for file in files:
        with zipfile.ZipFile(file, "w") as archive:
            for name in ("A/character01/1", "A/character01/2", "B/character01/1"):
                archive.writestr(f"{file.stem}/{name}.png", drawing.getvalue())
    found = images.omniglot(files)
    assert found.y.tolist() == [0, 0, 1, 2, 2, 3] and found.x.shape == (6, 28, 28)
    assert (found.x[:, :, 0] == 255).all() and (found.x[:, :, -1] == 0).all()
