"""Square, logistic and softmax losses behind one interface. The last axis holds the outputs."""

import numpy as np


def outputs(classes: int) -> int:
    """How many scores a row gets. Two classes need only their log odds."""
    return classes if classes > 2 else 1


def targets(y: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """What the predictions should be (..., outputs), and whether the label is known (...)."""
    if classes == 0:
        return y[..., None].astype(float), np.ones(y.shape, bool)
    if classes == 2:
        return (y[..., None] > 0).astype(float), y != 0
    return (y[..., None] == np.arange(classes)).astype(float), y >= 0


def predictions(scores: np.ndarray, classes: int) -> np.ndarray:
    """Values, the probability of the second class, or the probability of each class."""
    if classes == 0:
        return scores
    if classes == 2:
        return 0.5 + 0.5 * np.tanh(0.5 * scores)
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def curvature(predicted: np.ndarray, classes: int) -> np.ndarray:
    """The second derivative of the loss in each score."""
    return predicted * (1 - predicted) if classes else np.ones_like(predicted)


def loss(scores: np.ndarray, wanted: np.ndarray, classes: int) -> np.ndarray:
    """Half the squared error, or the log loss."""
    if classes == 0:
        return 0.5 * (scores - wanted)[..., 0] ** 2
    if classes == 2:
        return (np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - wanted * scores)[..., 0]
    shifted = scores - scores.max(-1, keepdims=True)
    return np.log(np.exp(shifted).sum(-1)) - (wanted * shifted).sum(-1)
