"""The target `best_head`: the error of the best head on the sign features that the source learned.

This is the transfer risk that Galanti et al. bound. It is lower than the error of a head that is
learned from a few labels.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements, Samples, TaskFile
from transferbounds.numerics.exact_heads import all_heads, best_heads, label_mass, pattern_index
from transferbounds.numerics.layout import dense_features
from transferbounds.pipeline.kinds.sign_networks.sign_biases import descend, every_bias, mean_errors
from transferbounds.pipeline.kinds.sign_networks.sign_teacher import concept_mass, offered_mass
from transferbounds.pipeline.kinds.sign_networks.specs.learners import BestHead

# The settings of the search for the best layer of all, where the layers are too many to list.
_RESTARTS, _STEPS = 16, 80


@dataclass(frozen=True)
class Bias:
    """Frozen layers of sign units, together with the heads that a task may choose from.

    Attributes:
        layers: The matrix of each hidden layer.
        head: The one head that all tasks share, or None if each may choose any linear head.
    """

    layers: list[np.ndarray]
    head: np.ndarray | None

    @property
    def patterns(self) -> int:
        """The number of patterns of signs that the last hidden layer can output."""
        return int(2 ** self.layers[-1].shape[-1])

    def cells(self, x: np.ndarray) -> np.ndarray:
        """The number of each input's pattern.

        With a shared head, that is 1 where that predicts +1.
        """
        layers = self.layers if self.head is None else [*self.layers, self.head]
        return pattern_index(dense_features(x, layers, "sign"))

    def mass(self, samples: Samples, part: slice = slice(None)) -> np.ndarray:
        """The mass (tasks, patterns) of this part of each task's samples; see `exact_heads`."""
        stored = samples.stored[:, part]
        cells = self.cells(stored) if samples.pool is None else self.cells(samples.pool)[stored]
        return label_mass(cells, samples.y[:, part], self.patterns)

    def errors(self, mass: np.ndarray, fitting_mass: np.ndarray | None = None) -> np.ndarray:
        """Each task's error on `mass`, with its best head for `fitting_mass` or else for `mass`."""
        if self.head is not None:
            return np.asarray(1 - mass[:, 1] + mass[:, 0]) / 2
        chosen, _ = best_heads(mass if fitting_mass is None else fitting_mass)
        _, outputs = all_heads(self.layers[-1].shape[-1])
        return np.maximum(1 - (outputs[chosen] * mass).sum(axis=1), 0) / 2

    def risk(self, x: np.ndarray, concepts: np.ndarray) -> float:
        """The mean error of the best heads, for the true masses (concepts, points) on points x."""
        mass_by_pattern = concepts @ np.eye(self.patterns)[self.cells(x)]
        return float(self.errors(mass_by_pattern).mean())


def _learned_bias(arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> Bias:
    """The layers that the source stored for one replicate."""
    depth = len(meta["network"]["hidden"])
    layers = [arrays[f"shared.{index}"] for index in range(depth)]
    return Bias(layers, None if meta["head_weights"] else arrays[f"shared.{depth}"])


def _least_risk(job: Job[BestHead], file: TaskFile, x: np.ndarray) -> tuple[float, bool]:
    """The least true risk of any layer as wide as the source's, and whether that is exact.

    If the layers are too many to list, it is the least among those found by a search or learned.
    """
    (units,) = job.model.meta["network"]["hidden"]
    true_mass = concept_mass(file)
    if not job.model.meta["head_weights"]:
        # One head serves all tasks, so they act as a single task with their mean mass.
        true_mass = true_mass.mean(axis=0, keepdims=True)
    listed = every_bias(x, units)
    if listed is not None:
        return float(mean_errors(listed, x, true_mass).min()), True
    starts = job.rng("best layer").normal(size=(_RESTARTS, units, x.shape[1] + 1))
    found = descend(starts, x, true_mass, np.ones(len(true_mass)), _STEPS)
    learned = [arrays["shared.0"].T for arrays in job.model.arrays]
    return float(mean_errors(np.concatenate([found, learned]), x, true_mass).min()), False


def _estimated_risks(bias: Bias, tasks: Samples) -> np.ndarray:
    """Each truth task's error on its queries, with the head that is best on its labels."""
    queries = bias.mass(tasks, slice(tasks.support, None))
    support = bias.mass(tasks, slice(tasks.support))
    return bias.errors(queries, fitting_mass=support)


def run(job: Job[BestHead]) -> Measurements:
    """Measures the learned layer in each replicate. A row about no single task has the task −1.

    The entry `truth_kinds` of the result's `meta` says which quantities are exact.
    """
    file, meta = job.tasks("source"), job.model.meta
    # Only a `sign_teacher` lists all its points and concepts, which makes risks exact.
    points = file.pool if "concepts" in file.meta else None
    truth_kind = "estimate" if points is None else "exact"
    truth_kinds = dict.fromkeys(("best_head_risk", "best_head_risk_seen", "gap"), truth_kind)
    has_exact_heads = "head_rule" in meta
    least_risk = None
    if points is not None and has_exact_heads:
        least_risk, exact = _least_risk(job, file, points)
        truth_kinds["excess"] = "exact" if exact else "lower_estimate"
    rows = []
    for replicate, arrays in enumerate(job.model.arrays):
        bias = _learned_bias(arrays, meta)
        if has_exact_heads:
            training_errors = arrays["task_errors"]
        else:
            training_errors = bias.errors(bias.mass(file.replicate(replicate)))
        measured = {"training_error": training_errors.mean()}
        if points is None:
            risks = _estimated_risks(bias, job.tasks("truth").replicate(replicate))
            rows += [(replicate, task, "best_head_risk", each) for task, each in enumerate(risks)]
            risk = risks.mean()
        else:
            risk = measured["best_head_risk"] = bias.risk(points, concept_mass(file))
            if file.meta["offered"]:
                measured["best_head_risk_seen"] = bias.risk(points, offered_mass(file, replicate))
        measured["gap"] = risk - measured["training_error"]
        if least_risk is not None:
            measured["excess"] = max(0.0, round(risk - least_risk, 12))
        rows += [(replicate, -1, quantity, value) for quantity, value in measured.items()]
    table = pd.DataFrame(rows, columns=["replicate", "task", "quantity", "value"])
    table["role"] = np.where(table["quantity"] == "training_error", "source", "truth")
    return Measurements(table, {"truth_kinds": truth_kinds})
