"""The certified model of a table: all that `predict` needs, with no reference to any other file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Medium, Pretrained
from transferbounds.core.streams import stream
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.evaluate_input import EvaluatedInput
from transferbounds.evaluation.likeness import Likeness, fit_likeness
from transferbounds.evaluation.prediction_sets import calibrate, misfit
from transferbounds.features.columns import Encoding
from transferbounds.features.effects import Effects
from transferbounds.features.embedded import Projection
from transferbounds.features.given import GivenScores
from transferbounds.features.joined import Joined
from transferbounds.features.pretrained.stored import StoredEncoder, stored_encoder
from transferbounds.features.protocol import Encoder
from transferbounds.learners.catalogue import LEARNERS, OURS
from transferbounds.learners.estimator import NOT_STORED
from transferbounds.learners.protocols import Fitted, Support, embedded
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.results.model_file import ModelFile, write_model
from transferbounds.tasks.rows import Tasks


@dataclass(frozen=True)
class EncodedColumn(StoredEncoder):
    column: str
    medium: Medium

    @classmethod
    def of(cls, column: str, encoder: Pretrained) -> "EncodedColumn":
        return cls(**vars(stored_encoder(encoder)), column=column, medium=encoder.medium)


@dataclass(frozen=True)
class ModelFacts:
    """All but the weights. Only `sets`, `likeness` and `certificate` saw certificate tasks."""

    encoding: Encoding
    outcome: Target
    task: list[str]
    certificate: dict[str, Any]
    effects: list[Effects] = field(default_factory=list)
    predictions: str | None = None
    missing: list[str] = field(default_factory=list)
    sets: list[float] | None = None
    """What `prediction_sets.calibrate` gave. Version 1 has neither this nor `likeness`."""
    likeness: list[Likeness] | None = None
    held: bool = False
    """Whether the model is an estimator, which only the certificate in memory holds."""
    embedded: list[EncodedColumn] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [*self.encoder(()).columns, *(each.column for each in self.embedded)]

    def encoder(self, embedded: Sequence[Encoder]) -> Joined:
        given = [] if self.predictions is None else [GivenScores(self.predictions, self.outcome)]
        return Joined([self.encoding, *embedded, *self.effects, *given])

    @classmethod
    def read(cls, file: ModelFile) -> "ModelFacts":
        meta = _upgraded(file.description) if file.version < 4 else file.description
        likeness = meta.get("likeness")
        parts: dict[str, Any] = {
            "encoding": Encoding.from_json(meta["encoding"]),
            "outcome": Target(**meta["outcome"]),
            "effects": [Effects(**each) for each in meta.get("effects", ())],
            "likeness": likeness and [Likeness(**each) for each in likeness],
            "embedded": [EncodedColumn(**each) for each in meta.get("embedded", ())],
        }
        return cls(**meta | parts)


def _upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """Before version 4, our learners were certified with their predictions kept within a range."""
    meta, target = dict(old), dict(old["outcome"])
    ends = target.pop("low"), target.pop("high")
    entry = LEARNERS.get(old["certificate"]["learner"])
    if not target["classes"] and not (entry and entry.as_given):
        target["range"] = ends
    del meta["inputs"]
    task = [meta["task"]] if isinstance(meta["task"], str) else meta["task"]
    return meta | {"outcome": target, "task": task}


@dataclass(frozen=True)
class CertifiedModel:
    facts: ModelFacts
    fit: FittedCandidate
    fallback: Fitted | None = None
    """The pooled model, for tasks with no labels, if `fit` has nothing to say without them."""
    projections: Sequence[Projection] = ()
    """One for each of `facts.embedded`."""

    @classmethod
    def of(cls, evaluated: EvaluatedInput) -> "CertifiedModel":
        """The chosen model. `with_certificate` completes it."""
        checked, chosen, fit = evaluated.checked, evaluated.chosen, evaluated.evaluation.model
        settings, split, rows = checked.settings, evaluated.seen_by(chosen), evaluated.scored_rows
        training, held, target = split.training, split.certificate, split.target
        encoding, effects, media = split.encoding, split.effects, checked.columns.media
        if chosen.name == "predictions":
            # They stand as they are, so `predict` needs no other column.
            encoding, effects, media = Encoding([], [], {}), [], {}
            pool = np.c_[np.zeros(len(held.pool)), held.pool[:, -held.outputs :]]
            # Outside a holdout they may be absent, so they fix no statistic.
            training = training.select(np.arange(0 if chosen.certificate_only else len(training)))
            training, held = replace(training, pool=pool), replace(held, pool=pool)
        misfits = misfit(rows.y, target.within_range(rows.predicted), held.classes)
        encoders = evaluated.embedded.encoders
        facts = ModelFacts(
            encoding=encoding,
            outcome=target,
            task=list(checked.columns.task),
            certificate={},
            effects=effects,
            predictions=chosen.predictions,
            missing=list(settings.missing),
            sets=calibrate(rows.task, misfits),
            likeness=fit_likeness(training, held, stream(settings.seed, "likeness")),
            held=chosen.name.startswith("estimator"),
            embedded=[EncodedColumn.of(name, encoders[medium]) for name, medium in media.items()],
        )
        fallback = None
        if settings.labels and chosen.name in OURS and not _speaks_unlabelled(fit.model, training):
            fallback = evaluated.evaluation.models["pooled"].model
        return cls(facts, fit, fallback, split.projections if media else ())

    def with_certificate(self, certificate: dict[str, Any]) -> "CertifiedModel":
        return replace(self, facts=replace(self.facts, certificate=certificate))

    def save(self, path: Path) -> None:
        arrays = [self.fit.arrays("model"), *([self.fallback.arrays()] if self.fallback else [])]
        for place, projection in enumerate(self.projections):
            arrays[0] |= prefixed(f"projection.{place}", projection._asdict())
        write_model(path, "table", asdict(self.facts), arrays)

    @classmethod
    def load(cls, path: Path, holder: object = None) -> "CertifiedModel":
        """`holder` keeps an estimator alive."""
        file = ModelFile.open(path)
        facts = ModelFacts.read(file)
        if facts.held and holder is None:
            raise InputError(NOT_STORED)
        classes, (own, *others) = len(facts.outcome.classes), file.arrays()

        def ridge(arrays: dict[str, np.ndarray]) -> RidgeModel:
            return RidgeModel.restore({"classes": np.array(classes), **arrays})

        if file.version == 1:
            fit = FittedCandidate("pooled", ridge(own), np.ones(classes))
        else:
            fit = FittedCandidate.restore(facts.certificate["learner"], "model", own)
        projections = [
            Projection(**part_of(f"projection.{place}", own))
            for place in range(len(facts.embedded))
        ]
        return cls(facts, fit, ridge(others[0]) if others else None, projections)


def _speaks_unlabelled(model: Fitted, tasks: Tasks) -> bool:
    x = embedded(model, tasks.pool[tasks.rows[:100]])[None]
    return bool(model.adapt(Support(x[:, :0], np.zeros((1, 0))), x).any())
