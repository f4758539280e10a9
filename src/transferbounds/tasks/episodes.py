"""N-way K-shot tasks, or episodes, drawn from a pool of labelled rows.

An episode is a list of rows in which its classes take turns: position j holds the class
j % ways. So its first `ways * shots` rows are the support, and the others are its queries.
"""

import math
from typing import NamedTuple

import numpy as np

# How many episodes the groups of held-out classes share, and how many the added classes do.
# More of them average out the luck of the support, but they add no independent classes.
GROUP_EPISODES, ADDED_EPISODES = 1000, 2000
_FEWEST_EPISODES = 10


class Classes(NamedTuple):
    """A pool of rows, each of a class."""

    x: np.ndarray
    """(rows, inputs), in float32."""
    y: np.ndarray
    """Each row's class, counted from 0."""
    image: tuple[int, int, int] | None = None
    """Channels, height and width, if `x` holds pixels in [0, 1]."""


class EpisodeSize(NamedTuple):
    ways: int
    """Classes of an episode."""
    shots: int
    """Labelled rows of each class."""
    queries: int
    """Further rows in all, which the classes take turns to give."""

    @classmethod
    def usual(cls, ways: int, shots: int) -> "EpisodeSize":
        """With about 75 queries, as many of each class."""
        return cls(ways, shots, ways * math.ceil(75 / ways))

    @property
    def labels(self) -> int:
        """The length of the support."""
        return self.ways * self.shots

    @property
    def rows_of_class(self) -> int:
        """How many rows each class gives to an episode."""
        return self.shots + math.ceil(self.queries / self.ways)


def members_of(y: np.ndarray) -> list[np.ndarray]:
    """The rows of each class that has any."""
    order = np.argsort(y, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(y[order])) + 1)


def draw_episode(
    members: list[np.ndarray], ways: int, each: int, rng: np.random.Generator, shots: int = 1
) -> np.ndarray:
    """An episode with `each` rows of `ways` random classes.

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


def draw_task(members: list[np.ndarray], size: EpisodeSize, rng: np.random.Generator) -> np.ndarray:
    """An episode of exactly this size."""
    rows = draw_episode(members, size.ways, size.rows_of_class, rng, size.shots)
    return rows[: size.labels + size.queries]


def draw_groups(y: np.ndarray, size: EpisodeSize, rng: np.random.Generator) -> np.ndarray:
    """Splits the classes once into groups of `ways`, and draws many episodes of each group.

    The groups share no class, so they are independent if the classes are. Classes that fill no
    whole group are left out.

    Returns:
        The rows (groups, episodes, length).
    """
    members = members_of(y)
    count = len(members) // size.ways
    groups = rng.permutation(len(members))[: count * size.ways].reshape(count, size.ways)
    episodes = max(_FEWEST_EPISODES, GROUP_EPISODES // count)
    drawn = []
    for group in groups:
        own = [members[index] for index in group]
        drawn.append(
            [
                draw_episode(own, size.ways, size.rows_of_class, rng, size.shots)
                for _ in range(episodes)
            ]
        )
    return np.array(drawn)


def draw_added(
    new_y: np.ndarray, known_y: np.ndarray, size: EpisodeSize, rng: np.random.Generator
) -> np.ndarray:
    """Draws many episodes in which one new class joins `ways - 1` random known classes.

    The new class is the last of the support, so that a tie counts against it, and it gives all
    the queries. No episode holds two new classes, so each one's episodes are independent of the
    others'.

    Returns:
        The rows (new classes, episodes, length), in a pool of the new rows and then the known.
    """
    new = members_of(new_y)
    known = [rows + len(new_y) for rows in members_of(known_y)]
    episodes = max(_FEWEST_EPISODES, ADDED_EPISODES // len(new))

    def draw(rows: np.ndarray) -> np.ndarray:
        own = draw_episode([rows], 1, size.rows_of_class, rng, size.shots)
        companions = draw_episode(known, size.ways - 1, size.shots, rng, size.shots)
        support = np.column_stack([companions.reshape(size.shots, -1), own[: size.shots]])
        return np.r_[support.ravel(), own[size.shots :]]

    return np.array([[draw(rows) for _ in range(episodes)] for rows in new])
