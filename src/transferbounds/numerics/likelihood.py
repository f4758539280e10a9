"""The square, logistic and softmax losses behind one interface.

Every function takes `classes`, which is 0 for regression and otherwise the number of classes. The
last axis of an array of scores holds the outputs of one row.
"""

import numpy as np


def outputs(classes: int) -> int:
    """How many scores a row gets. Two classes need only their log odds."""
    return classes if classes > 2 else 1


def targets(y: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """What the predictions should be (..., outputs), and whether each label is known (...).

    With two classes, a label is −1 or +1, and 0 if it is unknown. With more, it is the number of
    the class, and negative if it is unknown.
    """
    if classes == 0:
        return y[..., None].astype(float), np.ones(y.shape, bool)
    if classes == 2:
        return (y[..., None] > 0).astype(float), y != 0
    return (y[..., None] == np.arange(classes)).astype(float), y >= 0


def predictions(scores: np.ndarray, classes: int) -> np.ndarray:
    """Turns scores into a value, the probability of class +1, or that of each class."""
    if classes == 0:
        return scores
    if classes == 2:
        return 0.5 + 0.5 * np.tanh(0.5 * scores)
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def curvature(predicted: np.ndarray, classes: int) -> np.ndarray:
    """The second derivative of the loss with respect to each score, given the `predictions`."""
    return predicted * (1 - predicted) if classes else np.ones_like(predicted)


def loss(scores: np.ndarray, wanted: np.ndarray, classes: int) -> np.ndarray:
    """Each row's loss (...) against `wanted`: half the squared error, or the log loss."""
    if classes == 0:
        return 0.5 * (scores - wanted)[..., 0] ** 2
    if classes == 2:
        return (np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - wanted * scores)[..., 0]
    shifted = scores - scores.max(-1, keepdims=True)
    return np.log(np.exp(shifted).sum(-1)) - (wanted * shifted).sum(-1)
