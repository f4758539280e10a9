"""`fewshot`, for a DataFrame, a file or a folder."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import pandas as pd

from transferbounds.certification.episodic import sentences
from transferbounds.certification.episodic.certificate import FewshotCertificate
from transferbounds.certification.episodic.findings import ClassFindings, gather_classes
from transferbounds.certification.episodic.intake import take_in_classes
from transferbounds.certification.episodic.model_file import FewshotModel
from transferbounds.certification.episodic.options import FewshotOptions
from transferbounds.certification.episodic.report import render
from transferbounds.certification.episodic.study import fewshot_study
from transferbounds.certification.results import run_in_folder
from transferbounds.core.lock import locked
from transferbounds.core.paths import RESULTS
from transferbounds.data.frames import write_copy
from transferbounds.data.given import Location
from transferbounds.features.pretrained.stored import stored_encoder
from transferbounds.results.folder import MODEL, REPORT, SUMMARY, Folder
from transferbounds.results.result import Summary
from transferbounds.results.study import CONFIG, SETTINGS, TABLE


def fewshot(
    data: pd.DataFrame | Location,
    *,
    label: str | None = None,
    text: str | None = None,
    image: str | None = None,
    ways: int = 5,
    shots: int = 1,
    encoder: Location | Sequence[Location] | None = None,
    out: Location | None = None,
    bound: Literal["gaffke", "betting"] = "gaffke",
    delta: float = 0.05,
    seed: int = 0,
    cores: int | None = None,
    progress: bool = True,
) -> FewshotCertificate:
    """Learn from many classes how to tell `ways` new ones apart from `shots` examples of each.

    `data` is a table, whose columns `label` and `text` or `image` name, an npz file, or a folder
    or zip of class folders. `encoder` names the pretrained models to try. The model, the report
    and the study go to the folder `out`, where a second call reruns only what has changed; by
    default it is a temporary one, kept until Python exits. Bad input raises a `ValueError`.
    """
    options = FewshotOptions.read(locals())
    folder = Folder.for_run(options.out, "fewshot")
    intake = take_in_classes(data, options)
    if progress:
        counts = len(intake.examples.classes), len(intake.examples.names)
        print("Read {:,} examples of {:,} classes.".format(*counts), file=sys.stderr, flush=True)
    with locked(folder.path):
        if intake.table is not None:
            with folder.writing(folder.path / TABLE) as temporary:
                write_copy(intake.table, temporary)
        folder.write_text(CONFIG, SETTINGS)
        figure = run_in_folder(folder, "fewshot", fewshot_study(intake), options.cores, progress)
        found = gather_classes(intake, figure, folder.path / RESULTS, folder.path.absolute())
        with folder.writing(folder.path / MODEL) as temporary:
            _model(found).save(temporary)
        folder.write_text(SUMMARY, json.dumps(found.certificate.shared_fields(), indent=2) + "\n")
        folder.write_text(REPORT, render(found))
    return replace(found.certificate, _summary=Summary([sentences.as_text(found)]))


def _model(found: ClassFindings) -> FewshotModel:
    examples, encoder = found.intake.examples, found.intake.encoders[found.certificate.encoder]
    return FewshotModel(
        found.arrays,
        found.certificate.shared_fields(),
        vars(stored_encoder(encoder)) if encoder else None,
        examples.medium,
        list(examples.columns),
        found.image,
        examples.stored.shape[1] if examples.medium == "numbers" else None,
        examples.brightest,
        found.intake.names("source", "validation"),
    )
