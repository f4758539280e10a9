"""Probabilities and prediction sets for new classes, calibrated on the held-out ones.

A model's scores only rank the classes of a task, so they cannot tell that an example belongs to
none. A set therefore goes by distance: it holds each class whose labelled examples lie near
enough. How near is calibrated with one weight for each held-out class, so the coverage is over a
new class, its labelled examples and one further example, and holds for any number of ways.
docs/background/new-classes.md has the proof.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from transferbounds.core.artifacts.arrays import Arrays, part_of, prefixed
from transferbounds.core.errors import InputError
from transferbounds.evaluation.classes.scoring import episode_scores
from transferbounds.evaluation.new_tasks.prediction_sets import STEPS, calibrate
from transferbounds.learners.protocols import Adapter
from transferbounds.tasks.episodes import EpisodeSize, draw_task, members_of

# Beside the certified one, these counts of labelled examples are calibrated where classes allow.
_SHOTS = (1, 2, 3, 5, 10, 20)
# The distances that all classes share, and the fewest for one class.
_DISTANCES, _FEWEST_DISTANCES = 10_000, 20
# About how many labelled examples the episodes for one temperature hold.
_TEMPERATURE_LABELS, _FEWEST_EPISODES = 1000, 20


@dataclass(frozen=True)
class ClassCalibration:
    """Both fields are keyed by the number of labelled examples of a class."""

    temperatures: dict[int, float]
    """What the scores are divided by before the softmax."""
    radii: dict[int, np.ndarray]
    """How far an example may lie from its class's mean, at the coverages 1/STEPS, 2/STEPS, ..."""

    @classmethod
    def fit(
        cls,
        model: Adapter,
        x: np.ndarray,
        y: np.ndarray,
        size: EpisodeSize,
        rng: np.random.Generator,
    ) -> "ClassCalibration":
        """From the held-out classes `y`, whose features `x` are as the model's `embed` gives."""
        members = members_of(y)
        temperatures, radii = {}, {}
        for shots in sorted({*_SHOTS, size.shots}):
            large_enough = [rows for rows in members if len(rows) > shots]
            if len(large_enough) >= size.ways:
                resized = size._replace(shots=shots)
                temperatures[shots] = _temperature(model, x, large_enough, resized, rng)
            # The coverage is promised for all classes, so the larger ones alone will not do.
            if len(large_enough) == len(members):
                radii[shots] = _radii(x, members, shots, rng)
        return cls(temperatures, radii)

    def probabilities(self, scores: np.ndarray, shots: int) -> np.ndarray:
        """From scores (queries, classes), for a task whose largest class has `shots` labels."""
        temperature = self.temperatures[_at_most(self.temperatures, shots)]
        return np.asarray(softmax(scores.astype(np.float64) / temperature, axis=1))

    def near_classes(
        self, support: np.ndarray, labels: np.ndarray, queries: np.ndarray, coverage: float
    ) -> np.ndarray:
        """Whether each query lies near enough to each class to be in its set: (queries, classes).

        A class whose count of labelled examples was not calibrated is measured from its first
        ones, as many as the largest count that was.
        """
        step = max(1, ceil(round(coverage * STEPS, 9)))
        reachable = min(map(len, self.radii.values()))
        if step > reachable:
            raise InputError(
                f"No set reaches a coverage of {coverage:g}, since too few classes were held out. "
                f"Ask for at most {reachable / STEPS:g}, or run `fewshot` on more classes."
            )
        near = []
        for rows in members_of(labels):
            shots = _at_most(self.radii, len(rows))
            distances = np.linalg.norm(queries - support[rows[:shots]].mean(axis=0), axis=1)
            near.append(distances <= self.radii[shots][step - 1])
        return np.column_stack(near)

    def arrays(self) -> Arrays:
        """The form in which a model file holds it."""
        temperatures = {str(shots): np.array(each) for shots, each in self.temperatures.items()}
        radii = {str(shots): each for shots, each in self.radii.items()}
        return prefixed("temperature", temperatures) | prefixed("radii", radii)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "ClassCalibration":
        """The calibration that gave these arrays."""
        return cls(
            {int(shots): float(each) for shots, each in part_of("temperature", arrays).items()},
            {int(shots): each for shots, each in part_of("radii", arrays).items()},
        )


def _at_most(calibrated: Mapping[int, object], shots: int) -> int:
    """The largest calibrated count up to `shots`. A count of 1 is always calibrated."""
    return max(count for count in calibrated if count <= shots)


def _radii(
    x: np.ndarray, members: list[np.ndarray], shots: int, rng: np.random.Generator
) -> np.ndarray:
    draws = max(_FEWEST_DISTANCES, _DISTANCES // len(members))
    distances = []
    for rows in members:
        drawn = np.array([rng.choice(rows, shots + 1, replace=False) for _ in range(draws)])
        means = x[drawn[:, 1:]].mean(axis=1)
        distances.append(np.linalg.norm(x[drawn[:, 0]] - means, axis=1))
    classes = np.repeat(np.arange(len(members)), draws)
    return np.array(calibrate(classes, np.concatenate(distances).astype(np.float64)))


def _temperature(
    model: Adapter,
    x: np.ndarray,
    members: list[np.ndarray],
    size: EpisodeSize,
    rng: np.random.Generator,
) -> float:
    """The one with the least log loss."""
    count = max(_FEWEST_EPISODES, _TEMPERATURE_LABELS // size.labels)
    episodes = np.stack([draw_task(members, size, rng) for _ in range(count)])
    support, queries = np.split(episodes, [size.labels], axis=1)
    scores = episode_scores(model, x, support, queries, size.ways).astype(np.float64)
    # As in Platt's scaling, the targets stop short of 0 and 1. Otherwise a model that made no
    # mistake on these few examples would claim to be certain.
    doubt = 1 / (len(np.unique(queries)) + 2)
    right = np.eye(size.ways)[np.arange(size.queries) % size.ways]
    targets = (1 - doubt) * right + doubt * (1 - right) / (size.ways - 1)
    spread = float(scores.std(axis=2).mean()) or 1.0

    def log_loss(log_factor: float) -> float:
        return float(-(targets * log_softmax(scores / spread / np.exp(log_factor), axis=2)).sum())

    best = minimize_scalar(log_loss, bounds=(-8, 8), method="bounded", options={"xatol": 1e-3})
    return float(spread * np.exp(best.x))
