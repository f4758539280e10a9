"""What `certify` returns."""

from copy import deepcopy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from transferbounds.learning.losses import LossName
from transferbounds.learning.protocols import Fitted


@dataclass(frozen=True)
class Certificate:
    """A model's guarantee. Losses are rates, or in the target's units (squared, if asked).

    With probability 1 − `delta`, `upper`, `most_tasks`, `typical` and each `lower` hold together.
    `print` gives it in sentences, and docs/certify.md describes each field.
    """

    loss: LossName
    learner: str
    estimate: float
    upper: float | None
    status: str
    trivial: float
    most_tasks: float | None
    gains: dict[str, dict[str, Any]]
    baselines: dict[str, float]
    labels: int
    delta: float
    delta_spent: dict[str, float]
    tasks: dict[str, int]
    tasks_needed: dict[str, int | None]
    excluded: dict[str, Any]
    target: dict[str, Any]
    features: dict[str, list[str]]
    warnings: list[str]
    out: Path
    bound: str
    typical: float | None
    next_task: dict[str, float]
    wins: dict[str, dict[str, Any]]
    cross_validated: dict[str, float] | None
    _text: str = field(default="", repr=False, compare=False)
    _model: Fitted | None = field(default=None, repr=False, compare=False)
    """The certified model, if it is an estimator that no file holds."""

    def to_json(self) -> dict[str, Any]:
        public = (each.name for each in fields(self) if not each.name.startswith("_"))
        return {name: deepcopy(getattr(self, name)) for name in public} | {"out": str(self.out)}

    def __str__(self) -> str:
        return self._text
