"""Searches for the largest change in loss when one training example is replaced.

Uniform stability, β, is the supremum of that change over all samples, replacements and test
points. Every change reported here is attained by two exact fits, so it is a lower estimate of β.
If it is above a theorem's β, that theorem is false.
"""

from dataclasses import dataclass, replace

import numpy as np

from transferbounds.numerics.anchored import AnchoredLearner
from transferbounds.numerics.convex import Fit, Loss, derivatives, losses
from transferbounds.numerics.linear_algebra import inverse

# In each round of the search: how many examples are considered for replacement, how many of the
# most promising replacements are refitted exactly, and how many new points are proposed.
_POSITIONS = 16
_SHORTLIST = 8
_PROPOSALS = 24


def largest_change(loss: Loss, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The size of the change in loss between two predictions, for the worse of the labels ±1."""
    if loss == "square":
        return np.abs(after - before) * (np.abs(after + before) + 2)
    change = losses(loss, 1.0, after) - losses(loss, 1.0, before)
    # The logistic loss under the label −1 is that under +1, plus the prediction.
    return np.maximum(np.abs(change), np.abs(change + after - before))


class Neighbours:
    """The fit to one sample, and the fits to the samples that differ from it in one example.

    Args:
        learner: The learner whose stability is measured.
        features: The sample's features (labels, features).
        y: The sample's labels.
        start: Weights from which the solver starts.

    Attributes:
        fit: The fit to the sample as it is.
        share: The weight of one example in the objective.
    """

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
        hessian = self.objective.hessian(self.fit.weights)
        self._scaled_inverse_hessian = self.share * inverse(hessian)

    def _terms(self, features: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each example: the loss's slope and curvature, its influence, and its leverage.

        The influence (examples, features) is how the weights move for each unit of the example's
        slope. The leverage is how the example's own prediction then moves.
        """
        slope, curvature = derivatives(self.learner.loss, y, features @ self.fit.weights)
        influence = features @ self._scaled_inverse_hessian
        return slope, curvature, influence, (influence * features).sum(-1)

    def influential(self, count: int) -> np.ndarray:
        """The positions of the `count` examples whose removal moves the weights furthest."""
        slope, curvature, _, leverage = self._terms(self.features, self.y)
        # The small constant keeps in play an example that is fitted exactly because it alone
        # determines some weight.
        size = (np.abs(slope) + 1e-3) * np.sqrt(np.abs(leverage))
        movement = size / np.maximum(1 - curvature * leverage, 1e-12)
        return np.argsort(-movement, kind="stable")[:count]

    def changes(
        self, positions: np.ndarray, new: np.ndarray, new_y: np.ndarray, tests: np.ndarray
    ) -> np.ndarray:
        """The largest change in loss over the test points, for each position and each replacement.

        It takes one Newton step, with a rank-two update of the Hessian. That is exact for the
        square loss. For the logistic loss it is only good enough to rank the pairs.

        Args:
            positions: The indices of the examples to replace, one at a time.
            new: The features (replacements, features) to put in their place.
            new_y: The labels of the replacements.
            tests: The features (points, features) at which the loss is compared.

        Returns:
            The changes (positions, replacements), which are infinite where the update is singular.
        """
        old, old_y = self.features[positions], self.y[positions]
        slope, curvature, influence, leverage = self._terms(old, old_y)
        new_slope, new_curvature, new_influence, new_leverage = self._terms(new, new_y)
        slope, curvature, cross = slope[:, None], curvature[:, None], influence @ new.T
        # The weights move along the influences of the old and the new example. By Woodbury's
        # identity, the two distances solve a 2×2 system, which is written out here.
        kept, added = 1 - curvature * leverage[:, None], 1 + new_curvature * new_leverage
        determinant = kept * added + curvature * new_curvature * cross**2
        singular = determinant < 1e-9
        determinant[singular] = 1.0
        along_old = (slope * added - curvature * cross * new_slope) / determinant
        along_new = -(new_slope * kept + new_curvature * cross * slope) / determinant
        before = tests @ self.fit.weights
        old_effect, new_effect = influence @ tests.T, new_influence @ tests.T
        table = np.empty(determinant.shape)
        # A position at a time keeps the (replacements, tests) block in the processor's cache.
        for row in range(len(positions)):
            move = along_new[row, :, None] * new_effect
            move += along_old[row, :, None] * old_effect[row]
            # Turn the move of each prediction into a change in loss, in place for speed. This is
            # `largest_change` for the square loss, and its linear approximation for the logistic.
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
        """The exact fits (pairs, features), with example `positions[i]` replaced by `new[i]`."""
        whole, old = self.objective, self.features[positions]
        if self.learner.loss == "square":
            quadratic_change = new[:, :, None] * new[:, None, :] - old[:, :, None] * old[:, None, :]
            quadratic = whole.quadratic + self.share * quadratic_change
            linear_change = new_y[:, None] * new - self.y[positions, None] * old
            linear = (whole.linear + self.share * linear_change)[..., None]
            weights = inverse(quadratic) @ linear
            return Fit(weights[..., 0], float(2 * np.abs(quadratic @ weights - linear).max()))
        # All replacements join the sample. Each problem of the batch gives weight to its own
        # replacement alone, and none to the example that it replaces.
        pairs = len(positions)
        share = np.hstack([np.tile(whole.share, (pairs, 1)), self.share * np.eye(pairs)])
        share[np.arange(pairs), len(self.learner.anchor.y) + positions] = 0.0
        x, y = np.concatenate([whole.x, new]), np.concatenate([whole.y, new_y])
        return replace(whole, x=x, y=y, share=share).minimise(self.fit.weights)


@dataclass(frozen=True)
class Stability:
    """What the search for the worst replaced example found."""

    drawn: float
    """The worst change in the first round, which uses the sample as it was drawn."""
    searched: float
    """The worst change in any round. It is at least `drawn`."""
    prediction_max: float
    """The largest absolute value of any prediction that was seen."""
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
    """Searches for the largest change in loss when one example of a sample is replaced.

    The first round tries `points`, with both labels, as replacements and as test points. Each
    further round keeps the worst replacement in the sample, and tries points at the edge of the
    domain. In every round a quick update ranks the replacements, and the best few are then refitted
    exactly.

    Args:
        learner: The learner whose stability is measured.
        features: The sample's `learner.features(x)`, as (labels, features).
        y: The sample's labels.
        points: The inputs (rows, inputs) that the first round tries.
        rng: Draws the points that later rounds try.
        rounds: The number of rounds after the first.
    """
    # The search edits the sample, so it works on a copy.
    features, y = np.array(features), np.array(y, np.float64)
    domain, start = learner.domain, None
    worst_by_round: list[float] = []
    prediction_max = residual = 0.0
    points = np.asarray(points, np.float64)
    for round_number in range(rounds + 1):
        fits, tests = Neighbours(learner, features, y, start), learner.features(points)
        new, new_y = np.tile(tests, (2, 1)), np.repeat([1.0, -1.0], len(tests))
        positions = fits.influential(_POSITIONS)
        table = fits.changes(positions, new, new_y, tests)
        # Each replacement enters only at its best position, so that copies of one example cannot
        # fill the shortlist.
        chosen = np.argsort(-table.max(0), kind="stable")[:_SHORTLIST]
        positions = positions[table.argmax(0)[chosen]]
        refit = fits.refit(positions, new[chosen], new_y[chosen])
        before, after = tests @ fits.fit.weights, refit.weights @ tests.T
        change = largest_change(learner.loss, before, after)
        pair, test = np.unravel_index(change.argmax(), change.shape)
        worst_by_round.append(float(change[pair, test]))
        prediction_max = max(prediction_max, np.abs(before).max(), np.abs(after).max())
        residual = max(residual, fits.fit.residual, refit.residual)
        features[positions[pair]], y[positions[pair]] = new[chosen[pair]], new_y[chosen[pair]]
        start = refit.weights[pair]
        if domain.points is not None:
            points = domain.points
        else:
            # The inputs of the worst replacement, and of the point where it changed the loss most.
            best = points[[chosen[pair] % len(points), test]]
            points = _proposals(learner, best, 0.7**round_number, rng, probes=round_number == 0)
    return Stability(worst_by_round[0], max(worst_by_round), float(prediction_max), residual)


def _proposals(
    learner: AnchoredLearner, best: np.ndarray, step: float, rng: np.random.Generator, probes: bool
) -> np.ndarray:
    """The inputs to try next: the `best` so far, and points on the edge of the domain's ball.

    Those lie in the directions of the best points, in random directions about `step` away from
    them, and with `probes` in the directions where the learner's anchor is weakest.
    """
    inputs, norms = best.shape[1], np.linalg.norm(best, axis=1, keepdims=True)
    noise = step / np.sqrt(inputs) * rng.standard_normal((_PROPOSALS // 2, *best.shape))
    near = (best / (norms + 1e-300) + noise).reshape(-1, inputs)
    directions = np.concatenate([near, best, learner.probes] if probes else [near, best])
    radius = learner.domain.radius if np.isfinite(learner.domain.radius) else norms.max()
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    return np.concatenate([best, radius * directions / (lengths + 1e-300)])
