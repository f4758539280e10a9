"""Minimises Theorem 13 over the shared gates and every task's linear head."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import coo_array
from torch import Tensor

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Model, Samples
from transferbounds.pipeline.kinds.pac_bayes.gates import chances, fit_maps, gated
from transferbounds.pipeline.kinds.pac_bayes.objectives import TransferObjective
from transferbounds.pipeline.kinds.pac_bayes.specs.gated import GatedPosterior

_MOST_SCORES = 40_000_000
_FIRST_LENGTH = 4.0
_HISTORY = 6


class ClassBlock(NamedTuple):
    """One class's rows of the pool, beside the tasks that drew any of them."""

    rows: np.ndarray
    tasks: Tensor
    # (tasks, rows): the sum of a row's labels in a task, over the task's number of samples.
    labels: Tensor


def class_blocks(
    drawn: Samples, classes: np.ndarray, patterns: int, device: str
) -> list[ClassBlock]:
    """The samples as sums over equal rows, so that one matrix product scores each row only once."""
    places = drawn.task.ravel(), drawn.stored.ravel()
    shape = len(drawn.y), len(classes)
    sums = coo_array((drawn.y.ravel() / drawn.y.shape[1], places), shape).tocsc()
    blocks, scores = [], 0
    for name in np.unique(classes[drawn.stored]):
        rows = np.flatnonzero(classes == name)
        part = sums[:, rows]
        tasks = np.unique(part.indices)
        scores += patterns * len(tasks) * len(rows)
        if scores > _MOST_SCORES:
            raise InputError(
                f"A step would score more than {_MOST_SCORES:,} rows, the limit: those of each "
                "task's classes, under each pattern of gates. Use fewer tasks, rows or gates."
            )
        labels = torch.tensor(part[tasks].toarray(), device=device)
        blocks.append(ClassBlock(rows, torch.tensor(tasks, device=device).long(), labels))
    return blocks


class Scorer:
    """Exact Gibbs training errors, in the precision of `features` (patterns, rows, inputs)."""

    def __init__(self, blocks: Sequence[ClassBlock], features: Tensor) -> None:
        self._tasks = torch.cat([block.tasks for block in blocks])
        self._parts = [(features[:, block.rows], block.labels.to(features)) for block in blocks]
        self._sizes = [len(block.tasks) for block in blocks]

    def _by_task(self, parts: Sequence[Tensor], tasks: int) -> Tensor:
        joined = torch.cat(list(parts))
        return joined.new_zeros(tasks, *joined.shape[1:]).index_add(0, self._tasks, joined)

    def directions(self, tasks: int) -> Tensor:
        """(tasks, inputs): the mean of label times features, at length 1."""
        sums = self._by_task([labels @ rows.mean(0) for rows, labels in self._parts], tasks)
        return torch.nn.functional.normalize(sums, dim=-1)

    def errors(self, shared: Tensor, heads: Tensor) -> Tensor:
        """(tasks,) in float64, averaged over the noise of all weights."""
        agreements = []
        own = (heads / math.sqrt(2)).index_select(0, self._tasks).split(self._sizes)
        for (rows, labels), part in zip(self._parts, own, strict=True):
            outputs = torch.erf(part @ rows.flatten(0, 1).T).unflatten(1, rows.shape[:2])
            agreements.append((outputs * labels[:, None]).sum(-1))
        return (1 - self._by_task(agreements, len(heads)).double() @ chances(shared.double())) / 2


def _divergence(means: Tensor) -> Tensor:
    return means.square().sum(-1).double() / 2


def _train(
    scorer: Scorer, objective: TransferObjective, gates: int, steps: int
) -> tuple[Tensor, Tensor]:
    """The means of the shared weights and of the heads, by L-BFGS on all samples."""
    heads = (_FIRST_LENGTH * scorer.directions(objective.tasks)).requires_grad_()
    # A shared weight affects all k tasks. In units of 1/√k the bound curves along it about as much
    # as along a head's weight, which L-BFGS needs.
    unit, shared = objective.tasks**-0.5, heads.new_zeros(gates, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [shared, heads], max_iter=steps, history_size=_HISTORY, line_search_fn="strong_wolfe"
    )

    def value() -> Tensor:
        optimiser.zero_grad()
        means = shared * unit
        bound = objective(scorer.errors(means, heads), _divergence(heads), _divergence(means))
        # The optimiser's tolerances are absolute, and one head moves the bound by about 1/(k·m).
        scaled = bound * objective.tasks * objective.samples
        scaled.backward()
        return scaled

    optimiser.step(value)
    return shared.detach() * unit, heads.detach()


def run(job: Job[GatedPosterior]) -> Model:
    spec, file = job.spec, job.tasks("source")
    assert file.pool is not None and file.pool_y is not None
    maps = fit_maps(spec.gates, file.pool[np.isin(file.pool_y, file.meta["reference_classes"])])
    pool = torch.tensor(file.pool, dtype=torch.float64, device=job.device)
    features = torch.stack([gated(maps, each, pool) for each in range(len(maps["shift"]))])
    (tasks, samples), gates, own = file.replicate(0).y.shape, len(spec.gates), features.shape[-1]
    objective = TransferObjective.of(
        spec, theorem=13, tasks=tasks, samples=samples, shared_weights=gates, head_weights=own
    )
    arrays = []
    for replicate in job.new_replicates:
        blocks = class_blocks(file.replicate(replicate), file.pool_y, len(features), job.device)
        shared, heads = _train(Scorer(blocks, features.float()), objective, gates, spec.steps)
        found = {
            "shared": shared,
            "specific": heads,
            "task_errors": Scorer(blocks, features).errors(shared, heads.double()).clamp(0, 1),
            "head_kl": _divergence(heads.double()),
            "kl": _divergence(shared.double()),
        }
        arrays.append({name: each.cpu().numpy() for name, each in found.items()} | maps)
    meta = {
        "shared_weights": gates,
        "head_weights": own,
        "activation": "sign",
        "gamma": objective.gamma,
        "tasks": tasks,
        "samples": samples,
        "binary": True,
        "linear_head": True,
        "draws": 0,
        "unit_weights": [[1, 0]] * gates + [[own, own]],
    }
    return Model(arrays, meta)
