"""The papers' transfer risk: the error of the best head on the learned sign features."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements, Samples, TaskFile
from transferbounds.numerics.exact_heads import all_heads, best_heads, label_mass, pattern_index
from transferbounds.numerics.layout import dense_features
from transferbounds.pipeline.kinds.sign_networks.environment import concept_mass, offered_mass
from transferbounds.pipeline.kinds.sign_networks.sign_biases import descend, every_bias, mean_errors
from transferbounds.pipeline.kinds.sign_networks.specs.learners import BestHead

_RESTARTS, _STEPS = 16, 80


@dataclass(frozen=True)
class Bias:
    """Frozen sign layers with every linear head, or with one `head` if that is shared too."""

    layers: list[np.ndarray]
    head: np.ndarray | None

    @property
    def patterns(self) -> int:
        return int(2 ** self.layers[-1].shape[-1])

    def cells(self, x: np.ndarray) -> np.ndarray:
        """Each input's pattern of features, or the shared head's verdict on it as cell 0 or 1."""
        layers = self.layers if self.head is None else [*self.layers, self.head]
        return pattern_index(dense_features(x, layers, "sign"))

    def mass(self, samples: Samples, part: slice = slice(None)) -> np.ndarray:
        stored = samples.stored[:, part]
        cells = self.cells(stored) if samples.pool is None else self.cells(samples.pool)[stored]
        return label_mass(cells, samples.y[:, part], self.patterns)

    def errors(self, mass: np.ndarray, deciding: np.ndarray | None = None) -> np.ndarray:
        """(tasks,) errors on `mass` of the heads that are best for `deciding`, or else for it."""
        if self.head is not None:
            return np.asarray(1 - mass[:, 1] + mass[:, 0]) / 2
        chosen, _ = best_heads(mass if deciding is None else deciding)
        outputs = all_heads(self.layers[-1].shape[-1])[1][chosen]
        return np.maximum(1 - (outputs * mass).sum(axis=1), 0) / 2

    def risk(self, x: np.ndarray, concepts: np.ndarray) -> float:
        return float(self.errors(concepts @ np.eye(self.patterns)[self.cells(x)]).mean())


def _bias(arrays: Mapping[str, np.ndarray], meta: Mapping) -> Bias:
    depth = len(meta["network"]["hidden"])
    layers = [arrays[f"shared.{index}"] for index in range(depth)]
    return Bias(layers, None if meta["head_weights"] else arrays[f"shared.{depth}"])


def _least_risk(job: Job[BestHead], file: TaskFile, x: np.ndarray) -> tuple[float, bool]:
    """The least risk of any layer of this width, and whether that is exact or only searched."""
    (units,), truth = job.model.meta["network"]["hidden"], concept_mass(file)
    if not job.model.meta["head_weights"]:
        truth = truth.mean(axis=0, keepdims=True)
    if (listed := every_bias(x, units)) is not None:
        return float(mean_errors(listed, x, truth).min()), True
    starts = job.rng("best layer").normal(size=(_RESTARTS, units, x.shape[1] + 1))
    found = descend(starts, x, truth, np.ones(len(truth)), _STEPS)
    learned = [arrays["shared.0"].T for arrays in job.model.arrays]
    return float(mean_errors(np.concatenate([found, learned]), x, truth).min()), False


def run(job: Job[BestHead]) -> Measurements:
    file, meta = job.tasks("source"), job.model.meta
    x = file.pool if "concepts" in file.meta else None
    kind = "estimate" if x is None else "exact"
    kinds = {"best_head_risk": kind, "best_head_risk_seen": kind, "gap": kind}
    by_c_erm, least = "head_rule" in meta, None
    if x is not None and by_c_erm:
        least, exact = _least_risk(job, file, x)
        kinds["excess"] = "exact" if exact else "lower_estimate"
    rows = []
    for replicate, arrays in enumerate(job.model.arrays):
        bias = _bias(arrays, meta)
        trained = (
            arrays["task_errors"] if by_c_erm else bias.errors(bias.mass(file.replicate(replicate)))
        )
        found = {"training_error": trained.mean()}
        if x is None:
            new = job.tasks("truth").replicate(replicate)
            queries, support = (bias.mass(new, s) for s in np.s_[new.support :, : new.support])
            risks = bias.errors(queries, support)
            rows += [(replicate, task, "best_head_risk", each) for task, each in enumerate(risks)]
            risk = risks.mean()
        else:
            risk = found["best_head_risk"] = bias.risk(x, concept_mass(file))
            if file.meta["offered"]:
                found["best_head_risk_seen"] = bias.risk(x, offered_mass(file, replicate))
        found["gap"] = risk - found["training_error"]
        if least is not None:
            found["excess"] = max(0.0, round(risk - least, 12))
        rows += [(replicate, -1, quantity, value) for quantity, value in found.items()]
    table = pd.DataFrame(rows, columns=["replicate", "task", "quantity", "value"])
    table["role"] = np.where(table["quantity"] == "training_error", "source", "truth")
    return Measurements(table, {"truth_kinds": kinds})
