"""Many ridge heads at once, each on top of fixed scores."""

import numpy as np

from transferbounds.numerics import likelihood

DIRECT = 96
"""Beyond this many rows and features, whose cube a factorisation costs, steps are found by
conjugate gradients."""


def fit_heads(
    features: np.ndarray,
    offsets: np.ndarray,
    y: np.ndarray,
    classes: int,
    present: np.ndarray | bool = True,
    tolerance: float = 1e-7,
) -> np.ndarray:
    """The weights (tasks, width, outputs) that minimise Σ loss(offsets + features·w) + ‖w‖²/2.

    `features` is (tasks, rows, width) and `offsets` (tasks, rows, outputs). That is the most
    probable head under a standard normal prior; scaling the features gives any other prior.
    """
    wanted, known = likelihood.targets(y, classes)
    mask = (known & present).astype(features.dtype)
    rows, width = features.shape[1:]
    if not rows or not width:
        return np.zeros((len(features), width, offsets.shape[-1]))
    wanted = wanted.astype(features.dtype)
    if width <= rows or rows > DIRECT:
        return _newton(features, offsets, wanted, mask, classes, tolerance)
    # The head lies in the span of the rows, so a factor of their Gram matrix can stand for them.
    gram = (features @ features.mT).astype(float)
    jitter = 100 * np.finfo(features.dtype).eps * (1 + gram.max(axis=(1, 2), keepdims=True))
    factor = np.linalg.cholesky(gram + jitter * rows * np.eye(rows))
    reduced = _newton(factor, offsets, wanted, mask, classes, tolerance)
    return features.mT @ np.linalg.solve(factor.mT, reduced).astype(features.dtype)


def precisions(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Hessian's block for each output (tasks, outputs, width, width), given each row's weight
    (tasks, rows, outputs)."""
    weighted = features[:, None] * weights.mT[..., None]
    return weighted.mT @ features[:, None] + np.eye(features.shape[-1], dtype=features.dtype)


def _solve(
    features: np.ndarray, weights: np.ndarray, right: np.ndarray, accuracy: float
) -> np.ndarray:
    """Each of `precisions` applied inversely to its column of `right` (tasks, width, outputs)."""
    if features.shape[-1] <= DIRECT:
        return np.linalg.solve(precisions(features, weights), right.mT[..., None])[..., 0].mT
    return _conjugate_gradients(features, weights, right, accuracy)


def _conjugate_gradients(
    features: np.ndarray, weights: np.ndarray, right: np.ndarray, accuracy: float
) -> np.ndarray:
    """The same as `_solve`, for all columns at once. A column stops once it is accurate enough."""
    found, residual, direction = np.zeros_like(right), right, right
    error = (residual**2).sum(1, keepdims=True)
    enough = accuracy**2 * error
    for _ in range(2 * features.shape[-1]):
        going = error > enough
        if not going.any():
            break
        moved = features.mT @ (weights * (features @ direction)) + direction
        curvature = (direction * moved).sum(1, keepdims=True)
        step = np.divide(error, curvature, out=np.zeros_like(error), where=going)
        found, residual = found + step * direction, residual - step * moved
        before, error = error, (residual**2).sum(1, keepdims=True)
        kept = np.divide(error, before, out=np.zeros_like(error), where=going)
        direction = residual + kept * direction
    return found


def _newton(
    features: np.ndarray,
    offsets: np.ndarray,
    wanted: np.ndarray,
    mask: np.ndarray,
    classes: int,
    tolerance: float,
) -> np.ndarray:
    """Damped Newton steps. With several classes they ignore the blocks that couple classes."""

    def objective(scores: np.ndarray, heads: np.ndarray) -> np.ndarray:
        losses = likelihood.loss(scores, wanted, classes) * mask
        return losses.sum(-1) + 0.5 * (heads**2).sum((1, 2))

    heads = np.zeros((len(features), features.shape[-1], offsets.shape[-1]), features.dtype)
    solved, active, scores = heads.copy(), np.arange(len(heads)), offsets
    before = objective(scores, heads) if classes else None
    for _ in range(200):
        predicted = likelihood.predictions(scores, classes)
        gradient = features.mT @ ((predicted - wanted) * mask[..., None]) + heads
        weights = likelihood.curvature(predicted, classes) * mask[..., None]
        # A step that another follows need not be exact.
        step = -_solve(features, weights, gradient, 0.05 if classes else 1e-6)
        if before is None:
            # The squared loss is solved by one step.
            return step
        if classes > 2:
            # Shifting every class alike changes no probability, so the best heads sum to zero.
            step -= step.mean(-1, keepdims=True)
        # Each task's step is halved until it gains a quarter of what its slope promises.
        promised, moved = -(gradient * step).sum((1, 2)), features @ step
        size = np.ones((len(heads), 1, 1), features.dtype)
        for _ in range(20):
            after = objective(scores + size * moved, heads + size * step)
            short = (after > before - 0.25 * size[:, 0, 0] * promised) & (promised > tolerance)
            if not short.any():
                break
            size[short] /= 2
        heads, scores = heads + size * step, scores + size * moved
        solved[active] = heads
        going = (promised > tolerance) & ~short
        if not going.any():
            break
        before = after[going]
        if not going.all():
            # Only the tasks that are not solved yet go on.
            active, heads, scores = active[going], heads[going], scores[going]
            features, wanted, mask = features[going], wanted[going], mask[going]
    return solved
