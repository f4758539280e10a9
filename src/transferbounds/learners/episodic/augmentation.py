"""Random changes to images in training."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# The symmetries of a square. The first four keep any rectangle's shape.
_SYMMETRIES = np.array(
    [
        np.diag([across, down])[::order]
        for order in (1, -1)
        for across in (1, -1)
        for down in (1, -1)
    ]
)


def symmetries(image: tuple[int, ...]) -> int:
    """In how many ways an image of this shape can be turned and mirrored, and keep it."""
    return 8 if image[1] == image[2] else 4


def resampled(images: Tensor, turns: np.ndarray, jitter: float, rng: np.random.Generator) -> Tensor:
    """Each of (rows, channels, height, width) under its symmetry and a map near the identity."""
    maps = _SYMMETRIES[turns] @ (np.eye(2, 3) + rng.uniform(-jitter, jitter, (len(images), 2, 3)))
    grid = functional.affine_grid(torch.from_numpy(maps).to(images), [*images.shape], False)
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
