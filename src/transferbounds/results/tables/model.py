"""The certified model of a table: how it is made from an evaluation, stored, and read again."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.core.artifacts.arrays import Arrays, part_of, prefixed
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Medium, Pretrained
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.new_tasks.intervals import IntervalRule
from transferbounds.evaluation.new_tasks.prediction_rules import ReadColumns, fit_prediction_rules
from transferbounds.evaluation.new_tasks.shift import ShiftDetector
from transferbounds.evaluation.new_tasks.units import UnitsCheck
from transferbounds.evaluation.tables.evaluate_input import EvaluatedInput
from transferbounds.features.columns import Encoding
from transferbounds.features.effects import Effects
from transferbounds.features.embedded import Projection
from transferbounds.features.given import GivenScores
from transferbounds.features.joined import Joined
from transferbounds.features.pretrained.stored import StoredEncoder, stored_encoder
from transferbounds.features.protocol import Encoder
from transferbounds.learners.catalogue import LEARNERS, restore_model
from transferbounds.learners.estimator import estimator_in, with_estimator
from transferbounds.learners.protocols import Fitted
from transferbounds.results.folder import MODEL, Folder
from transferbounds.results.model_file import ModelFile, write_model
from transferbounds.results.tables.private_file import PrivateFile, PrivateParts


@dataclass(frozen=True)
class EncodedColumn(StoredEncoder):
    """A column of texts or images, with the pretrained model that reads it."""

    column: str
    medium: Medium

    @classmethod
    def of(cls, column: str, encoder: Pretrained) -> "EncodedColumn":
        return cls(**vars(stored_encoder(encoder)), column=column, medium=encoder.medium)


@dataclass(frozen=True)
class ModelFacts:
    """All but the weights. It is the description in `model.parquet`, and holds no private cell."""

    encoding: Encoding
    outcome: Target
    task: list[str]
    certificate: dict[str, Any] = field(default_factory=dict)
    effects: list[Effects] = field(default_factory=list)
    embedded: list[EncodedColumn] = field(default_factory=list)
    predictions: str | None = None
    """The column with the user's own predictions, if the model reads one."""
    own_columns: list[str] = field(default_factory=list)
    """The columns that a user's estimator gets as they are."""
    missing: list[str] = field(default_factory=list)
    """The user's codes for a gap."""
    sets: list[float] | None = None
    """The levels of intervals or sets, by coverage. Version 1 has none."""
    intervals: IntervalRule | None = None
    units: UnitsCheck | None = None
    shift_detectors: list[ShiftDetector] | None = None
    held: bool = False
    """Whether the model is a user's estimator, which the returned certificate keeps in memory."""
    private_digest: str | None = None
    """Of the file with the private parts of a user's own model, if there is one."""

    @property
    def columns(self) -> list[str]:
        """All that the model reads, but for the task and the target."""
        media = [each.column for each in self.embedded]
        return list(dict.fromkeys([*self.encoder(()).columns, *media, *self.own_columns]))

    @property
    def read_columns(self) -> ReadColumns:
        numbers = [each.name for each in self.encoding.numbers]
        if self.predictions is not None and not self.outcome.classes:
            numbers.append(self.predictions)
        # A column with effects has an input for its common levels only, and an effect for more.
        levels = {each.name: each.levels for each in self.encoding.categories}
        levels |= {each.name: each.levels for each in self.effects}
        return ReadColumns(numbers, levels, self.encoding.decimal_commas)

    def encoder(self, embedded: Sequence[Encoder], own: Encoder | None = None) -> Joined:
        """From cells to the model's inputs, given one table's embeddings and own columns."""
        given = [] if self.predictions is None else [GivenScores(self.predictions, self.outcome)]
        return Joined([self.encoding, *embedded, *self.effects, *given, *([own] if own else [])])

    @classmethod
    def read(cls, file: ModelFile) -> "ModelFacts":
        stored = _upgraded(file.description) if file.version < 4 else file.description
        intervals, units = stored.get("intervals"), stored.get("units")
        detectors = stored.get("shift_detectors")
        parts: dict[str, Any] = {
            "encoding": Encoding.from_json(stored["encoding"]),
            "outcome": Target(**stored["outcome"]),
            "effects": [Effects(**each) for each in stored.get("effects", ())],
            "embedded": [EncodedColumn(**each) for each in stored.get("embedded", ())],
            "intervals": intervals and IntervalRule(**intervals),
            "units": units and UnitsCheck.from_json(units),
            "shift_detectors": detectors and [ShiftDetector(**each) for each in detectors],
        }
        return cls(**stored | parts)


def _upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """A description from before version 4, in today's form and with its meaning unchanged."""
    stored, target = dict(old), dict(old["outcome"])
    del stored["inputs"]
    stored["shift_detectors"] = stored.pop("likeness", None)
    if isinstance(stored["task"], str):
        stored["task"] = [stored["task"]]
    ends = target.pop("low", None), target.pop("high", None)
    if not target["classes"]:
        stored["intervals"] = {"factor": target["scale"], "within_range": False}
        # Our learners were certified with their predictions kept within an estimated range.
        entry = LEARNERS.get(old["certificate"].get("learner"))
        if not (entry and entry.as_given):
            target["range"] = ends
    return stored | {"outcome": target}


@dataclass(frozen=True)
class CertifiedModel:
    facts: ModelFacts
    fit: FittedCandidate
    fallback: Fitted | None = None
    """The pooled model, for tasks with no labels, if `fit` has nothing to say without them."""
    projections: Sequence[Projection] = ()
    """One for each of `facts.embedded`."""
    private: PrivateFile = field(default_factory=PrivateFile)

    @classmethod
    def of(cls, evaluated: EvaluatedInput) -> "CertifiedModel":
        """The chosen model. `with_certificate` completes it."""
        checked, chosen, fit = evaluated.checked, evaluated.chosen, evaluated.evaluation.model
        split, encoders = evaluated.seen_by(chosen), evaluated.embedded.encoders
        encoding, effects, media = split.encoding, split.effects, checked.columns.media
        if chosen.name == "predictions":
            # They stand as they are, so `predict` needs no other column.
            encoding, effects, media = Encoding([], [], {}), [], {}
        private = PrivateFile.of(fit, split.training)
        facts = ModelFacts(
            encoding=encoding,
            outcome=split.target,
            task=list(checked.columns.task),
            effects=effects,
            embedded=[EncodedColumn.of(name, encoders[medium]) for name, medium in media.items()],
            predictions=chosen.predictions,
            own_columns=chosen.own_columns.columns if chosen.own_columns else [],
            missing=list(checked.codes_to_store),
            held=estimator_in(fit.model) is not None,
            private_digest=private.digest,
        )
        rules = fit_prediction_rules(evaluated, facts.read_columns)
        facts = replace(
            facts,
            sets=rules.levels,
            intervals=rules.intervals,
            units=rules.units,
            shift_detectors=rules.shift_detectors,
        )
        fallback = None
        if LEARNERS[chosen.name].silent_without_labels:
            fallback = evaluated.evaluation.models["pooled"].model
        projections = split.projections if media else ()
        return cls(facts, fit, fallback, projections, private)

    @property
    def warnings(self) -> list[str]:
        """What the user should know about how it is stored."""
        return list(self.private.warnings)

    def with_certificate(self, certificate: dict[str, Any]) -> "CertifiedModel":
        return replace(self, facts=replace(self.facts, certificate=certificate))

    def write(self, folder: Folder) -> None:
        """Writes the model's file, and beside it the private parts of a user's own model."""
        self.private.write(folder)
        with folder.writing(folder.path / MODEL) as temporary:
            self.save(temporary)

    def save(self, path: Path) -> None:
        """Writes the file that may be shared."""
        weights = self.fit.arrays("model")
        for name in self.private.array_names:
            del weights[name]
        for place, projection in enumerate(self.projections):
            weights |= prefixed(f"projection.{place}", projection._asdict())
        arrays = [weights] if self.fallback is None else [weights, self.fallback.arrays()]
        write_model(path, "table", asdict(self.facts), arrays)

    @classmethod
    def load(
        cls, path: Path, in_memory: Fitted | None = None, trust: Sequence[str] = ()
    ) -> "CertifiedModel":
        """Reads a model of any version.

        Args:
            path: Its `model.parquet`.
            in_memory: The model that a certificate keeps. Its estimator needs no file or trust.
            trust: The types that skops may load beyond its own list.
        """
        file = ModelFile.open(path)
        facts, (weights, *others) = ModelFacts.read(file), file.arrays()
        estimator = estimator_in(in_memory)
        if estimator is None and facts.private_digest is not None:
            private = PrivateParts.read(path.parent, facts.private_digest, trust)
            weights, estimator = weights | private.arrays, private.fitted(facts.outcome)
        if estimator is None and facts.held:
            raise InputError(
                "This run certified a scikit-learn estimator that was not stored. Pass the "
                "certificate that `certify` returned, or call `certify` again."
            )

        classes = len(facts.outcome.classes)
        if file.version == 1:
            fit = FittedCandidate("pooled", _pooled(weights, classes), np.ones(classes))
        else:
            fit = FittedCandidate.restore(facts.certificate["learner"], "model", weights)
        if estimator is not None and facts.held:
            fit = replace(fit, model=with_estimator(fit.model, estimator))
        projections = [
            Projection(**part_of(f"projection.{place}", weights))
            for place in range(len(facts.embedded))
        ]
        return cls(facts, fit, _pooled(others[0], classes) if others else None, projections)


def _pooled(arrays: Arrays, classes: int) -> Fitted:
    """The first versions did not store the number of classes with the weights."""
    return restore_model("pooled", {"classes": np.array(classes), **arrays})
