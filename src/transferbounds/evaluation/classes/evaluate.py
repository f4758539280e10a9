"""Chooses an encoder and a few-shot learner on some classes, and measures them on the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.progress import track
from transferbounds.core.streams import stream
from transferbounds.evaluation.choice import choose
from transferbounds.evaluation.classes.calibration import ClassCalibration
from transferbounds.evaluation.classes.scoring import ClassLosses, added_errors, episode_errors
from transferbounds.learners.episodic.catalogue import learn, restored
from transferbounds.learners.protocols import embedded
from transferbounds.tasks.class_split import ClassSplit
from transferbounds.tasks.episodes import (
    EpisodeSize,
    draw_added,
    draw_groups,
    draw_task,
    members_of,
)

# With so many tasks, the limit for the held-out classes lies within a point of the measured error.
TASKS = {"validation": 600, "certificate": 2000}


class Candidate(NamedTuple):
    encoder: str
    learner: str


@dataclass(frozen=True)
class Trial:
    """One candidate's errors. All candidates meet the same tasks."""

    encoder: str
    learner: str
    validation: np.ndarray
    """On each validation task. There is none if all classes are held out."""
    losses: ClassLosses
    """On the held-out classes. Only the chosen candidate is tested on added classes."""


@dataclass(frozen=True)
class ClassEvaluation:
    """All that was measured. None of it depends on δ."""

    trials: list[Trial]
    texts_cut: int = 0
    """How many texts were longer than the chosen encoder reads."""

    @property
    def chosen(self) -> Trial:
        return _best(self.trials)

    def best_with(self, encoder: str) -> Trial:
        """The trial that validation prefers among those with this encoder."""
        return _best([each for each in self.trials if each.encoder == encoder])


class Learned(NamedTuple):
    """What `predict` needs of the chosen candidate."""

    arrays: Arrays
    calibration: ClassCalibration


def evaluate_classes(
    candidates: Sequence[Candidate],
    splits: Mapping[str, ClassSplit],
    *,
    size: EpisodeSize,
    seed: int,
    device: str = "cpu",
) -> tuple[ClassEvaluation, Learned]:
    """Fits each candidate to the source classes, chooses on the validation classes, and tests.

    No held-out class shapes a model or the choice, so the choice costs no δ. Every draw is that of
    a study's first replicate, so `--export-study` gives the same numbers.

    Args:
        candidates: What to try. Of equal errors the first wins.
        splits: For each encoder, its features of the same examples in the same roles.
        size: The ways, shots and queries of a task.
        seed: Fixes every draw.
        device: Where a network runs: `cpu`, `cuda` or `auto`.
    """
    any_split = next(iter(splits.values()))
    validation_tasks = _draw_tasks(any_split.validation.y, "validation", size, seed)
    test_tasks = _draw_tasks(any_split.certificate.y, "certificate", size, seed)
    group_tasks = draw_groups(any_split.certificate.y, size, stream(seed, "groups", 0))

    trials, arrays = {}, {}
    for each in track(candidates, "Trying learners"):
        split = splits[each.encoder]
        arrays[each] = learn(each.learner, split.source, size, seed, device)
        with restored(each.learner, arrays[each], device) as model:
            validation = np.empty(0)
            if len(validation_tasks):
                x = embedded(model, split.validation.x)
                validation = episode_errors(model, x, validation_tasks, size)
            x = embedded(model, split.certificate.x)
            on_tasks = episode_errors(model, x, test_tasks, size)
            on_groups = episode_errors(model, x, group_tasks, size)
        losses = ClassLosses(on_tasks, on_groups.mean(axis=1), on_groups[:, 0], added=np.empty(0))
        trials[each] = Trial(each.encoder, each.learner, validation, losses)

    best = _best(list(trials.values()))
    chosen = Candidate(best.encoder, best.learner)
    held_out, known = splits[chosen.encoder].certificate, splits[chosen.encoder].known
    with restored(chosen.learner, arrays[chosen], device) as model:
        x = embedded(model, held_out.x)
        calibration = ClassCalibration.fit(model, x, held_out.y, size, stream(seed, "calibration"))
        if len(known.y):
            episodes = draw_added(held_out.y, known.y, size, stream(seed, "added", 0))
            added = added_errors(model, np.r_[x, embedded(model, known.x)], episodes, size)
            trials[chosen] = replace(best, losses=replace(best.losses, added=added))
    return ClassEvaluation(list(trials.values())), Learned(arrays[chosen], calibration)


def _draw_tasks(y: np.ndarray, role: str, size: EpisodeSize, seed: int) -> np.ndarray:
    if not len(y):
        return np.empty((0, 0), int)
    members = members_of(y)
    streams = (stream(seed, role, 0, task) for task in range(TASKS[role]))
    return np.stack([draw_task(members, size, rng) for rng in streams])


def _best(trials: Sequence[Trial]) -> Trial:
    by_name = {f"{each.learner} on {each.encoder}": each for each in trials}
    return by_name[choose({name: [each.validation] for name, each in by_name.items()})]
