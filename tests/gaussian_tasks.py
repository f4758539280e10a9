"""Tasks of Gaussian classes, of which any number of fresh rows can be drawn."""

import numpy as np


def task_centres(rng, classes=3, inputs=8, distance=3.0):
    """Class centres in the first two inputs, at a random angle. The other inputs are noise."""
    angles = rng.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(classes) / classes
    centres = np.zeros((classes, inputs))
    centres[:, :2] = distance * np.c_[np.cos(angles), np.sin(angles)]
    return centres


def task_rows(rng, centres, rows):
    """(x, y). The first rows hold each class once, and the others are i.i.d."""
    y = np.r_[np.arange(len(centres)), rng.integers(len(centres), size=rows - len(centres))]
    noise = rng.normal(size=(rows, centres.shape[1]))
    noise[:, 2:] *= 2
    return (centres[y] + noise).astype(np.float32), y


def gaussian_tasks(seed, tasks, rows, **shape):
    rng = np.random.default_rng(seed)
    return [task_rows(rng, task_centres(rng, **shape), rows) for _ in range(tasks)]
