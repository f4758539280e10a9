"""Writes a finished run's files: the model, the tasks, the summary and the report."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from transferbounds.certification.certificate import RunOutcome
from transferbounds.certification.findings import Findings, task_table
from transferbounds.certification.folder import (
    MODEL,
    REPORT,
    STUDY,
    SUMMARY,
    TABLE,
    TASKS,
    Folder,
    digest,
)
from transferbounds.certification.media import EncodedColumn
from transferbounds.certification.model_file import CertifiedModel, ModelFacts
from transferbounds.core.artifacts.files import write_table
from transferbounds.core.streams import stream
from transferbounds.evaluation.likeness import fit_likeness
from transferbounds.evaluation.prediction_sets import calibrate, misfit
from transferbounds.evaluation.scoring import query_predictions
from transferbounds.features.columns import Encoding
from transferbounds.learners.protocols import Fitted, Support, embedded
from transferbounds.tasks.rows import Tasks


def stored(certificate: RunOutcome) -> dict[str, Any]:
    """Without its folder, which may be moved."""
    return {key: value for key, value in certificate.to_json().items() if key != "out"}


def write_outputs(folder: Folder, found: Findings) -> CertifiedModel:
    from transferbounds.certification.report import render

    c, intake, results = found.certificate, found.intake, found.results
    data, fit, o = intake.data_of(c.learner), results.candidate(c.learner), intake.options
    training, held = data.tasks["source"].plus(data.tasks["validation"]), data.tasks["certificate"]
    task, y, predicted = query_predictions(fit.model, held, o.labels, stream(o.seed, "sets"))
    encoding, effects, media = data.encoding, data.effects, intake.columns.media
    if c.learner == "predictions":
        # They stand as they are, so `predict` needs no other column.
        encoding, effects, media = Encoding([], [], {}), [], {}
        pool = np.c_[np.zeros(len(held.pool)), held.pool[:, -held.outputs :]]
        # Outside a holdout they may be absent, so they fix no statistic.
        training = training.select(
            np.arange(0 if intake.holdout_only(c.learner) else len(training))
        )
        training, held = replace(training, pool=pool), replace(held, pool=pool)
    facts = ModelFacts(
        encoding,
        data.outcome,
        list(intake.columns.task),
        stored(c),
        {name: digest(folder.path / name) for name in (TABLE, STUDY, *intake.value_files.values())},
        effects,
        intake.column_of(c.learner),
        o.missing,
        calibrate(task, misfit(y, fit.ruler(data.outcome).answers(predicted), held.classes)),
        fit_likeness(training, held, stream(o.seed, "likeness")),
        o.is_estimator,
        [EncodedColumn.of(name, intake.chosen[medium]) for name, medium in media.items()],
    )
    lost = o.labels and not intake.users and not _speaks_unlabelled(fit.model, training)
    fallback = results.candidate("pooled").model if lost else None
    saved = CertifiedModel(facts, fit, fallback, data.projections if media else ())
    with folder.writing(folder.path / MODEL) as temporary:
        saved.save(temporary)
    with folder.writing(folder.path / TASKS) as temporary:
        write_table(temporary, task_table(found), {})
    folder.write_text(SUMMARY, json.dumps(facts.certificate, indent=2) + "\n")
    folder.write_text(REPORT, render(found, y, predicted))
    return saved


def _speaks_unlabelled(model: Fitted, tasks: Tasks) -> bool:
    x = embedded(model, tasks.pool[tasks.rows[:100]])[None]
    return bool(model.adapt(Support(x[:, :0], np.zeros((1, 0))), x).any())
