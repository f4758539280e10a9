from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from transferbounds.core.errors import InputError
from transferbounds.core.examples import Examples
from transferbounds.data.checks import Checks, check_examples
from transferbounds.data.examples import read_examples, table_examples
from transferbounds.data.read import check_frame

THINGS = pd.DataFrame(np.random.default_rng(0).normal(size=(72, 4))).add_prefix("x")
THINGS["label"] = [f"kind{row // 6}" for row in range(72)]


def checked(frame, allow=(), text=None, **options):
    checks, examples = Checks(allow), table_examples(check_frame(frame, ""), Path(), "label", text)
    return check_examples(examples, checks, **options), checks.notes


@pytest.mark.parametrize(
    ("frame", "check", "words"),
    [
        (THINGS.loc[THINGS.index.repeat(3)], "repeated_rows", "row 2 is the same as row 1"),
        (pd.concat([THINGS, THINGS[:6].assign(label="new")]), "copied_tasks", "row 73 of 'new'"),
        (pd.concat([THINGS, THINGS[:6].assign(label="new").round(2)]), "copied_tasks", "'new'"),
        (THINGS.assign(id=range(72)), "row_counter", "Column 'id'"),
        (THINGS.assign(code=THINGS.index // 6), "target_copy", "Column 'code'"),
        (THINGS.replace({"label": {"kind3": "kind1;kind2"}}), "several_values", "Row 19"),
        (THINGS.replace({"label": {"kind3": "['p', 'q']"}}), "several_values", "Row 19"),
    ],
)
def test_examples_that_would_make_a_guarantee_false_stop(frame, check, words):
    with pytest.raises(InputError, match=f"{words}.*--allow {check} "):
        checked(frame)
    assert len(checked(frame, allow=[check])[0].classes) == len(frame)


def test_ordinary_examples_pass():
    rng = np.random.default_rng(0)
    binary = pd.DataFrame(rng.integers(2, size=(72, 3))).assign(label=THINGS.label)
    for frame in (THINGS, THINGS.assign(id=rng.permutation(72), shot=THINGS.index % 6), binary):
        assert not [note for note in checked(frame)[1] if not note.startswith("In two classes")]


def test_a_few_repeated_texts_are_counted_but_not_quoted():
    texts = [f"secret {row}" for row in range(72)]
    texts[1], texts[6] = "SECRET  0", "secret 2"
    frame = THINGS.assign(text=texts, label=THINGS.label.mask(THINGS.index == 71, "secret"))
    notes = " ".join(checked(frame, text="text", least=2)[1])
    assert "In two classes or more: 1 example." in notes and "kept: 1 example." in notes
    assert "too few examples: 1 class." in notes and "secret" not in notes.lower()


def test_spellings_of_a_class_are_merged_and_rows_keep_their_places():
    examples, _ = checked(THINGS.assign(label=THINGS.label.mask(THINGS.index == 7, "KIND 1")))
    assert (examples.classes == checked(THINGS)[0].classes).all()


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([0, 1, -1], ["0", "1"]),
        (["cat", "dog", "-1"], ["cat", "dog"]),
        ([0, 1, 2, 3, -1, None], ["0", "1", "2", "3"]),
        ([1, -1], ["-1", "1"]),
        ([0, 1, -1, None], ["-1", "0", "1"]),
        ([-2, -1, 0, 1], ["-1", "-2", "0", "1"]),
    ],
)
def test_minus_one_is_no_label_unless_the_other_labels_say_otherwise(labels, names):
    assert checked(THINGS[: len(labels)].assign(label=labels))[0].names == names


def folders(path, *names):
    for shade, name in enumerate(names):
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), 9 * shade).save(path / name, "PNG")
    return read_examples(Examples(path=path))


def test_folders_within_a_class_stop_unless_each_has_just_one(tmp_path):
    by_day = folders(tmp_path / "a", "cat/mon/1.png", "cat/tue/1.png", "dog/mon/1.png")
    with pytest.raises(InputError, match=r"'cat/mon', 'cat/tue'.*--allow nested_folders"):
        check_examples(by_day, Checks())
    assert len(check_examples(by_day, Checks("nested_folders")).names) == 3
    single = folders(tmp_path / "b", "cat/images/1.png", "dog/images/1.png")
    assert len(check_examples(single, Checks()).names) == 2


def test_no_file_is_skipped_in_silence(tmp_path):
    checks = Checks()
    check_examples(folders(tmp_path, "cat/1.jfif", "cat/1.xml", "cover.png", "cat/.hidden"), checks)
    assert checks.notes[0].startswith("Skipped: 2 files.")
    with pytest.raises(InputError, match=r"'dog/1\.heic'.*--allow skipped_files"):
        check_examples(folders(tmp_path, "dog/1.heic"), Checks())
