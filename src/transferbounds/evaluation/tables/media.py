"""A table's texts and images: the pretrained models that read them, and the choice among those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import pandas as pd

from transferbounds.core.device import DeviceSetting
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import DEFAULTS, PLURAL, Medium, Pretrained, find_model
from transferbounds.core.words import counted
from transferbounds.data.cells import as_text
from transferbounds.data.examples import table_examples
from transferbounds.data.media import image_paths, strings, texts_in
from transferbounds.data.table_columns import TableColumns, UsableRows
from transferbounds.evaluation.quick_model import quick_loss
from transferbounds.evaluation.table_split import first_tasks
from transferbounds.features.embedded import EmbeddedValues
from transferbounds.features.pretrained.embed import embed_examples
from transferbounds.tasks.splitting import SplitRule


@dataclass(frozen=True)
class EmbeddedColumns:
    """A table's columns of texts and images, as the chosen encoders see them."""

    values: list[EmbeddedValues] = field(default_factory=list)
    encoders: dict[str, Pretrained] = field(default_factory=dict)
    """The chosen one, for texts and for images."""
    choosing_tasks: int = 0
    """How many training tasks chose them."""
    notes: list[str] = field(default_factory=list)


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
        encoder = find_model(name)
        if encoder.medium not in found:
            column, medium = next(iter(media.items()))
            raise InputError(
                f"The encoder {name!r} reads {PLURAL[encoder.medium]}, but {column!r} holds "
                f"{PLURAL[medium]}. Choose an encoder for those, such as {DEFAULTS[medium]}, or "
                f"name a column in --{encoder.medium}."
            )
        found[encoder.medium].append(encoder)
    return {medium: each or [find_model(DEFAULTS[medium])] for medium, each in found.items()}


def embed_column(
    column: pd.Series, encoder: Pretrained, device: DeviceSetting, cache: bool = True
) -> tuple[EmbeddedValues, list[str]]:
    """The features of a column's distinct values, and what the user should know about them."""
    name, distinct = str(column.name), column.drop_duplicates().sort_values()
    examples = table_examples(distinct.to_frame(), Path(), None, **{encoder.medium: name})
    features, cut = embed_examples(examples, encoder, device=device, cache=cache)
    note = (
        f"Column {name!r} has {counted(cut, 'text')} too long for the encoder, which reads only "
        "the beginning of each."
    )
    return EmbeddedValues(name, pd.Index(distinct), features), [note] if cut else []


def embed_columns(
    frame: pd.DataFrame,
    columns: TableColumns,
    encoders: Mapping[str, Sequence[Pretrained]],
    rule: SplitRule,
    device: DeviceSetting,
) -> EmbeddedColumns:
    """Embeds with every encoder, and keeps the best by a quick model on training tasks."""
    if not columns.media:
        return EmbeddedColumns()
    rows = UsableRows.of(frame, columns)
    embedded = {
        (name, encoder.name): embed_column(rows.frame[name], encoder, device)
        for name, medium in columns.media.items()
        for encoder in encoders[medium]
    }

    def using(chosen: dict[str, Pretrained], choosing_tasks: int = 0) -> EmbeddedColumns:
        parts = [embedded[name, chosen[medium].name] for name, medium in columns.media.items()]
        notes = [note for _, own_notes in parts for note in own_notes]
        return EmbeddedColumns([values for values, _ in parts], chosen, choosing_tasks, notes)

    choices = [dict(zip(encoders, each, strict=True)) for each in product(*encoders.values())]
    if len(choices) == 1:
        return using(choices[0])
    losses = []
    for choice in choices:
        tasks = first_tasks(rows, columns, rule, using(choice).values)
        losses.append(quick_loss(tasks, rule.min_rows - 1, rule.seed))
    return using(choices[losses.index(min(losses))], len(tasks))
