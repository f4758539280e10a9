"""Reads the user's examples, finds the encoders, and says what looks wrong, before any job."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.certification.episodic.options import FewshotOptions
from transferbounds.certification.folder import TABLE
from transferbounds.certification.intake import Location, folder_of, read_given
from transferbounds.certification.wording import counted, listed
from transferbounds.core.downloads import CLINC150
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.examples import Examples
from transferbounds.core.supplies import DEFAULTS, Pretrained, check_medium, find_model
from transferbounds.learning.episodic.class_split import split_classes
from transferbounds.planner.documents import validate
from transferbounds.tables.doubts import names_rows, spellings
from transferbounds.tables.example_set import ExampleSet
from transferbounds.tables.examples import is_table, read_examples, table_examples

NO_ENCODER = "none"
_DATA_SETS = ("clinc150", "digits", "mnist")


@dataclass(frozen=True)
class ClassIntake:
    options: FewshotOptions
    examples: ExampleSet
    settings: dict[str, Any]
    """Where a study finds the examples."""
    table: pd.DataFrame | None
    """The columns that are used, if they came from a table. The study reads a copy of them."""
    encoders: dict[str, Pretrained | None]
    classes: dict[str, np.ndarray]
    """By role."""
    warnings: list[str]

    def names(self, *roles: str) -> list[str]:
        return sorted(self.examples.names[each] for role in roles for each in self.classes[role])


def take_in_classes(data: pd.DataFrame | Location, options: FewshotOptions) -> ClassIntake:
    examples, settings, table = _read(data, options)
    sizes = np.bincount(examples.classes[examples.classes >= 0], minlength=len(examples.names))
    warnings = [*_small_classes(examples, sizes, options.shots), *example_warnings(examples)]
    warnings += _doubts(examples, table)
    if unlabelled := int((examples.classes < 0).sum()):
        warnings.append(f"Left out: {counted(unlabelled, 'example')} with no class.")
    try:
        classes = split_classes(np.flatnonzero(sizes > options.shots), options.ways, options.seed)
    except InputError as error:
        small = _small_classes(examples, sizes, options.shots)
        raise InputError(" ".join([str(error), *small])) from None
    encoders = _encoders(options.encoder, examples)
    return ClassIntake(options, examples, settings, table, encoders, classes, warnings)


def _read(data: Any, o: FewshotOptions) -> tuple[ExampleSet, dict[str, Any], pd.DataFrame | None]:
    path = Path(data).expanduser() if isinstance(data, str | PathLike) else None
    settings: dict[str, Any] = {"label": o.label, "text": o.text, "image": o.image}
    settings = {key: value for key, value in settings.items() if value is not None}
    if path and str(data) in _DATA_SETS and not path.exists():
        settings["dataset"] = str(data)
    elif path and not path.exists():
        raise InputError(f"{path} does not exist. Name a table, an npz file, a folder or a zip.")
    elif path and path.name == CLINC150.file:
        settings |= {"dataset": "clinc150", "path": str(path.absolute())}
    elif path and not is_table(path):
        if o.out and o.out.expanduser().resolve().is_relative_to(path.resolve()):
            raise InputError(f"{o.out} lies inside the data. Choose a folder beside it.")
        settings["path"] = str(path.absolute())
    else:
        return _from_table(read_given(data, [*settings.values()]), folder_of(data), o)
    return read_examples(validate(Examples, settings)), settings, None


def _from_table(
    frame: pd.DataFrame, folder: Path, o: FewshotOptions
) -> tuple[ExampleSet, dict[str, Any], pd.DataFrame]:
    if o.label is None:
        raise InputError(f"Name the column of classes with --label. {suggest('', frame)}")
    examples = table_examples(frame, folder, o.label, o.text, o.image)
    label, *columns = examples.columns
    settings, table = {"path": TABLE, "label": label}, frame[list(examples.columns)]
    if examples.medium != "numbers":
        settings[examples.medium] = columns[0]
    if examples.in_files:
        table = table.assign(
            **{columns[0]: [str(Path(f.name).absolute()) for f in examples.stored]}
        )
    return examples, settings, table


def _encoders(names: list[str] | None, examples: ExampleSet) -> dict[str, Pretrained | None]:
    """Arrays are taken as they are, unless an encoder is named."""
    needs_one = examples.medium == "text" or examples.in_files
    found: dict[str, Pretrained | None] = {}
    for name in names or [DEFAULTS[examples.medium] if needs_one else NO_ENCODER]:
        if name.casefold() != NO_ENCODER:
            found[name] = model = find_model(name)
            check_medium(model, examples.medium)
        elif examples.medium == "text":
            raise InputError(f"Texts need an encoder, such as {DEFAULTS['text']}.")
        else:
            found[NO_ENCODER] = None
    return found


def _small_classes(examples: ExampleSet, sizes: np.ndarray, shots: int) -> Iterator[str]:
    if small := [examples.names[each] for each in np.flatnonzero(sizes <= shots)]:
        yield (
            f"Left out, with too few examples: {counted(len(small), 'class', 'classes')} "
            f"({listed(small, 5)}). A class needs {shots + 1}: its shots, and one to test on. "
            "Add examples, or lower `shots`."
        )


def _doubts(examples: ExampleSet, table: pd.DataFrame | None) -> Iterator[str]:
    """Signs that the held-out classes are not as new to the model as they seem."""
    label, *columns = examples.columns or ["class"]
    yield from spellings(label, examples.names)
    ends = pd.Series({name: name.rpartition("/")[2] for name in examples.names}, dtype=object)
    if table is None and ends.duplicated().any():
        alike = listed(list(ends.index[ends == ends[ends.duplicated()].iloc[0]]), 2)
        yield (
            f"Folders of the same name were taken as different classes, such as {alike}. If they "
            "are one class, merge them, or the guarantees do not hold."
        )
    if table is not None and examples.medium == "numbers":
        for name in (name for name in columns if names_rows(table[name])):
            yield (
                f"Column {name!r} seems to number the rows, and was used as a feature. If rows are "
                "sorted by class it gives the answer away, and the guarantees mislead. Remove it."
            )


def example_warnings(examples: ExampleSet) -> Iterator[str]:
    if twice := examples.in_two_classes():
        rows = twice[0]
        first = examples.stored[rows[0]]
        which = f"number {rows[0] + 1}"
        if examples.medium == "text" or examples.in_files:
            which = first.name if examples.in_files else repr(first[:80])
        names = sorted({examples.names[each] for each in examples.classes[rows]})
        yield (
            f"In two classes or more: {counted(len(twice), 'example')}, such as {which} in "
            f"{listed(names, 3)}. No model can get both right, and classes that share examples "
            "are not independent. Remove them, or merge the classes."
        )


def cut_warnings(count: int, encoder: str) -> Iterator[str]:
    if count:
        yield (
            f"{counted(count, 'text')} reached the length that {encoder} reads. It ignores "
            "whatever comes after that."
        )
