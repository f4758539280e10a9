"""Signs that examples of classes do not mean what they were read as."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from transferbounds.core.words import counted, listed
from transferbounds.data.doubts import spellings
from transferbounds.data.example_set import ExampleSet


def class_doubts(examples: ExampleSet, least: int = 0) -> Iterator[str]:
    """What is left out, and signs that held-out classes are not as new as they seem."""
    yield from small_classes(examples, least)
    yield from in_two_classes(examples)
    yield from spellings((examples.columns or ["class"])[0], examples.names)
    ends = pd.Series({name: name.rpartition("/")[2] for name in examples.names}, dtype=object)
    if not examples.columns and ends.duplicated().any():
        alike = listed(list(ends.index[ends == ends[ends.duplicated()].iloc[0]]), 2)
        yield (
            f"Folders of the same name were taken as different classes, such as {alike}. If they "
            "are one class, merge them, or the guarantees do not hold."
        )
    if unlabelled := int((examples.classes < 0).sum()):
        yield f"Left out: {counted(unlabelled, 'example')} with no class."


def small_classes(examples: ExampleSet, least: int) -> Iterator[str]:
    if small := [examples.names[each] for each in np.flatnonzero(examples.sizes < least)]:
        yield (
            f"Left out, with too few examples: {counted(len(small), 'class', 'classes')} "
            f"({listed(small, 5)}). A class needs {least}, for its shots and one to test on. "
            "Add examples, or ask for fewer."
        )


def in_two_classes(examples: ExampleSet) -> Iterator[str]:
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


def cut_texts(count: int, encoder: str) -> Iterator[str]:
    if count:
        yield (
            f"{counted(count, 'text')} reached the length that {encoder} reads. It ignores "
            "whatever comes after that."
        )
