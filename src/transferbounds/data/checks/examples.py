"""Runs the checks on examples of classes."""

import mimetypes
from dataclasses import replace

import numpy as np
import pandas as pd

from transferbounds.core.words import counted, listed
from transferbounds.data.checks import values
from transferbounds.data.checks.catalogue import Checks
from transferbounds.data.checks.coded_rows import CodedColumn, CodedRows
from transferbounds.data.checks.copied_tasks import coarsely_rounded
from transferbounds.data.example_set import ExampleSet

MATERIAL_SHARE = 0.05
"""Public data sets repeat a few examples. Below this share, repeats get only a note."""
_COUNTER_AGREEMENT = 0.8
_TELLING_COLUMNS = 256


def check_examples(
    examples: ExampleSet, checks: Checks, least: int = 0, new_task: bool = False
) -> ExampleSet:
    """Checks examples before their classes are split, and returns them as they are to be read.

    Args:
        examples: As they were read.
        checks: What the user allows. It collects the notes.
        least: How many examples a class needs in order to be used.
        new_task: Whether these are a task to predict. No guarantee is made from such examples, so
            only their labels are checked.

    Returns:
        The same examples in the same order, with one spelling for each class.

    Raises:
        InputError: If a check fails that is not allowed.

    Example:
        >>> examples = ExampleSet.of("text", ["hi", "hello", "bye"], ["greet", "Greet", "leave"])
        >>> check_examples(examples, Checks()).classes.tolist()
        [0, 0, 1]
    """
    _check_files(examples, checks)
    examples = _with_labels_checked(examples, checks)
    labelled = np.flatnonzero(examples.classes >= 0)
    rows = pd.DataFrame(
        {"content": examples.fingerprints(labelled), "label": examples.classes[labelled]}, labelled
    )
    if new_task:
        _check_shared_by_classes(examples, rows, checks, stops=False)
        return examples
    if examples.medium == "numbers" and len(labelled):
        _check_equal_features(examples, rows, checks)
        _check_leaks(examples, labelled, checks)
    else:
        _check_shared_by_classes(examples, rows, checks)
        _check_repeats(examples, rows, checks)
    if small := int((examples.sizes < least).sum()):
        checks.note(_too_small(counted(small, "class", "classes"), least))
    if unlabelled := len(examples.classes) - len(labelled):
        checks.note(f"Left out: {counted(unlabelled, 'example')} with no class (empty, or -1).")
    return examples


def small_classes(examples: ExampleSet, least: int) -> list[str]:
    """A sentence for an error that names the classes with fewer than `least` examples, if any."""
    small = [examples.names[each] for each in np.flatnonzero(examples.sizes < least)]
    which = f"{counted(len(small), 'class', 'classes')} ({listed(small, 5)})"
    return [_too_small(which, least)] if small else []


def cut_texts(count: int, encoder: str) -> list[str]:
    """A note that `count` texts were longer than the `encoder` reads, if any were."""
    note = (
        f"{counted(count, 'text')} reached the length that {encoder} reads. It ignores whatever "
        "comes after that."
    )
    return [note] if count else []


def _too_small(which: str, least: int) -> str:
    return (
        f"Left out, with too few examples: {which}. A class needs {least}, for its shots and one "
        "to test on. Add examples, or ask for fewer."
    )


def _check_files(examples: ExampleSet, checks: Checks) -> None:
    images = [
        name
        for name in examples.skipped
        if "/" in name and (mimetypes.guess_type(name)[0] or "").startswith("image/")
    ]
    if images:
        checks.fail(
            "skipped_files",
            f"Not in a format that can be read: {counted(len(images), 'image')} "
            f"({listed(images, 3)}). Convert them to PNG or JPEG, or remove them.",
        )
    if examples.skipped:
        wanted = "images" if examples.medium == "image" else ".txt files"
        checks.note(
            f"Skipped: {counted(len(examples.skipped), 'file')}. Only the {wanted} inside class "
            "folders are read."
        )
    if examples.columns or not examples.from_folders:
        return
    outer = pd.Series([name.split("/")[0] for name in examples.names], examples.names, object)
    if outer.duplicated().any():
        inner = list(outer.index[outer == outer[outer.duplicated()].iloc[0]])
        checks.fail(
            "nested_folders",
            f"The examples lie in {counted(len(outer), 'folder')}, such as {listed(inner, 2)}, "
            f"within {counted(outer.nunique(), 'outer folder')}, so either level may be the "
            "classes. If the outer folders are, move each one's files up into it, or list the "
            "files and their classes in a table. As it is, each inner folder would be a class.",
        )


def _with_labels_checked(examples: ExampleSet, checks: Checks) -> ExampleSet:
    names = np.array([*examples.names, ""], object)[examples.classes]
    labels = pd.Series(names, examples.row_index, "str", (examples.columns or ["class"])[0])
    merged = values.merge_spellings(labels, checks)
    if not examples.from_folders:
        values.check_several_labels(merged, checks)
    if merged is labels:
        return examples
    classes, merged_names = pd.factorize(merged.mask(merged == ""), sort=True)
    return replace(examples, classes=classes, names=list(merged_names))


def _check_equal_features(examples: ExampleSet, rows: pd.DataFrame, checks: Checks) -> None:
    """Searches for copies, unless the features take so few values that chance makes them equal."""
    x, classes = examples.stored[rows.index], rows["label"].to_numpy()
    # The columns that vary most are enough to tell examples apart.
    telling = np.argsort(-x[:: max(1, len(x) // 1000)].std(axis=0))[:_TELLING_COLUMNS]
    features = [CodedColumn.of(str(place), x[:, place].astype(float)) for place in telling]
    label = CodedColumn.of("class", classes)
    table = CodedRows(rows.index, task=label, target=label, features=features)
    distinct = np.flatnonzero(~rows.duplicated())

    def equal_by_chance(table: CodedRows, others: float) -> bool:
        chances = [column.take(distinct).chance_to_match for column in table.features]
        return bool(others * np.prod(chances) > MATERIAL_SHARE / 10)

    rounded = coarsely_rounded(table)
    if rounded is not None and not equal_by_chance(rounded, len(distinct)):
        contents = rows.assign(content=rounded.keys(rounded.features))
        _check_shared_by_classes(examples, contents, checks)
    else:
        stops = not equal_by_chance(table, len(distinct))
        _check_shared_by_classes(examples, rows, checks, stops)
    if not equal_by_chance(table, len(distinct) / len(label.values)):
        _check_repeats(examples, rows, checks)


def _check_repeats(examples: ExampleSet, rows: pd.DataFrame, checks: Checks) -> None:
    repeats = rows.index[rows.duplicated()]
    if not len(repeats):
        return
    if len(repeats) < MATERIAL_SHARE * len(rows):
        checks.note(f"Repeated within a class, and kept: {counted(len(repeats), 'example')}.")
        return
    original = (rows == rows.loc[repeats[0]]).all(axis=1).idxmax()
    checks.fail(
        "repeated_rows",
        f"{len(repeats):,} of the {len(rows):,} examples repeat another of their class: "
        f"{examples.place(repeats[0])} is the same as {examples.place(original)}. A copy of a "
        "labelled example is too easy to classify, so the guarantees would be false. Keep each "
        "example once.",
    )


def _check_shared_by_classes(
    examples: ExampleSet, rows: pd.DataFrame, checks: Checks, stops: bool = True
) -> None:
    distinct = rows.drop_duplicates()
    shared = distinct[distinct.duplicated("content", keep=False)]
    if shared.empty:
        return
    count = counted(shared["content"].nunique(), "example")
    in_class = shared["label"].value_counts()
    share = in_class / distinct["label"].value_counts()[in_class.index]
    mostly_shared = share.index[(share > 0.5) & (in_class >= 3)]
    are_many = len(shared) > 4 and len(shared) >= MATERIAL_SHARE * len(rows)
    if stops and (len(mostly_shared) or are_many):
        worst = shared[shared["label"] == share.idxmax()]
        first, second = shared.index[shared["content"] == worst["content"].iloc[0]][:2]
        names = [examples.names[examples.classes[row]] for row in (first, second)]
        checks.fail(
            "copied_tasks",
            f"In two classes or more: {count}. For instance, {examples.place(first)} of "
            f"{names[0]!r} is the same as {examples.place(second)} of {names[1]!r}. Classes that "
            "share examples are not independent, so the guarantees would be false. Merge the "
            "classes, or keep each example in one.",
        )
    checks.note(
        f"In two classes or more: {count}. No model can get both right. Remove them, or merge the "
        "classes."
    )


def _check_leaks(examples: ExampleSet, labelled: np.ndarray, checks: Checks) -> None:
    """Stops at a feature that is the class's number, or that numbers rows sorted by class."""
    classes = examples.classes[labelled]
    count = len(np.unique(classes))
    if count < 3 or len(classes) < 2 * count:
        return
    x = examples.stored[labelled]
    for place in np.flatnonzero(~(x % 1).any(axis=0)):
        column = x[:, place]
        name = repr(examples.columns[place + 1]) if examples.columns else f"x[:, {place}]"
        distinct = len(pd.unique(column))
        if distinct not in (count, len(column)):
            continue
        changes = np.count_nonzero(np.diff(classes[np.argsort(column, kind="stable")]))
        if distinct == count and pd.Series(column).groupby(classes).nunique().max() == 1:
            checks.fail(
                "target_copy",
                f"Column {name} has one value for each class, from {examples.place(labelled[0])} "
                "on, so it gives the class away. Remove it.",
            )
        elif distinct > count and len(column) - changes > _COUNTER_AGREEMENT * (
            len(column) - count
        ):
            checks.fail(
                "row_counter",
                f"Column {name} numbers the rows, from {examples.place(labelled[0])} on, and the "
                "rows are sorted by class, so it gives the class away. Remove it.",
            )
