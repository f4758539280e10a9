"""What `fewshot` returns."""

from dataclasses import dataclass
from pathlib import Path

from transferbounds.results.result import RunResult


@dataclass(frozen=True)
class FewshotCertificate(RunResult):
    """A few-shot model's guarantees. Errors are rates.

    With probability 1 − `delta`, `upper` and `new_classes_upper` hold together. The first covers
    tasks from the very examples of the held-out classes, and the second other classes like them.
    """

    encoder: str
    """The chosen encoder; `none` for raw pixels or features."""
    learner: str
    """The chosen learner."""
    estimate: float
    """Its mean error on tasks from the held-out classes."""
    upper: float
    """The bound on that mean."""
    new_classes_upper: float
    """The bound on the mean error for other classes."""
    status: str
    """Of `upper`: `informative`, or `vacuous` if it is no better than `trivial`."""
    new_classes_status: str
    """The same of `new_classes_upper`."""
    trivial: float
    """The error of guessing."""
    baselines: dict[str, float]
    """Each learner's error on the chosen encoder."""
    encoders: dict[str, float]
    """Each encoder's error, with the learner that validation prefers for it."""
    gains: dict[str, dict[str, float]]
    """Over each of those, on the same tasks: `estimate`, and a 95% interval `low` to `high`."""
    ways: int
    """Classes of a task."""
    shots: int
    """Labelled examples of each."""
    delta: float
    """The chance that either bound fails."""
    bound: str
    """`gaffke` or `betting`."""
    classes: dict[str, int]
    """How many were `source`, `validation` and `certificate` classes."""
    warnings: list[str]
    """What was left out, or looks wrong."""
    out: Path
    """The run's folder."""
