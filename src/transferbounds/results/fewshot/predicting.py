"""Labels a table's unlabelled rows from its labelled ones, as one task of new classes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from transferbounds.core.device import DeviceSetting
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import PLURAL
from transferbounds.core.words import counted, listed
from transferbounds.data.cells import as_text
from transferbounds.data.checks import Checks, check_examples
from transferbounds.data.checks.examples import cut_texts
from transferbounds.data.example_arrays import as_pictures, read_arrays
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import array_examples, table_examples
from transferbounds.data.given import Location, folder_of, read_given
from transferbounds.data.names import find_column, match_column, row_labels
from transferbounds.features.pretrained.embed import embed_examples
from transferbounds.learners.episodic.catalogue import restored
from transferbounds.learners.protocols import Support, embedded
from transferbounds.results.fewshot.model import FewshotDescription, FewshotModel

# Allowing one of these checks says how labels are to be read, so it carries over to `predict`.
_READINGS = ("spellings", "several_values")
# Pixels on another scale are suspected once the brightest differs by this factor.
_OTHER_SCALE = 4


def label_rows(
    saved: FewshotModel,
    table: pd.DataFrame | Location,
    *,
    coverage: float | None = None,
    allow: Sequence[str] = (),
    device: DeviceSetting = "auto",
) -> tuple[pd.DataFrame, list[str]]:
    """Predicts the class of each row that has none.

    Args:
        saved: The certified model.
        table: One task: some labelled rows of each class, and the rows to predict.
        coverage: If given, add sets that hold a row's class with this chance.
        allow: Checks of the labels to go on past.
        device: Where an encoder or a network runs.

    Returns:
        The table with a `prediction` and its `probability`, and with `coverage` a
        `prediction_set`; and notes for the user. A labelled row keeps its class, with the
        probability 1. A model of version 0.1 gives the prediction alone.

    Raises:
        InputError: If the table does not fit the model, or the coverage cannot be reached.
    """
    description, calibration = saved.description, saved.calibration
    if coverage is not None and calibration is None:
        raise InputError(
            "This model is from a release that made no prediction sets. Run `fewshot` again, or "
            "leave out `coverage`."
        )
    frame, label, examples = _read_task(description, table)
    inherited = [name for name in saved.certificate.get("allowed", ()) if name in _READINGS]
    checks = Checks([*allow, *inherited])
    examples = check_examples(examples, checks, new_task=True)
    if len(examples.names) < 2:
        raise InputError(
            f"Column {label!r} names {counted(len(examples.names), 'class', 'classes')}. Label "
            "some examples of two classes or more, and leave the other cells empty."
        )
    notes = [*_differences_from_certified(description, examples), *checks.notes]
    y, known = examples.classes, examples.classes >= 0
    predicted, probability = y.copy(), np.ones(len(y))
    in_set = y[:, None] == np.arange(len(examples.names))

    if known.all():
        notes.append(f"Every row has a class. Leave {label!r} empty where you want a prediction.")
    else:
        features, cut_notes = _features(description, examples, device)
        notes += cut_notes
        with restored(saved.certificate["learner"], saved.arrays, device) as model:
            x = embedded(model, features)
            (scores,) = model.adapt(Support(x[None, known], y[None, known]), x[None, ~known])
        predicted[~known] = scores.argmax(axis=1)
        if calibration:
            most_shots = int(examples.sizes.max())
            probability[~known] = calibration.probabilities(scores, most_shots).max(axis=1)
        if calibration and coverage is not None:
            in_set[~known] = calibration.near_classes(x[known], y[known], x[~known], coverage)
            belongs = in_set.any(axis=1)
            in_set[belongs, predicted[belongs]] = True
            notes += _empty_sets(int((~belongs).sum()), coverage)

    given = table if isinstance(table, pd.DataFrame) else frame.reset_index(drop=True)
    # Each class as the table itself spells it.
    first_rows = np.flatnonzero(known)[np.unique(y[known], return_index=True)[1]]
    spelled = given.iloc[first_rows, list(frame).index(label)]
    added = {"prediction": spelled.array[predicted]}
    if calibration:
        added["probability"] = probability
    if coverage is not None:
        names = np.array(examples.names, object)
        added["prediction_set"] = ["|".join(names[members]) for members in in_set]
    if taken := [name for name in added if name in frame]:
        raise InputError(f"The table already has a column {taken[0]!r}. Rename or remove it.")
    return given.assign(**added), notes


def _features(
    description: FewshotDescription, examples: ExampleSet, device: DeviceSetting
) -> tuple[np.ndarray, list[str]]:
    if description.encoder is None:
        return examples.numbers(np.arange(len(examples.classes)), description.image), []
    encoder = description.encoder.encoder()
    features, cut = embed_examples(examples, encoder, device=device, cache=False)
    return features, cut_texts(cut, encoder.name)


def _empty_sets(count: int, coverage: float) -> list[str]:
    note = (
        f"Unlike every class: {counted(count, 'row')}. There `prediction_set` is empty, and "
        "`prediction` only names the nearest class. On average this also happens to up to "
        f"{100 * (1 - coverage):.3g}% of the rows that do belong to a class."
    )
    return [note] if count else []


def _read_task(
    description: FewshotDescription, table: pd.DataFrame | Location
) -> tuple[pd.DataFrame, str, ExampleSet]:
    """The table, its column of classes, and its examples."""
    path = None if isinstance(table, pd.DataFrame) else Path(str(table)).expanduser()
    if path and path.suffix.lower() == ".npz" and path.is_file():
        x, y = read_arrays(path, "y")
        frame = pd.DataFrame({"y": y})
        return frame, "y", _as_trained(description, array_examples(x, frame["y"], path))
    frame, folder = read_given(table, description.columns[:20]), folder_of(table)
    try:
        if description.columns:
            label, *columns = [find_column(name, frame) for name in description.columns]
        else:
            label, *columns = _guess_columns(description, frame)
    except InputError as error:
        raise InputError(f"{error} The model needs that column: add it, or rename yours.") from None
    if description.medium == "numbers" or len(columns) > 1:
        examples = table_examples(frame, folder, label, features=columns)
    else:
        examples = table_examples(frame, folder, label, **{description.medium: columns[0]})
    return frame, label, _as_trained(description, examples)


def _guess_columns(description: FewshotDescription, frame: pd.DataFrame) -> list[str]:
    """The label's column and then the examples', for a model that came from folders or arrays."""
    names = [name for name in frame if name not in row_labels(frame)]
    label = _first_match(("label", "class", "y"), names)
    if label is None:
        with_gaps = [name for name in names if (as_text(frame[name]) == "").any()]
        if len(with_gaps) != 1:
            raise InputError("No column is called 'label', to hold the classes that you know.")
        label = with_gaps[0]
    others = [name for name in names if name != label]
    has_all_pixels = description.image is not None and len(others) == np.prod(description.image)
    if description.medium == "numbers" or len(others) == 1 or has_all_pixels:
        return [label, *others]
    column = _first_match((description.medium, "path", "file"), others)
    return [label, column or find_column(description.medium, others)]


def _first_match(usual_names: Sequence[str], columns: list[str]) -> str | None:
    matches = (match_column(name, columns) for name in usual_names)
    return next((match for match in matches if match), None)


def _as_trained(description: FewshotDescription, examples: ExampleSet) -> ExampleSet:
    """The examples in the medium that the model reads. Rows of numbers may be flat pixels."""
    x, image, width = examples.stored, description.image, description.width
    if image and examples.medium == "numbers" and x.shape[1] == np.prod(image):
        pictures = as_pictures(x.reshape(-1, image[1], image[2], image[0]), "The table")
        return replace(examples, medium="image", stored=np.asarray(pictures))
    if examples.medium != description.medium or (width and x.shape[1] != width):
        reads = f"rows of {width} numbers" if width else PLURAL[description.medium]
        raise InputError(f"The model reads {reads}, and these examples are not. Give it such ones.")
    return examples


def _differences_from_certified(
    description: FewshotDescription, examples: ExampleSet
) -> Iterator[str]:
    """A sentence for each way in which this task is not one that the guarantees speak of."""
    ways, shots = description.certificate["ways"], description.certificate["shots"]
    sizes = examples.sizes
    if len(sizes) != ways:
        outlook = " More classes usually mean more errors." if len(sizes) > ways else ""
        yield (
            f"The table has {len(sizes)} classes, and the limits on the error are for {ways} ways, "
            f"so they do not apply.{outlook}"
        )
    if (sizes != shots).any():
        low, high = sizes.min(), sizes.max()
        each = f"{low} to {high} labelled examples"
        if low == high:
            each = counted(low, "labelled example")
        outlook = " More examples usually help." if low >= shots else ""
        yield (
            f"The classes have {each} each, and the limits on the error are for "
            f"{counted(shots, 'shot')}, so they do not apply. All are used.{outlook}"
        )
    then, now = description.brightest, examples.brightest
    if then is not None and now is not None and max(then, now) > _OTHER_SCALE * min(then, now):
        yield (
            f"These pixels reach {now} of 255, and those in training {then}. If their scales "
            "differ, the predictions are poor: give values from 0 to 1."
        )
    seen = sorted(set(examples.names) & set(description.seen))
    adds_one_class = len(seen) == len(sizes) - 1 and "added_class_upper" in description.certificate
    if seen and not adds_one_class:
        yield (
            f"The model was trained or chosen on classes named {listed(seen, 5)}. The guarantees "
            "speak of classes that it never saw."
        )
