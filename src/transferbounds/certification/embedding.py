"""Embeds a table's columns of texts and images, and chooses among the pretrained models."""

from dataclasses import replace
from itertools import product

import pandas as pd

from transferbounds.certification.folder import Folder
from transferbounds.certification.intake import Intake, checked
from transferbounds.certification.media import cut_note
from transferbounds.certification.results import run_embedding
from transferbounds.core.artifacts.embeddings import read_embedding
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.core.words import counted
from transferbounds.data.frames import write_copy
from transferbounds.evaluation.candidate import tuning_labels
from transferbounds.evaluation.encoder_choice import quick_loss
from transferbounds.evaluation.prepare import first_tasks, prepare
from transferbounds.features.embedded import EmbeddedValues
from transferbounds.pipeline.kinds.table.specs import EmbeddedColumn


def embed(folder: Folder, intake: Intake) -> Intake:
    """With those columns among the features, as the best model of each medium sees them."""
    media, o = intake.columns.media, intake.options
    if not media:
        return intake
    found: dict[tuple[str, str], EmbeddedValues] = {}
    cut: dict[tuple[str, str], int] = {}
    for name, file in intake.value_files.items():
        # A file of its own, so that no other column and no option is in the embedding's key.
        values = pd.Index(sorted(intake.data.rows.frame[name].unique()))
        with folder.writing(folder.path / file) as temporary:
            write_copy(pd.DataFrame({name: values}), temporary)
        for encoder in intake.encoders[media[name]]:
            what = f"{counted(len(values), f'distinct {media[name]}')} of {name!r}"
            column = EmbeddedColumn(column=name, encoder=encoder)
            doing = f"Embedding {what} with {encoder.name}." * o.progress
            path = run_embedding(folder, column.embedding(folder.path / file), o.cores, doing)
            found[name, encoder.name] = EmbeddedValues(name, values, read_embedding(path))
            cut[name, encoder.name] = read_record(path)["meta"]["cut"]

    def features(chosen: dict[str, Pretrained]) -> list[EmbeddedValues]:
        return [found[name, chosen[medium].name] for name, medium in media.items()]

    best, *rivals = choices = [
        dict(zip(intake.encoders, each, strict=True)) for each in product(*intake.encoders.values())
    ]
    choosing = 0
    if rivals:
        losses = []
        for choice in choices:
            tasks = first_tasks(intake.data.rows, intake.columns, intake.split, features(choice))
            losses.append(quick_loss(tasks, tuning_labels(o.labels), o.seed))
        best, choosing = choices[losses.index(min(losses))], len(tasks)
    notes = [note for name in media for note in cut_note(name, cut[name, best[media[name]].name])]
    data = prepare(intake.frame, intake.columns, intake.split, features(best))
    doubts = [*intake.doubts, *notes]
    return checked(replace(intake, data=data, doubts=doubts, chosen=best, choosing_tasks=choosing))
