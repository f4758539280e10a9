"""The one form that every candidate takes: shared scores, plus a ridge head for each task."""

from dataclasses import dataclass, fields

import numpy as np

from transferbounds.numerics.sparse_coding import encode

CODE_RADIUS = 2.0
"""The ℓ1 norm of a sparse code, in units of a typical row's length."""


@dataclass(frozen=True)
class RidgeModel:
    """A task scores x as h·mean + features·head, where h = [1, x, hidden units or codes of x].

    The head has a standard normal prior. Its features are h·loading, x and 1, each times its
    entry of `scales`; a scale of 0 leaves that part out.
    """

    mean: np.ndarray
    """(width of h, outputs)"""
    loading: np.ndarray
    """(width of h, rank)"""
    scales: np.ndarray
    hidden: np.ndarray
    """(1 + inputs, units): the weights of ReLU units."""
    bases: np.ndarray
    """(inputs, atoms): the dictionary of a sparse code."""

    @classmethod
    def blank(cls, inputs: int, outputs: int) -> "RidgeModel":
        shapes = (1 + inputs, outputs), (1 + inputs, 0), 3, (1 + inputs, 0), (inputs, 0)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def expand(self, x: np.ndarray) -> np.ndarray:
        h = np.concatenate([np.ones((len(x), 1), x.dtype), x], axis=1)
        if self.hidden.size:
            return np.concatenate([h, np.maximum(h @ self.hidden, 0)], axis=1)
        if self.bases.size and not len(x):
            return np.zeros((0, len(self.mean)), x.dtype)
        if self.bases.size:
            codes = encode(x.astype(float), self.bases.astype(float), CODE_RADIUS).weights
            return np.concatenate([h, codes.astype(x.dtype)], axis=1)
        return h

    def parts(self, x: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """The shared scores (rows, outputs), and the three unscaled parts of the features."""
        h = self.expand(x)
        return h @ self.mean, [h @ self.loading, x, h[:, :1]]

    def features(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shared scores (rows, outputs) and the head's features (rows, width)."""
        shared, parts = self.parts(x)
        return shared, join(parts, self.scales)


def join(parts: list[np.ndarray], scales: np.ndarray) -> np.ndarray:
    kept = [float(scale) * part for part, scale in zip(parts, scales, strict=True) if scale]
    return np.concatenate(kept or [parts[0][..., :0]], axis=-1)
