"""A learner for `certify(..., model=CommonSlope())`: one slope, and a shift for each task."""

from dataclasses import dataclass

import numpy as np


class CommonSlope:
    def fit(self, tasks, rng):
        x, y = map(np.concatenate, zip(*((x - x.mean(0), y) for x, y in tasks), strict=True))
        return Shifted(np.linalg.lstsq(x, y[:, None])[0])


@dataclass
class Shifted:
    slope: np.ndarray

    def adapt(self, support, queries):
        shift = (support.y[..., None] - support.x @ self.slope).mean(1, keepdims=True)
        return queries @ self.slope + shift

    def arrays(self):
        return {"slope": self.slope}

    @classmethod
    def restore(cls, arrays):
        return cls(**arrays)
