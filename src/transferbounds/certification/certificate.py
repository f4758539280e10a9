"""What `certify` returns."""

from copy import deepcopy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from transferbounds.evaluation.losses import LossName
from transferbounds.learners.protocols import Fitted


@dataclass(frozen=True)
class RunOutcome:
    """A result that prints as sentences, and whose public fields make a JSON object."""

    if TYPE_CHECKING:

        @property
        def out(self) -> Path: ...
        @property
        def _text(self) -> str: ...

    def to_json(self) -> dict[str, Any]:
        public = (each.name for each in fields(self) if not each.name.startswith("_"))
        return {name: deepcopy(getattr(self, name)) for name in public} | {"out": str(self.out)}

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Certificate(RunOutcome):
    """A model's guarantee. Losses are rates, or in the target's units (squared, if asked).

    With probability 1 − `delta`, `upper`, `most_tasks`, `typical` and each `lower` hold together.
    A statement that cannot be made is null. `print` gives it in sentences.
    """

    loss: LossName
    """What was measured. Less is always better, so `auc` is reported as 1 − AUC."""
    learner: str
    """The one that was chosen."""
    estimate: float
    """The certified model's mean loss on the certificate tasks."""
    upper: float | None
    """The bound on its mean loss on a new task."""
    status: str
    """`informative` if `upper` is below `trivial`, else `vacuous`; `inapplicable` without it."""
    trivial: float
    """The loss of guessing."""
    most_tasks: float | None
    """A bound on the loss of 90% of new tasks."""
    gains: dict[str, dict[str, Any]]
    """Over `target_only`, `pooled` and `against`: the mean gain, as `estimate` and `lower`."""
    baselines: dict[str, float]
    """Every learner's mean loss on the certificate tasks."""
    labels: int
    """As given."""
    delta: float
    """As given."""
    delta_spent: dict[str, float]
    """The part of δ that each statement took."""
    tasks: dict[str, int]
    """The number of `source`, `validation` and `certificate` tasks."""
    tasks_needed: dict[str, int | None]
    """For each statement that could not be shown, a size of table that would show it about half
    the time; null if the effect is within the noise."""
    excluded: dict[str, Any]
    """Counts of small tasks, of tasks with no defined loss, and of rows with no task or target;
    columns left out, with reasons."""
    target: dict[str, Any]
    """How that column was read."""
    features: dict[str, list[str]]
    """How those columns were read, and by which pretrained `encoders`, if any."""
    warnings: list[str]
    """A feature that gives the target away, copied rows, misses beyond the range, odd cells."""
    out: Path
    """The run's folder."""
    bound: str
    """As given."""
    typical: float | None
    """A bound on the median task's loss."""
    next_task: dict[str, float]
    """`level`, and the `probability` that one new task's loss is at most that."""
    wins: dict[str, dict[str, Any]]
    """For `guess`, `target_only`, `pooled` and `against`: the chance of being strictly better on a
    new task, as `estimate` and `lower`."""
    cross_validated: dict[str, float] | None
    """`estimate`, `low` and `high` from three folds of all `tasks`, each `trained_on` the others.
    No guarantee, and not the certified model."""
    _text: str = field(default="", repr=False, compare=False)
    _model: Fitted | None = field(default=None, repr=False, compare=False)
    """The certified model, if it is an estimator that no file holds."""
