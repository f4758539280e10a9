"""What `certify` returns."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from transferbounds.learning.choice import Loss


@dataclass(frozen=True)
class Certificate:
    """A model's guarantee. Losses are error rates, or in the target's units (squared, if asked).

    With probability 1 − `delta`, `upper`, `most_tasks` and each gain's `lower` hold together.
    `print` gives it in sentences, and docs/certify.md describes each field.
    """

    loss: Loss
    learner: str
    estimate: float
    upper: float
    status: str
    trivial: float
    most_tasks: float | None
    gains: dict[str, dict[str, float]]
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

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"out": str(self.out)}

    def __str__(self) -> str:
        from transferbounds.certification.sentences import as_text

        return as_text(self)
