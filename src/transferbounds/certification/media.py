"""A table's texts and images, and the pretrained models that read them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from transferbounds.certification.stored_encoder import StoredEncoder, stored_encoder
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import DEFAULTS, PLURAL, Medium, Pretrained, find_model
from transferbounds.core.words import counted
from transferbounds.data.cells import as_text
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import table_examples
from transferbounds.data.media import image_paths, strings, texts_in
from transferbounds.features.embedded import EmbeddedValues


def checked_values(column: pd.Series, medium: Medium, folder: Path) -> pd.Series:
    """Texts as written, or images by their absolute paths, which start at `folder`."""
    cells = strings(column)
    distinct = cells.drop_duplicates()
    if medium == "text":
        texts_in(distinct)
        return cells
    paths = [str(path.resolve()) for path in image_paths(distinct, folder)]
    return as_text(cells.map(dict(zip(distinct, paths, strict=True))))


def encoders_for(media: Mapping[str, Medium], names: Sequence[str]) -> dict[str, list[Pretrained]]:
    """For each medium of these columns, the named models that read it, or else its default."""
    found: dict[str, list[Pretrained]] = {medium: [] for medium in media.values()}
    for name in dict.fromkeys(names):
        if (encoder := find_model(name)).medium not in found:
            column, medium = next(iter(media.items()))
            raise InputError(
                f"The encoder {name!r} reads {PLURAL[encoder.medium]}, but {column!r} holds "
                f"{PLURAL[medium]}. Choose an encoder for those, such as {DEFAULTS[medium]}, or "
                f"name a column in --{encoder.medium}."
            )
        found[encoder.medium].append(encoder)
    return {medium: each or [find_model(DEFAULTS[medium])] for medium, each in found.items()}


@dataclass(frozen=True)
class EncodedColumn(StoredEncoder):
    column: str
    medium: Medium

    @classmethod
    def of(cls, column: str, encoder: Pretrained) -> "EncodedColumn":
        return cls(**vars(stored_encoder(encoder)), column=column, medium=encoder.medium)


def embed_again(
    columns: Sequence[EncodedColumn], frame: pd.DataFrame
) -> tuple[list[EmbeddedValues], list[str]]:
    """The features of a new table's distinct values, and what the user should know."""
    if not columns:
        return [], []
    from transferbounds.features.pretrained.loading import load

    examples: list[ExampleSet] = []
    for each in columns:
        distinct = frame[[each.column]].drop_duplicates()
        examples.append(table_examples(distinct, Path(), None, **{each.medium: each.column}))
        examples[-1].check_images()
    encoders = {each.medium: each for each in columns}
    models = {medium: load(each.encoder()) for medium, each in encoders.items()}
    found, notes = [], []
    for each, own in zip(columns, examples, strict=True):
        model = models[each.medium]
        before, values = model.cut, pd.Index(frame[each.column].unique())
        found.append(EmbeddedValues(each.column, values, model.features(own.items())))
        notes += cut_note(each.column, model.cut - before)
    return found, notes


def cut_note(column: str, count: int) -> list[str]:
    note = (
        f"Column {column!r} has {counted(count, 'text')} too long for the encoder, which reads "
        "only the beginning of each."
    )
    return [note] if count else []
