"""Reads one task for `predict`: examples of new classes, some of them labelled."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from transferbounds.certification.episodic.model_file import FewshotModel
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import PLURAL
from transferbounds.data.cells import as_text
from transferbounds.data.example_arrays import as_pictures, read_arrays
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import array_examples, table_examples
from transferbounds.data.given import Location, folder_of, read_given
from transferbounds.data.names import find_column, match_column, row_labels


def read_task(
    saved: FewshotModel, table: pd.DataFrame | Location
) -> tuple[pd.DataFrame, str, ExampleSet]:
    """The table, its column of classes, and its examples."""
    path = None if isinstance(table, pd.DataFrame) else Path(str(table)).expanduser()
    if path and path.suffix.lower() == ".npz" and path.is_file():
        x, y = read_arrays(path, "y")
        frame = pd.DataFrame({"y": y})
        return frame, "y", _as_trained(saved, array_examples(x, frame["y"], path))
    frame, folder = read_given(table, saved.columns[:20]), folder_of(table)
    try:
        label, *columns = [find_column(name, frame) for name in saved.columns] or _guessed(
            saved, frame
        )
    except InputError as error:
        raise InputError(f"{error} The model needs that column: add it, or rename yours.") from None
    if saved.medium == "numbers" or len(columns) > 1:
        examples = table_examples(frame, folder, label, features=columns)
    else:
        examples = table_examples(frame, folder, label, **{saved.medium: columns[0]})
    return frame, label, _as_trained(saved, examples)


def _guessed(saved: FewshotModel, frame: pd.DataFrame) -> list[str]:
    """For a model that came from folders or arrays, and so knows no column by name."""
    names = [name for name in frame if name not in row_labels(frame)]
    with_gaps = [name for name in names if (as_text(frame[name]) == "").any()]
    usual = (match_column(name, names) for name in ("label", "class", "y"))
    label = next(filter(None, usual), with_gaps[0] if len(with_gaps) == 1 else None)
    if label is None:
        raise InputError("No column is called 'label', to hold the classes that you know.")
    others = [name for name in names if name != label]
    wanted = saved.width or (saved.image and int(np.prod(saved.image)))
    if saved.medium == "numbers" or len(others) in (1, wanted):
        return [label, *others]
    usual = (match_column(name, others) for name in (saved.medium, "path", "file"))
    return [label, next(filter(None, usual), None) or find_column(saved.medium, others)]


def _as_trained(saved: FewshotModel, examples: ExampleSet) -> ExampleSet:
    x = examples.stored
    if saved.image and examples.medium == "numbers" and x.shape[1] == np.prod(saved.image):
        channels, height, width = saved.image
        pictures = as_pictures(x.reshape(-1, height, width, channels), "The table")
        return replace(examples, medium="image", stored=np.asarray(pictures))
    if examples.medium != saved.medium or (saved.width and x.shape[1] != saved.width):
        held = f"rows of {saved.width} numbers" if saved.width else PLURAL[saved.medium]
        raise InputError(f"The model reads {held}, and these examples are not. Give it such ones.")
    return examples
