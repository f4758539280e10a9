"""What can be promised of a few-shot model from its errors on the held-out classes.

docs/background/new-classes.md proves each statement.
"""

from transferbounds.evaluation.classes.scoring import ClassLosses
from transferbounds.evaluation.guarantees import Guarantee, mean_guarantee, next_task_guarantee

# The shares of δ. `mean` rests on thousands of tasks, and hardly notices how little it gets.
_WITH_KNOWN_CLASSES = {"new_classes": 0.55, "added_class": 0.42, "mean": 0.03}
_WITHOUT_KNOWN_CLASSES = {"new_classes": 0.9, "mean": 0.1}


def class_guarantees(losses: ClassLosses, *, delta: float, method: str) -> dict[str, Guarantee]:
    """Every statement about one model, which must not depend on the held-out classes.

    Args:
        losses: Its errors on those classes.
        delta: The chance that any of the limits on a mean is wrong.
        method: The bound on a mean: `gaffke`, `betting` or `kl`.

    Returns:
        By name, `new_classes` limits the mean error on tasks of classes that nobody has seen.
        `added_class`, if any class is known, limits the mean error on one such class among known
        ones. `mean` limits it on tasks from the very examples of the held-out classes. `next_task`
        is a level for the error on one task of new classes, and has a chance of its own.
    """
    samples = {"new_classes": losses.groups, "added_class": losses.added, "mean": losses.tasks}
    shares = _WITH_KNOWN_CLASSES if len(losses.added) else _WITHOUT_KNOWN_CLASSES
    limits = {
        name: mean_guarantee(name, samples[name], 1.0, method, share * delta)
        for name, share in shares.items()
    }
    if len(losses.groups_once):
        limits["next_task"] = next_task_guarantee(losses.groups_once)
    return limits


def lowest_limit(samples: int, delta: float) -> float:
    """No valid bound on a mean error is below this, even for a model that made no mistake."""
    return float(1 - delta ** (1 / samples))
