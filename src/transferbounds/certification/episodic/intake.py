"""Reads the user's examples, finds the encoders, and says what looks wrong, before any job."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.certification.episodic.options import FewshotOptions
from transferbounds.core.downloads import CLINC150
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import DEFAULTS, Pretrained, check_medium, find_model
from transferbounds.data.doubts import names_rows
from transferbounds.data.example_doubts import class_doubts, small_classes
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import is_table, read_examples, table_examples
from transferbounds.data.given import Location, folder_of, read_given
from transferbounds.pipeline.planner.documents import validate
from transferbounds.results.study import TABLE
from transferbounds.tasks.class_split import split_classes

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
    least = options.shots + 1
    warnings = [*class_doubts(examples, least), *_row_numbers(examples, table)]
    try:
        classes = split_classes(np.flatnonzero(examples.sizes >= least), options.ways, options.seed)
    except InputError as error:
        small = small_classes(examples, least)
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


def _row_numbers(examples: ExampleSet, table: pd.DataFrame | None) -> Iterator[str]:
    if table is not None and examples.medium == "numbers":
        for name in (name for name in examples.columns[1:] if names_rows(table[name])):
            yield (
                f"Column {name!r} seems to number the rows, and was used as a feature. If rows are "
                "sorted by class it gives the answer away, and the guarantees mislead. Remove it."
            )
