"""Labels a table's unlabelled rows from its labelled ones, as one task."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from transferbounds.certification.episodic.model_file import FewshotModel
from transferbounds.certification.episodic.new_task import read_task
from transferbounds.core.errors import InputError
from transferbounds.core.words import counted, listed
from transferbounds.data.example_doubts import cut_texts, in_two_classes
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.given import Location
from transferbounds.features.pretrained.stored import StoredEncoder
from transferbounds.learners.episodic.catalogue import restore
from transferbounds.learners.protocols import Support, embedded


def label_rows(
    saved: FewshotModel, table: pd.DataFrame | Location
) -> tuple[pd.DataFrame, list[str]]:
    """The table with a `prediction`, and what the user should know. A known label is kept."""
    frame, label, examples = read_task(saved, table)
    if "prediction" in frame:
        raise InputError("The table already has a column 'prediction'. Rename or remove it.")
    y, known = examples.classes, examples.classes >= 0
    if len(examples.names) < 2:
        raise InputError(
            f"Column {label!r} names {counted(len(examples.names), 'class', 'classes')}. Label "
            "some examples of two classes or more, and leave the other cells empty."
        )
    notes, predicted = [*_task_notes(saved, examples), *in_two_classes(examples)], y.copy()
    if known.all():
        notes.append(f"Every row has a class. Leave {label!r} empty where you want a prediction.")
    else:
        model = restore(saved.certificate["learner"], saved.arrays)
        x = embedded(model, _features(saved, examples, notes))
        scores = model.adapt(Support(x[None, known], y[None, known]), x[None, ~known])
        predicted[~known] = scores[0].argmax(1)
    # Each class as the table itself spells it.
    first = np.flatnonzero(known)[np.unique(y[known], return_index=True)[1]]
    given = table if isinstance(table, pd.DataFrame) else frame.reset_index(drop=True)
    spelled = given.iloc[first[predicted], list(frame).index(label)]
    return given.assign(prediction=spelled.array), notes


def _features(saved: FewshotModel, examples: ExampleSet, notes: list[str]) -> np.ndarray:
    if saved.encoder is None:
        shape = (saved.image[0], saved.image[1], saved.image[2]) if saved.image else None
        return examples.numbers(np.arange(len(examples.classes)), shape)
    encoder = StoredEncoder(**saved.encoder).encoder()
    examples.check_images()
    from transferbounds.features.pretrained.loading import load

    model = load(encoder)
    x = model.features(examples.items())
    notes += cut_texts(model.cut, encoder.name)
    return x


def _task_notes(saved: FewshotModel, examples: ExampleSet) -> Iterator[str]:
    ways, shots = saved.certificate["ways"], saved.certificate["shots"]
    sizes = np.bincount(examples.classes[examples.classes >= 0])
    if len(sizes) != ways:
        yield (
            f"The table has {len(sizes)} classes, and the guarantees are for {ways} ways, so they "
            f"do not apply.{' More classes usually mean more errors.' * (len(sizes) > ways)}"
        )
    if (sizes != shots).any():
        low, high = sizes.min(), sizes.max()
        each = (
            f"{low} to {high} labelled examples" if low < high else counted(low, "labelled example")
        )
        yield (
            f"The classes have {each} each, and the guarantees are for {counted(shots, 'shot')}, "
            f"so they do not apply. All are used{'; more usually help' * bool(low >= shots)}."
        )
    then, now = saved.brightest, examples.brightest
    if then is not None and now is not None and max(then, now) > 4 * min(then, now):
        yield (
            f"These pixels reach {now} of 255, and those in training {then}. If their scales "
            "differ, the predictions are poor: give values from 0 to 1."
        )
    if seen := sorted(set(examples.names) & set(saved.seen)):
        yield (
            f"The model was trained or chosen on classes named {listed(seen, 5)}. The guarantees "
            "speak of classes that it never saw."
        )
