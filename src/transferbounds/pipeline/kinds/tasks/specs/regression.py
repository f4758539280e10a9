"""The settings of the factory whose labels are real numbers."""

from transferbounds.core.specs import NonNegative, Positive
from transferbounds.pipeline.kinds.tasks.specs.binary import Teacher


class RegressionTeacher(Teacher):
    """Regression tasks. They are drawn as in `teacher`, but the label is the network's real output.

    The loss is the clipped squared error, min(1, (error / clip)²).
    """

    kind = "regression_teacher"
    run = "transferbounds.pipeline.kinds.tasks.teacher:regression_tasks"
    gives = ("features", "clipped_square", "equal_sizes")  # type: ignore[assignment]

    noise: NonNegative = 0
    """The standard deviation of the Gaussian noise that is added to each label."""
    clip: Positive = 1
    """The error at which the loss reaches 1."""
