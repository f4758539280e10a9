"""Labelled feature vectors, and the pools that are made of them."""

from typing import NamedTuple

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.data.shipped import shipped_images


class Dataset(NamedTuple):
    # (rows, features) in float32; pixels of the built-in sets lie in [0, 1].
    x: np.ndarray
    # Classes, counted from 0.
    classes: np.ndarray
    image: tuple[int, int] | None


def built_in(name: str) -> Dataset:
    pixels, classes = shipped_images(name)
    return Dataset(pixels.reshape(len(pixels), -1), classes, (pixels.shape[1], pixels.shape[2]))


def shrunk(data: Dataset, factor: int) -> Dataset:
    """Averages blocks of `factor` × `factor` pixels."""
    if factor == 1:
        return data
    if data.image is None or data.image[0] % factor or data.image[1] % factor:
        raise InputError(f"shrink: {factor} must divide the sides of the images, {data.image}.")
    height, width = (side // factor for side in data.image)
    x = data.x.reshape(-1, height, factor, width, factor).mean(axis=(2, 4))
    return Dataset(x.reshape(len(x), -1), data.classes, (height, width))


def two_pools(data: Dataset, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the source and the others: each class's rows take turns, in a random order."""
    order = rng.permutation(len(data.x))
    order = order[np.argsort(data.classes[order], kind="stable")]
    return np.sort(order[::2]), np.sort(order[1::2])
