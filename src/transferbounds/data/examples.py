"""Reads examples of classes from a table, an npz file, class folders or a known data set."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.examples import Examples
from transferbounds.data.cells import as_labels, parse_numbers
from transferbounds.data.class_folders import folder_examples
from transferbounds.data.example_arrays import as_pictures, read_arrays, shipped_images
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.media import StoredFile, checked_text, image_paths, texts_in
from transferbounds.data.names import find_column, row_labels
from transferbounds.data.read import read_table


def is_table(path: Path) -> bool:
    """Whether `path` is to be read as a table, and not as class folders or arrays."""
    return not path.is_dir() and path.suffix.lower() not in (".zip", ".npz")


def read_examples(spec: Examples) -> ExampleSet:
    """The examples that `spec` names, before any check of the data."""
    return _read(spec).first(spec.per_class)


def listed_images(spec: Examples) -> list[Path]:
    """The files that a table's column of images names."""
    return [Path(file.name) for file in read_examples(spec).stored]


def _read(spec: Examples) -> ExampleSet:
    path = spec.path
    named = [spec.label, spec.text, spec.image, *(spec.features or ())]
    if path and not spec.dataset and is_table(path):
        frame = read_table(path, [name for name in named if name])
        return table_examples(frame, path.parent, spec.label, spec.text, spec.image, spec.features)
    is_arrays = path is not None and path.is_file() and path.suffix.lower() == ".npz"
    # In an npz file, `label` names the array of classes.
    if spec.text or spec.image or spec.features or (spec.label and not is_arrays):
        raise InputError(f"{spec.dataset or path} is no table, and has no columns. Name none.")
    if path is None:
        return array_examples(*shipped_images(str(spec.dataset)), spec.dataset)
    if spec.dataset:
        return _clinc(path)
    if is_arrays:
        return array_examples(*read_arrays(path, spec.label or "y"), path)
    return folder_examples(path)


def _clinc(path: Path) -> ExampleSet:
    try:
        parts = json.loads(path.read_bytes())
        texts, labels = zip(*parts["train"], *parts["val"], *parts["test"], strict=True)
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path} is damaged, or is not CLINC150. Delete or replace it.") from None
    return ExampleSet.of("text", texts, labels)


def array_examples(x: np.ndarray, y: np.ndarray | pd.Series, origin: object) -> ExampleSet:
    """Texts, pixels or features `x` with the classes `y`. Messages name their `origin`."""
    if x.dtype.kind == "U":
        texts = [checked_text(str(text), f"{origin}: x[{row}]") for row, text in enumerate(x)]
        return ExampleSet.of("text", texts, y)
    pictures = as_pictures(x, origin)
    if pictures is None:
        return ExampleSet.of("numbers", x, y)
    return ExampleSet.of("image", pictures, y)


def table_examples(
    frame: pd.DataFrame,
    folder: Path,
    label: str | None,
    text: str | None = None,
    image: str | None = None,
    features: Sequence[str] | None = None,
) -> ExampleSet:
    """The examples in a table, one for each row.

    Args:
        frame: The table.
        folder: Where the paths of its images start.
        label: The column of classes, if there is one.
        text: The column of texts.
        image: Or the column of image files.
        features: Or the numeric columns; by default all but the label.

    Raises:
        InputError: If a column is absent, or an example is empty or unreadable.
    """
    label = label and find_column(label, frame)
    labels = _table_labels(frame[label]) if label else pd.Series("", frame.index)
    others = [name for name in frame if name not in {label, *row_labels(frame)}]
    chosen = [text] if text else [image] if image else features or others
    names = [find_column(name, frame) for name in chosen]
    if not names or label in names:
        raise InputError(f"The table needs a column of examples other than {label!r}. Name one.")
    used = [label or "", *names]
    if text:
        return ExampleSet.of("text", texts_in(frame[names[0]]), labels, used)
    if image:
        files = [*map(StoredFile.at, image_paths(frame[names[0]], folder))]
        return ExampleSet.of("image", files, labels, used)
    advice = "If the column holds text or the paths of images, name it as `text` or `image`."
    numbers = parse_numbers(frame[names], required=names, advice=advice)
    x = np.column_stack([numbers[name] for name in names])
    if not np.isfinite(x).all():
        row, column = np.argwhere(~np.isfinite(x))[0]
        raise InputError(
            f"Row {frame.index[row]} has no value for {names[column]!r}. "
            "Fill it in, or remove the row."
        )
    return ExampleSet.of("numbers", x, labels, used)


def _table_labels(column: pd.Series) -> pd.Series:
    """The labels, with -1 read as no label, as Hugging Face's data sets and scikit-learn mean it.

    It is a class where the labels are ±1, where others are negative too, and where it is one of
    a few classes beside empty cells, which then mark the rows with no label.
    """
    labels = as_labels(column)
    others = set(labels.unique()) - {"-1"}
    has_negatives = any(re.fullmatch(r"-\d+", name) for name in others)
    if others - {""} == {"1"} or has_negatives or ("" in others and len(others) <= 3):
        return labels
    return labels.mask(labels == "-1", "")
