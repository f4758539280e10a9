"""`model.parquet`: all that `predict` needs, with no reference to any other file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from transferbounds.certification.media import EncodedColumn
from transferbounds.core.artifacts.arrays import part_of, prefixed, read_model, write_arrays
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.errors import InputError
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import FittedCandidate
from transferbounds.evaluation.likeness import Likeness
from transferbounds.features.columns import Encoding
from transferbounds.features.effects import Effects
from transferbounds.features.embedded import Projection
from transferbounds.features.given import GivenScores
from transferbounds.features.joined import Joined
from transferbounds.features.protocol import Encoder
from transferbounds.learners.estimator import NOT_STORED
from transferbounds.learners.protocols import Fitted
from transferbounds.learners.ridge.model import RidgeModel

VERSION = 3
"""Fixes the meaning of the arrays, the encoding and the head's objective. A change to any of them
needs a new version, and the old ones must still predict as they did. Version 3 adds pretrained
encoders, so a model without any is written as version 2, which earlier releases open too."""


@dataclass(frozen=True)
class ModelFacts:
    """All but the weights. Only `sets`, `likeness` and `certificate` saw certificate tasks."""

    encoding: Encoding
    outcome: Target
    task: list[str]
    certificate: dict[str, Any]
    inputs: dict[str, str]
    """The digests of the tables and the study that it came from."""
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
    def load(cls, path: Path) -> "ModelFacts":
        if not path.is_file():
            raise InputError(f"There is no {path}. Give the folder that `certify` wrote.")
        meta = dict(read_record(path).get("meta", {}))
        if "model_version" not in meta:
            raise InputError(f"{path} is no certified model. Give the folder that `certify` wrote.")
        if meta.pop("model_version") > VERSION:
            raise InputError(f"{path} is from a newer transferbounds. Upgrade to use it.")
        likeness = meta.get("likeness")
        parts: dict[str, Any] = {
            "encoding": Encoding.from_json(meta["encoding"]),
            "outcome": Target(**meta["outcome"]),
            "task": [meta["task"]] if isinstance(meta["task"], str) else meta["task"],
            "effects": [Effects(**each) for each in meta.get("effects", ())],
            "likeness": likeness and [Likeness(**each) for each in likeness],
            "embedded": [EncodedColumn(**each) for each in meta.get("embedded", ())],
        }
        return cls(**meta | parts)


@dataclass(frozen=True)
class CertifiedModel:
    facts: ModelFacts
    fit: FittedCandidate
    fallback: Fitted | None = None
    """The pooled model, for tasks with no labels, if `fit` has nothing to say without them."""
    projections: Sequence[Projection] = ()
    """One for each of `facts.embedded`."""

    def save(self, path: Path) -> None:
        arrays = [self.fit.arrays("model"), *([self.fallback.arrays()] if self.fallback else [])]
        for place, projection in enumerate(self.projections):
            arrays[0] |= prefixed(f"projection.{place}", projection._asdict())
        meta = {"model_version": VERSION if self.projections else 2, **asdict(self.facts)}
        if not self.projections:
            del meta["embedded"]
        write_arrays(path, arrays, {"meta": meta})

    @classmethod
    def load(cls, path: Path, holder: object = None) -> "CertifiedModel":
        """`holder` keeps an estimator alive."""
        facts = ModelFacts.load(path)
        if facts.held and holder is None:
            raise InputError(NOT_STORED)
        classes, (own, *others) = len(facts.outcome.classes), read_model(path).arrays

        def ridge(arrays: dict[str, np.ndarray]) -> RidgeModel:
            return RidgeModel.restore({"classes": np.array(classes), **arrays})

        if "mean" in own:
            # Version 1: a ridge model, whatever the learner.
            fit = FittedCandidate("pooled", ridge(own), np.ones(classes))
        else:
            fit = FittedCandidate.restore(facts.certificate["learner"], "model", own)
        projections = [
            Projection(**part_of(f"projection.{place}", own))
            for place in range(len(facts.embedded))
        ]
        return cls(facts, fit, ridge(others[0]) if others else None, projections)
