"""Factories of tasks whose labels are numbers."""

from transferbounds.core.specs import NonNegative, Positive
from transferbounds.pipeline.kinds.tasks.specs.binary import Teacher


class RegressionTeacher(Teacher):
    """As `teacher`, but the label is the network's output. The loss is min(1, (error / clip)²)."""

    kind = "regression_teacher"
    run = "transferbounds.pipeline.kinds.tasks.regression_teacher:run"
    gives = ("features", "clipped_square", "equal_sizes")  # type: ignore[assignment]

    noise: NonNegative = 0
    """The standard deviation of Gaussian noise on a label."""
    clip: Positive = 1
    """The error at which the loss reaches 1."""
