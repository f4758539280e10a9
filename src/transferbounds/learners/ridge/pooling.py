"""One linear model for the rows of all tasks together."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from transferbounds.numerics import likelihood
from transferbounds.tasks.rows import Tasks

AXES = 128
RIDGES = (1000.0, 100.0, 10.0, 1.0, 0.1)


@dataclass(frozen=True)
class PooledRows:
    """The distinct rows of some tasks, with a leading 1, their counts and their mean targets."""

    x: np.ndarray
    counts: np.ndarray
    wanted: np.ndarray
    classes: int

    @classmethod
    def of(cls, tasks: Tasks) -> "PooledRows":
        rows, places, counts = np.unique(tasks.rows, return_inverse=True, return_counts=True)
        wanted, _ = likelihood.targets(tasks.y, tasks.classes)
        sums = np.stack([np.bincount(places, column) for column in wanted.T], axis=1)
        x = np.concatenate([np.ones((len(rows), 1), np.float32), tasks.pool[rows]], axis=1)
        return cls(x, counts, sums / counts[:, None], tasks.classes)

    def loss(self, weights: np.ndarray) -> float:
        scores = self.x @ weights.astype(np.float32)
        return float(self.counts @ likelihood.loss(scores, self.wanted, self.classes))

    def fit(self, ridge: float, start: np.ndarray | None = None) -> np.ndarray:
        """The weights (1 + inputs, outputs) that minimise the summed loss + ridge·‖w‖²/2."""
        penalty = np.r_[0.01, np.full(self.x.shape[1] - 1, ridge)][:, None]
        # Steps in units of each weight's curvature, since categories differ greatly in frequency.
        spread = np.einsum("r,rc,rc->c", self.counts.astype(np.float32), self.x, self.x)[:, None]
        unit = 1 / np.sqrt(spread * (0.25 if self.classes else 1) + penalty)

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = flat.reshape(len(unit), -1) * unit
            scores = (self.x @ weights.astype(np.float32)).astype(float)
            misses = likelihood.predictions(scores, self.classes) - self.wanted
            gradient = self.x.T @ (self.counts[:, None] * misses).astype(np.float32)
            value = self.counts @ likelihood.loss(scores, self.wanted, self.classes)
            value += (penalty * weights**2).sum() / 2
            return value, ((gradient + penalty * weights) * unit).ravel()

        first = np.zeros((len(unit), self.wanted.shape[1])) if start is None else start / unit
        options = {"maxiter": 150, "gtol": 1e-2, "ftol": 1e-8}
        found = minimize(objective, first.ravel(), jac=True, method="L-BFGS-B", options=options)
        return (found.x.reshape(first.shape) * unit).astype(np.float32)

    def hessian_axes(
        self, weights: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Eigenvalues, eigenvectors and mean eigenvalue of the mean loss's Hessian in the weights.

        It is averaged over the outputs. Of many inputs only the leading axes are found, from a
        sample of the rows, since all of them would cost the cube of their number.
        """
        predicted = likelihood.predictions(self.x @ weights, self.classes)
        shares = likelihood.curvature(predicted, self.classes).mean(-1) * self.counts
        shares = shares / self.counts.sum()
        if self.x.shape[1] <= 2 * AXES:
            weighted = self.x * shares.astype(np.float32)[:, None]
            values, axes = np.linalg.eigh((weighted.T @ self.x).astype(float))
            return values, axes, float(values.mean())
        from sklearn.utils.extmath import randomized_svd

        chances = (shares + 1e-12) / (shares + 1e-12).sum()
        root = self.x[rng.choice(len(shares), 16 * AXES, p=chances)]
        root = root * np.float32(np.sqrt(shares.sum() / len(root)))
        _, values, axes = randomized_svd(root, AXES, n_iter=1, random_state=rng.integers(2**31))
        return values**2, axes.T, float((root**2).sum() / root.shape[1])


def tune_pooled(fitting: Tasks, checking: Tasks) -> tuple[float, np.ndarray]:
    """The ridge whose fit to `fitting` does best on `checking`, and the weights of that fit."""
    rows, held = PooledRows.of(fitting), PooledRows.of(checking)
    ridge, weights = RIDGES[0], rows.fit(RIDGES[0])
    for weaker in RIDGES[1:]:
        trial = rows.fit(weaker, weights)
        if held.loss(trial) >= held.loss(weights):
            break
        ridge, weights = weaker, trial
    return ridge, weights
