"""The form that most learners take: shared scores, plus a ridge head for each task."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from transferbounds.learners.protocols import Support
from transferbounds.learners.ridge.heads import fit_heads
from transferbounds.numerics import likelihood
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
    """How far a task's head may move along the learned features, the inputs and the intercept."""
    hidden: np.ndarray
    """(1 + inputs, units): the weights of ReLU units."""
    bases: np.ndarray
    """(inputs, atoms): the dictionary of a sparse code."""
    classes: int

    @classmethod
    def blank(cls, inputs: int, classes: int) -> Self:
        """The model that scores every row 0, and does not adapt."""
        outputs = likelihood.outputs(classes)
        return cls(
            mean=np.zeros((1 + inputs, outputs), np.float32),
            loading=np.zeros((1 + inputs, 0), np.float32),
            scales=np.zeros(3, np.float32),
            hidden=np.zeros((1 + inputs, 0), np.float32),
            bases=np.zeros((inputs, 0), np.float32),
            classes=classes,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        weights = {name: each for name, each in arrays.items() if name != "classes"}
        return cls(**weights, classes=int(arrays["classes"]))

    def expand(self, x: np.ndarray) -> np.ndarray:
        """h for each row of x."""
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

    def embed(self, x: np.ndarray) -> np.ndarray:
        """Each row's shared scores, and then its features for the head."""
        shared, parts = self.parts(x)
        return np.concatenate([shared, join(parts, self.scales)], axis=1)

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        outputs, known = self.mean.shape[1], support.x.astype(float)
        heads = fit_heads(known[..., outputs:], known[..., :outputs], support.y, self.classes)
        return queries[..., :outputs] + queries[..., outputs:] @ heads.astype(queries.dtype)


def join(parts: list[np.ndarray], scales: np.ndarray) -> np.ndarray:
    """The head's features: each part times its scale, but for those whose scale is 0."""
    kept = [float(scale) * part for part, scale in zip(parts, scales, strict=True) if scale]
    return np.concatenate(kept or [parts[0][..., :0]], axis=-1)
