"""What `fewshot` returns."""

from dataclasses import dataclass, field
from pathlib import Path

from transferbounds.certification.certificate import RunOutcome


@dataclass(frozen=True)
class FewshotCertificate(RunOutcome):
    """A few-shot model's guarantees. Errors are rates.

    With probability 1 − `delta`, `upper` and `new_classes_upper` hold together. The first covers
    tasks from the very examples of the held-out classes, and the second other classes like them.
    """

    encoder: str
    learner: str
    estimate: float
    upper: float
    new_classes_upper: float
    status: str
    new_classes_status: str
    trivial: float
    baselines: dict[str, float]
    """Each learner's error on the chosen encoder."""
    encoders: dict[str, float]
    """Each encoder's error, with the learner that validation prefers for it."""
    gains: dict[str, dict[str, float]]
    """Over each other learner and encoder, on the same tasks: `estimate`, `low` and `high`."""
    ways: int
    shots: int
    delta: float
    bound: str
    classes: dict[str, int]
    warnings: list[str]
    out: Path
    _text: str = field(default="", repr=False, compare=False)
