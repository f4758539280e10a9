"""Tunes a neural learner on validation tasks, and measures its error on the tasks of every role.

A new task is fitted on its first samples, the support, and scored on the others, the queries. If
the tasks are drawn from a finite pool of rows, a truth task is scored on the whole pool instead,
which gives its exact risk.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import embedding

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements, TaskFile
from transferbounds.numerics.batch_budget import batch_budget, batch_size
from transferbounds.numerics.batched import Weights, mistakes, tensor
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Hyperparameters
from transferbounds.pipeline.kinds.fine_tuning.specs import NetworkTarget

_MOST_SAMPLES_SCORED_AT_ONCE = 128
# Each row that a task is scored on needs about this many values: labels, indices, scores and masks.
_VALUES_PER_SCORED_ROW = 16


class Candidate(NamedTuple):
    """A learner that validation may choose, with the hyperparameters to try for it."""

    learner: Adaptation
    grid: Sequence[Hyperparameters]


class Errors(NamedTuple):
    """For each task of a chunk, the number of mistakes and the number of samples scored."""

    mistakes: np.ndarray
    scored: np.ndarray


def head_grid(spec: NetworkTarget) -> list[Hyperparameters]:
    """The hyperparameters to try for a learner that fits a logistic head and nothing else."""
    return [Hyperparameters(penalty) for penalty in spec.penalty]


def input_meta(job: Job[NetworkTarget]) -> Mapping[str, Any]:
    """The factory's description of the new tasks. Every role has the same kind of inputs."""
    return job.tasks(job.roles[0]).meta


class NewTasks:
    """The tasks of one role in one replicate, after the learner's fixed layers, on its device.

    Attributes:
        learner: Fits and scores the tasks.
        support: How many of a task's first samples may be fitted. The rest are its queries.
        y: The labels (tasks, samples).
        features: The output (rows, width) of the fixed layers for every distinct input.
        rows: Each sample's row in `features`, as (tasks, samples).
        class_labels: If tasks are made of a pool's classes, the label (tasks, classes) that each
            task gives each class, or 0 if it lacks the class. Otherwise None.
        row_classes: The class of each row of that pool, or None.
    """

    def __init__(self, file: TaskFile, replicate: int, learner: Adaptation) -> None:
        samples, device = file.replicate(replicate), learner.device
        self.learner, self.support = learner, samples.support
        self.y = tensor(samples.y, device)
        if file.pool is None:
            inputs = samples.x.reshape(samples.y.size, -1)
            self.rows = torch.arange(len(inputs), device=device).view(self.y.shape)
        else:
            inputs = file.pool
            self.rows = torch.tensor(samples.stored, device=device)
        self.features = learner.embed(tensor(inputs, device))
        self.class_labels = self.row_classes = None
        if file.meta.get("class_labels") and samples.latent is not None:
            self.class_labels = tensor(samples.latent, device)
            self.row_classes = torch.tensor(file.pool_y, device=device).long()
        # Half of the memory is for a chunk of tasks, and half for the samples that they score.
        self._budget = batch_budget(device) // 2

    def _features_at(self, rows: Tensor) -> Tensor:
        return embedding(rows, self.features)

    def fit(
        self, labels: int, settings: Hyperparameters, stops: Sequence[int]
    ) -> Iterator[tuple[slice, int, list[Weights]]]:
        """Fits every task on its first `labels` samples, in chunks that fit in memory.

        Yields:
            For each chunk and each of the `stops`: the chunk's tasks, the index of the stop, and
            the weights after that many steps.
        """
        pool_rows = 0 if self.row_classes is None else len(self.row_classes)
        scored_rows = max(self.y.shape[1], pool_rows)
        task_values = self.learner.values_per_task(labels) + _VALUES_PER_SCORED_ROW * scored_rows
        size = batch_size(self._budget, task_values, self.learner.tasks_per_chunk(labels))
        for first in range(0, len(self.y), size):
            tasks = slice(first, first + size)
            x, y = self._features_at(self.rows[tasks, :labels]), self.y[tasks, :labels]
            for stop, weights in enumerate(self.learner.fit(x, y, settings, stops)):
                yield tasks, stop, weights

    def _losses(self, weights: Sequence[Weights], rows: Tensor, y: Tensor) -> Tensor:
        """The 0-1 loss (tasks, samples) on these rows, or NaN where the network has diverged."""
        values_per_column = len(rows) * self.learner.values_per_sample
        columns = batch_size(self._budget, values_per_column, _MOST_SAMPLES_SCORED_AT_ONCE)
        parts = [
            self.learner.scores(self._features_at(part), weights) for part in rows.split(columns, 1)
        ]
        scores = torch.cat(parts, 1)
        return torch.where(scores.isfinite(), mistakes(scores, y).float(), torch.nan)

    def on_queries(self, tasks: slice, weights: Sequence[Weights]) -> dict[str, Errors]:
        """The errors of a chunk of fitted tasks on their queries, under the name `risk`."""
        rows, y = self.rows[tasks, self.support :], self.y[tasks, self.support :]
        wrong = self._losses(weights, rows, y).sum(1).double().cpu().numpy()
        return {"risk": Errors(wrong, np.full(len(y), y.shape[1]))}

    def on_pool(self, tasks: slice, weights: Sequence[Weights], labels: int) -> dict[str, Errors]:
        """The errors of a chunk of fitted tasks on the pool.

        `risk` counts every row of a task's classes, and `risk_unseen` leaves out the rows of the
        first `labels` samples, which the task was fitted on.
        """
        assert self.class_labels is not None, "only tasks made of classes have a pool to score"
        y = self.class_labels[tasks][:, self.row_classes]
        in_task = y != 0
        unseen = in_task.scatter(1, self.rows[tasks, :labels], False)
        # Each task's own rows are sorted to the front, so a pair of classes need not be run on
        # the whole pool.
        rows = in_task.byte().argsort(dim=1, descending=True, stable=True)
        rows = rows[:, : int(in_task.sum(1).max())]
        losses = self._losses(weights, rows, y.gather(1, rows))

        def errors_where(mask: Tensor) -> Errors:
            counted = mask.gather(1, rows)
            wrong = (losses * counted).sum(1)
            return Errors(wrong.double().cpu().numpy(), counted.sum(1).cpu().numpy())

        return {"risk": errors_where(in_task), "risk_unseen": errors_where(unseen)}


def _validation_mistakes(
    tasks: NewTasks, labels: int, settings: Hyperparameters
) -> dict[Hyperparameters, float]:
    """The total mistakes after a quarter, half and all of the steps; infinite if it diverged."""
    stops = sorted({ceil(settings.steps * share) for share in (0.25, 0.5, 1)})
    totals = np.zeros(len(stops))
    for chunk, stop, weights in tasks.fit(labels, settings, stops):
        totals[stop] += tasks.on_queries(chunk, weights)["risk"].mistakes.sum()
    totals = np.nan_to_num(totals, nan=np.inf)
    return {replace(settings, steps=stop): total for stop, total in zip(stops, totals, strict=True)}


def _tune(
    tasks: NewTasks, labels: int, grid: Sequence[Hyperparameters]
) -> tuple[float, Hyperparameters]:
    """The fewest validation mistakes on the grid, and the hyperparameters that made them.

    To save time, the head's penalty is chosen first, with no descent. The learning rate and the
    number of steps are then tried with that penalty alone.
    """
    penalties = dict.fromkeys(each.penalty for each in grid if each.penalty is not None)
    if len(penalties) > 1 and grid[0].steps:
        _, best_head = _tune(tasks, labels, [Hyperparameters(penalty) for penalty in penalties])
        grid = [each for each in grid if each.penalty == best_head.penalty]
    totals: dict[Hyperparameters, float] = {}
    for settings in grid:
        totals |= _validation_mistakes(tasks, labels, settings)
    best = min(totals, key=lambda settings: totals[settings])
    return totals[best], best


def _measure_role(
    tasks: NewTasks, role: str, labels: int, settings: Hyperparameters
) -> Iterator[pd.DataFrame]:
    """For each quantity, a table with the error rate of every task of this role."""
    by_quantity: dict[str, list[Errors]] = {}
    for chunk, _, weights in tasks.fit(labels, settings, [settings.steps]):
        if role == "truth" and tasks.class_labels is not None:
            measured = tasks.on_pool(chunk, weights, labels)
        else:
            measured = tasks.on_queries(chunk, weights)
        for quantity, errors in measured.items():
            by_quantity.setdefault(quantity, []).append(errors)
    for quantity, chunks in by_quantity.items():
        wrong = np.concatenate([errors.mistakes for errors in chunks])
        scored = np.concatenate([errors.scored for errors in chunks])
        if np.isnan(wrong).any():
            raise InputError("Fine-tuning diverged. Lower learning_rate or head_learning_rate.")
        # A small pool may have no row left outside a task's support. That task gets no value.
        kept = np.flatnonzero(scored)
        yield pd.DataFrame(
            {
                "role": role,
                "task": kept,
                "labels": labels,
                "quantity": quantity,
                "value": wrong[kept] / scored[kept],
                "count": scored[kept],
            }
        )


def _measure_replicate(
    job: Job[NetworkTarget], replicate: int, candidates: Sequence[Candidate]
) -> pd.DataFrame:
    """One replicate's measurements at every number of labels. The job's log says what was
    chosen."""

    @cache
    def new_tasks(role: str, candidate: int) -> NewTasks:
        return NewTasks(job.tasks(role), replicate, candidates[candidate].learner)

    frames: list[pd.DataFrame] = []
    for labels in job.spec.labels:
        best, settings = 0, candidates[0].grid[0]
        if "validation" in job.roles:
            tuned = [
                _tune(new_tasks("validation", index), labels, candidate.grid)
                for index, candidate in enumerate(candidates)
            ]
            best = int(np.argmin([total for total, _ in tuned]))
            _, settings = tuned[best]
        print(f"replicate {replicate}, {labels} labels: {settings}", flush=True)
        for role in job.roles:
            frames += _measure_role(new_tasks(role, best), role, labels, settings)
    return pd.concat(frames).assign(replicate=replicate)


@torch.no_grad()
def measure(
    job: Job[NetworkTarget], candidates: Callable[[int], Sequence[Candidate]]
) -> Measurements:
    """Tunes and measures a target in each new replicate, and resumes from the job's checkpoint.

    Args:
        job: The target's job.
        candidates: Gives the learners that validation chooses among, from a replicate's number.

    Returns:
        Each task's error rate at each number of labels.
    """
    # A checkpoint holds only arrays, so each finished replicate is kept as the bytes of its JSON.
    finished = job.checkpoint.load() if job.checkpoint else {}
    for replicate in job.new_replicates:
        if str(replicate) in finished:
            continue
        table = _measure_replicate(job, replicate, candidates(replicate))
        text = json.dumps(table.to_dict("list"))
        finished[str(replicate)] = np.frombuffer(text.encode(), np.uint8)
        if job.checkpoint and job.checkpoint.due():
            job.checkpoint.save(finished)
    tables = [pd.DataFrame(json.loads(stored.tobytes())) for stored in finished.values()]
    return Measurements(pd.concat(tables, ignore_index=True))
