"""Data sets of feature vectors with classes, from which the class factories make tasks."""

from typing import NamedTuple

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.data.example_arrays import shipped_images


class Dataset(NamedTuple):
    """Feature vectors, each with a class.

    Attributes:
        x: The features (rows, features) in float32. The pixels of the built-in sets lie in [0, 1].
        classes: The class of each row, counted from 0.
        image: The height and width if the features are pixels, and otherwise None.
    """

    x: np.ndarray
    classes: np.ndarray
    image: tuple[int, int] | None


def built_in(name: str) -> Dataset:
    """The images of `digits` or `mnist`, with the pixels of each in one row."""
    pixels, classes = shipped_images(name)
    return Dataset(pixels.reshape(len(pixels), -1), classes, (pixels.shape[1], pixels.shape[2]))


def shrunk(data: Dataset, factor: int) -> Dataset:
    """The same images made smaller, by averaging each block of `factor` × `factor` pixels."""
    if factor == 1:
        return data
    if data.image is None or data.image[0] % factor or data.image[1] % factor:
        raise InputError(f"shrink: {factor} must divide the sides of the images, {data.image}.")
    height, width = (side // factor for side in data.image)
    x = data.x.reshape(-1, height, factor, width, factor).mean(axis=(2, 4))
    return Dataset(x.reshape(len(x), -1), data.classes, (height, width))


def two_pools(data: Dataset, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Divides the rows at random into two halves with equal shares of each class.

    Returns:
        The row numbers for source tasks, and those for new tasks.
    """
    order = rng.permutation(len(data.x))
    order = order[np.argsort(data.classes[order], kind="stable")]
    return np.sort(order[::2]), np.sort(order[1::2])
