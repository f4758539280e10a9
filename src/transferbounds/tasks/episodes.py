"""A pool of labelled rows, and episodes drawn from it."""

from typing import NamedTuple

import numpy as np


class Classes(NamedTuple):
    x: np.ndarray
    """(rows, inputs), in float32."""
    y: np.ndarray
    """Each row's class, counted from 0."""
    image: tuple[int, int, int] | None = None
    """Channels, height and width, if `x` holds pixels in [0, 1]."""


def members_of(y: np.ndarray) -> list[np.ndarray]:
    """The rows of each class that has any."""
    order = np.argsort(y, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(y[order])) + 1)


def draw_episode(
    members: list[np.ndarray], ways: int, each: int, rng: np.random.Generator, shots: int = 1
) -> np.ndarray:
    """`each` rows of `ways` random classes; position j holds the class j % ways.

    A class with too few rows repeats those after its first `shots`, so no query is also support.
    """
    columns = []
    for chosen in rng.choice(len(members), ways, replace=False):
        rows = rng.choice(members[chosen], min(each, len(members[chosen])), replace=False)
        if len(rows) < each:
            rows = np.r_[rows[:shots], np.resize(rows[shots:], each - shots)]
        columns.append(rows)
    return np.stack(columns, axis=1).ravel()


def draw_episodes(
    y: np.ndarray, ways: int, each: int, count: int, rng: np.random.Generator, shots: int = 1
) -> np.ndarray:
    """The rows (count, each * ways) of independent episodes."""
    members = members_of(y)
    return np.stack([draw_episode(members, ways, each, rng, shots) for _ in range(count)])
