"""Tunes a learner on validation tasks, and measures it on the tasks of every role."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import embedding

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements, TaskFile
from transferbounds.numerics.batch_budget import fitting, room
from transferbounds.numerics.batched import Weights, mistakes, tensor
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Choice
from transferbounds.pipeline.kinds.fine_tuning.specs import NetworkTarget

_SCORED_AT_ONCE = 128
# The labels, places, scores and masks that are kept for each row that a task is scored on.
_VALUES_A_ROW = 16
Candidate = tuple[Adaptation, Sequence[Choice]]


class NewTasks:
    """One role's tasks in one replicate, on the device and through the learner's fixed layers."""

    def __init__(self, file: TaskFile, replicate: int, learner: Adaptation) -> None:
        samples, device = file.replicate(replicate), learner.device
        self.learner, self.support = learner, samples.support
        self.y = tensor(samples.y, device)
        if file.pool is None:
            inputs = samples.x.reshape(samples.y.size, -1)
            self.rows = torch.arange(len(inputs), device=device).view(self.y.shape)
        else:
            inputs, self.rows = file.pool, torch.tensor(samples.stored, device=device)
        self.table = learner.embed(tensor(inputs, device))
        self.class_labels = self.classes = None
        if file.meta.get("class_labels") and samples.latent is not None:
            self.class_labels = tensor(samples.latent, device)
            self.classes = torch.tensor(file.pool_y, device=device).long()
        # Half for a chunk of tasks, and half for the samples that they score at once.
        self._room = room(device) // 2

    def _at(self, rows: Tensor) -> Tensor:
        return embedding(rows, self.table)

    def fitted(
        self, labels: int, choice: Choice, stops: Sequence[int]
    ) -> Iterator[tuple[slice, int, list[Weights]]]:
        """Chunks of tasks, each with its weights at each stop."""
        scored = max(self.y.shape[1], 0 if self.classes is None else len(self.classes))
        each = self.learner.task_values(labels) + _VALUES_A_ROW * scored
        size = fitting(self._room, each, self.learner.chunk(labels))
        for first in range(0, len(self.y), size):
            tasks = slice(first, first + size)
            x, y = self._at(self.rows[tasks, :labels]), self.y[tasks, :labels]
            for stop, weights in enumerate(self.learner.fit(x, y, choice, stops)):
                yield tasks, stop, weights

    def _wrong(self, weights: Sequence[Weights], rows: Tensor, y: Tensor) -> Tensor:
        """1 for a mistake, and NaN where the network has diverged."""
        each = len(rows) * self.learner.sample_values
        parts = rows.split(fitting(self._room, each, _SCORED_AT_ONCE), 1)
        scores = torch.cat([self.learner.scores(self._at(part), weights) for part in parts], 1)
        return mistakes(scores, y) + 0 * scores

    def on_queries(self, tasks: slice, weights: Sequence[Weights]) -> dict[str, tuple[Tensor, Any]]:
        rows, y = self.rows[tasks, self.support :], self.y[tasks, self.support :]
        return {"risk": (self._wrong(weights, rows, y).sum(1), y.shape[1])}

    def on_pool(
        self, tasks: slice, weights: Sequence[Weights], labels: int
    ) -> dict[str, tuple[Tensor, Any]]:
        """Mistakes among all rows of the task's classes, and among those outside its support."""
        assert self.class_labels is not None
        y = self.class_labels[tasks][:, self.classes]
        inside = y != 0
        unseen = inside.scatter(1, self.rows[tasks, :labels], False)
        # Each task's own rows come first, so that a pair of classes is not run on the whole pool.
        rows = inside.byte().argsort(dim=1, descending=True, stable=True)
        rows = rows[:, : int(inside.sum(1).max())]
        wrong = self._wrong(weights, rows, y.gather(1, rows))
        masks = {"risk": inside.gather(1, rows), "risk_unseen": unseen.gather(1, rows)}
        return {name: ((wrong * mask).sum(1), mask.sum(1).cpu()) for name, mask in masks.items()}


def _validated(episodes: NewTasks, labels: int, choice: Choice) -> dict[Choice, float]:
    """Validation mistakes of a choice, and of stopping it early."""
    stops = sorted({-(-choice.steps // share) for share in (4, 2, 1)})
    totals = np.zeros(len(stops))
    for tasks, stop, weights in episodes.fitted(labels, choice, stops):
        totals[stop] += float(episodes.on_queries(tasks, weights)["risk"][0].sum())
    totals = np.nan_to_num(totals, nan=np.inf)
    return {replace(choice, steps=stop): total for stop, total in zip(stops, totals, strict=True)}


def _tuned(episodes: NewTasks, labels: int, choices: Sequence[Choice]) -> tuple[float, Choice]:
    """First the penalty of the starting head, and then the descent from it."""
    heads = dict.fromkeys(Choice(c.penalty) for c in choices if c.penalty is not None)
    if len(heads) > 1 and choices[0].steps:
        _, head = _tuned(episodes, labels, list(heads))
        choices = [choice for choice in choices if choice.penalty == head.penalty]
    scores = {c: s for choice in choices for c, s in _validated(episodes, labels, choice).items()}
    best = min(scores, key=scores.__getitem__)
    return scores[best], best


def _measured(episodes: NewTasks, role: str, labels: int, choice: Choice) -> Iterator[pd.DataFrame]:
    found: dict[str, list[np.ndarray]] = {}
    for tasks, _, weights in episodes.fitted(labels, choice, [choice.steps]):
        if role == "truth" and episodes.class_labels is not None:
            counts = episodes.on_pool(tasks, weights, labels)
        else:
            counts = episodes.on_queries(tasks, weights)
        for quantity, (wrong, count) in counts.items():
            pair = np.broadcast_arrays(wrong.double().cpu().numpy(), np.asarray(count))
            found.setdefault(quantity, []).append(np.stack(pair))
    for quantity, parts in found.items():
        wrong_total, total = np.concatenate(parts, axis=1)
        if np.isnan(wrong_total).any():
            raise InputError("Fine-tuning diverged. Lower learning_rate or head_learning_rate.")
        # A small pool may have no row left outside the support.
        (task,) = np.nonzero(total)
        yield pd.DataFrame(
            {
                "role": role,
                "task": task,
                "labels": labels,
                "quantity": quantity,
                "value": wrong_total[task] / total[task],
                "count": total[task].astype(int),
            }
        )


def _replicate(
    job: Job[NetworkTarget], replicate: int, options: Sequence[Candidate]
) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """For each count of labels: what validation chose, and its measurements."""

    @cache
    def episodes(role: str, option: int) -> NewTasks:
        return NewTasks(job.tasks(role), replicate, options[option][0])

    for labels in job.spec.labels:
        option, choice = 0, options[0][1][0]
        if "validation" in job.roles:
            tuned = [
                _tuned(episodes("validation", index), labels, grid)
                for index, (_, grid) in enumerate(options)
            ]
            option = int(np.argmin([score for score, _ in tuned]))
            choice = tuned[option][1]
        frames = [
            frame
            for role in job.roles
            for frame in _measured(episodes(role, option), role, labels, choice)
        ]
        chosen = {"replicate": replicate, "labels": labels, **asdict(choice)}
        yield chosen, pd.concat(frames).assign(replicate=replicate)


@torch.no_grad()
def measure(
    job: Job[NetworkTarget], candidates: Callable[[int], Sequence[Candidate]]
) -> Measurements:
    """`candidates(replicate)` gives the learners to choose among, each with its grid."""
    # Each finished replicate, as the bytes of its JSON.
    finished = job.checkpoint.load() if job.checkpoint else {}
    for replicate in range(len(finished), job.replicates):
        results = _replicate(job, replicate, candidates(replicate))
        text = json.dumps([(chosen, frame.to_dict("list")) for chosen, frame in results])
        finished[str(replicate)] = np.frombuffer(text.encode(), np.uint8)
        if job.checkpoint and job.checkpoint.due():
            job.checkpoint.save(finished)
    pairs = [pair for stored in finished.values() for pair in json.loads(stored.tobytes())]
    table = pd.concat([pd.DataFrame(columns) for _, columns in pairs], ignore_index=True)
    return Measurements(table, {"chosen": [chosen for chosen, _ in pairs]})
