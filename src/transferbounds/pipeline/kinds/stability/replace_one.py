"""The change in loss when one training example is replaced, and a search for the worst.

Uniform stability is the supremum of that change over all samples, replacements and test points.
Every figure here is attained by two exact fits, so it is a lower estimate of that supremum.
"""

from dataclasses import dataclass, replace

import numpy as np

from transferbounds.numerics.anchored import AnchoredLearner
from transferbounds.numerics.convex import Fit, Loss, derivatives, inverse, losses

POSITIONS = 16
SHORTLIST = 8
PROPOSALS = 24


def largest_change(loss: Loss, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The change in loss between two predictions, for the worse of the labels ±1."""
    if loss == "square":
        return np.abs(after - before) * (np.abs(after + before) + 2)
    change = losses(loss, 1.0, after) - losses(loss, 1.0, before)
    return np.maximum(np.abs(change), np.abs(change + after - before))


class Neighbours:
    """The fit to one sample of features (labels, features), and fits that differ in one example."""

    def __init__(
        self,
        learner: AnchoredLearner,
        features: np.ndarray,
        y: np.ndarray,
        start: np.ndarray | None = None,
    ) -> None:
        self.learner, self.features, self.y = learner, features, y
        self.objective = learner.objective(features, y)
        self.fit = self.objective.minimise(start)
        self.share = learner.alpha / len(y)
        self.spread = self.share * inverse(self.objective.hessian(self.fit.weights))

    def _terms(self, features: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
        slope, curvature = derivatives(self.learner.loss, y, features @ self.fit.weights)
        pushed = features @ self.spread
        return slope, curvature, pushed, (pushed * features).sum(-1)

    def influential(self, count: int) -> np.ndarray:
        """The positions whose removal moves the weights furthest."""
        slope, curvature, _, leverage = self._terms(self.features, self.y)
        # The small constant keeps an example that is fitted exactly, since it alone holds a weight.
        size = (np.abs(slope) + 1e-3) * np.sqrt(np.abs(leverage))
        return np.argsort(-size / np.maximum(1 - curvature * leverage, 1e-12), kind="stable")[
            :count
        ]

    def changes(
        self, positions: np.ndarray, new: np.ndarray, new_y: np.ndarray, tests: np.ndarray
    ) -> np.ndarray:
        """The largest change over the test points, as (positions, replacements).

        It takes one Newton step with a rank-two update of the Hessian: exact for the square loss,
        and a way to rank the pairs for the logistic loss. It is inf where the update is singular.
        """
        slope, bend, pushed, leverage = self._terms(self.features[positions], self.y[positions])
        new_slope, new_bend, new_pushed, new_leverage = self._terms(new, new_y)
        slope, bend, cross = slope[:, None], bend[:, None], pushed @ new.T
        kept, added = 1 - bend * leverage[:, None], 1 + new_bend * new_leverage
        determinant = kept * added + bend * new_bend * cross**2
        singular = determinant < 1e-9
        determinant[singular] = 1.0
        along_old = (slope * added - bend * cross * new_slope) / determinant
        along_new = -(new_slope * kept + new_bend * cross * slope) / determinant
        before, old_effect, new_effect = (
            tests @ self.fit.weights,
            pushed @ tests.T,
            new_pushed @ tests.T,
        )
        table = np.empty(determinant.shape)
        # A position at a time keeps the (replacements, tests) block in the processor's cache.
        for row in range(len(positions)):
            move = along_new[row, :, None] * new_effect
            move += along_old[row, :, None] * old_effect[row]
            if self.learner.loss == "square":
                size = np.abs(move + 2 * before)
                size += 2
                move *= size
            else:
                move /= 1 + np.exp(-np.abs(before))
            table[row] = np.abs(move, out=move).max(1)
        table[singular] = np.inf
        return table

    def refit(self, positions: np.ndarray, new: np.ndarray, new_y: np.ndarray) -> Fit:
        """Exact weights (pairs, features), with positions[i] replaced by (new[i], new_y[i])."""
        whole, old = self.objective, self.features[positions]
        if self.learner.loss == "square":
            swap = new[:, :, None] * new[:, None, :] - old[:, :, None] * old[:, None, :]
            quadratic = whole.quadratic + self.share * swap
            pull = new_y[:, None] * new - self.y[positions, None] * old
            linear = (whole.linear + self.share * pull)[..., None]
            weights = inverse(quadratic) @ linear
            return Fit(weights[..., 0], float(2 * np.abs(quadratic @ weights - linear).max()))
        pairs = len(positions)
        share = np.hstack([np.tile(whole.share, (pairs, 1)), self.share * np.eye(pairs)])
        share[np.arange(pairs), len(self.learner.anchor.y) + positions] = 0.0
        x, y = np.concatenate([whole.x, new]), np.concatenate([whole.y, new_y])
        return replace(whole, x=x, y=y, share=share).minimise(self.fit.weights)


@dataclass(frozen=True)
class Stability:
    drawn: float
    """The worst change found with the sample as given and the offered points."""
    searched: float
    """The worst change found anywhere in the domain; at least `drawn`."""
    prediction_max: float
    """The largest size of any prediction seen."""
    residual: float
    """The largest optimality residual of any fit."""


def measure_stability(
    learner: AnchoredLearner,
    features: np.ndarray,
    y: np.ndarray,
    points: np.ndarray,
    rng: np.random.Generator,
    rounds: int = 4,
) -> Stability:
    """Search for the worst replace-one change, from the sample `learner.features(x)`, y.

    The first round tries the inputs `points` (rows, inputs), with both labels, as replacements
    and as test points. Each further round keeps the worst replacement in the sample, and tries
    points at the edge of the domain: the learner's probes, then neighbours of the worst so far.
    In each, a rank-two update ranks the replacements at the most influential positions, exactly so
    for the square loss, and the best few are refitted in one warm-started batch.
    """
    features, y, start = np.array(features), np.array(y, np.float64), None
    domain, worst, largest, residual = learner.domain, [], 0.0, 0.0
    points = np.asarray(points, np.float64)
    for done in range(rounds + 1):
        fits, tests = Neighbours(learner, features, y, start), learner.features(points)
        new, new_y = np.tile(tests, (2, 1)), np.repeat([1.0, -1.0], len(tests))
        positions = fits.influential(POSITIONS)
        table = fits.changes(positions, new, new_y, tests)
        # The best position for each replacement, so that twin examples cannot fill the shortlist.
        chosen = np.argsort(-table.max(0), kind="stable")[:SHORTLIST]
        positions = positions[table.argmax(0)[chosen]]
        refit = fits.refit(positions, new[chosen], new_y[chosen])
        before, after = tests @ fits.fit.weights, refit.weights @ tests.T
        change = largest_change(learner.loss, before, after)
        pair, test = np.unravel_index(change.argmax(), change.shape)
        worst.append(float(change[pair, test]))
        largest = max(largest, np.abs(before).max(), np.abs(after).max())
        residual = max(residual, fits.fit.residual, refit.residual)
        features[positions[pair]], y[positions[pair]] = new[chosen[pair]], new_y[chosen[pair]]
        start = refit.weights[pair]
        if domain.points is not None:
            points = domain.points
        else:
            best = points[[chosen[pair] % len(points), test]]
            points = _proposals(learner, best, 0.7**done, rng, probes=done == 0)
    return Stability(worst[0], max(worst), float(largest), residual)


def _proposals(
    learner: AnchoredLearner, best: np.ndarray, step: float, rng: np.random.Generator, probes: bool
) -> np.ndarray:
    """The best points, and points near them on the edge of the domain's ball."""
    inputs, norms = best.shape[1], np.linalg.norm(best, axis=1, keepdims=True)
    noise = step / np.sqrt(inputs) * rng.standard_normal((PROPOSALS // 2, *best.shape))
    near = (best / (norms + 1e-300) + noise).reshape(-1, inputs)
    directions = np.concatenate([near, best, learner.probes] if probes else [near, best])
    radius = learner.domain.radius if np.isfinite(learner.domain.radius) else norms.max()
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    return np.concatenate([best, radius * directions / (lengths + 1e-300)])
