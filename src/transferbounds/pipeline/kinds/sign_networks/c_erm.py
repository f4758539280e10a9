"""C-ERM for one shared layer of sign units, with exact 0-1 heads."""

import numpy as np

from transferbounds.core.job import Job, Model
from transferbounds.numerics.exact_heads import all_heads, best_heads
from transferbounds.numerics.layout import layout_of
from transferbounds.pipeline.kinds.sign_networks.head_rules import Training, training
from transferbounds.pipeline.kinds.sign_networks.sign_biases import (
    descend,
    every_bias,
    pattern_mass,
)
from transferbounds.pipeline.kinds.sign_networks.specs.learners import CErm


def _heads(bias: np.ndarray, x: np.ndarray, sample: Training) -> tuple[np.ndarray, np.ndarray]:
    """Each task's head (tasks, units + 1, 1) and its training error (tasks,)."""
    weights, outputs = all_heads(len(bias))
    mass = pattern_mass(bias[None], x, sample.mass)[0].T
    deciding = (
        mass if sample.deciding is None else pattern_mass(bias[None], x, sample.deciding)[0].T
    )
    chosen, _ = best_heads(deciding)
    return weights[chosen, :, None], np.maximum(1 - (outputs[chosen] * mass).sum(axis=1), 0) / 2


def run(job: Job[CErm]) -> Model:
    spec, file = job.spec, job.tasks("source")
    # Listing needs points in general position, which only a `sign_teacher` promises.
    in_general_position = file.pool is not None and "concepts" in file.meta
    listed = every_bias(np.asarray(file.pool), spec.units) if in_general_position else None
    results = []
    for replicate in range(job.replicates):
        drawn = file.replicate(replicate)
        x, rows = file.pool, drawn.stored
        if x is None:
            x, rows = (
                drawn.x.reshape(drawn.y.size, -1),
                np.arange(drawn.y.size).reshape(drawn.y.shape),
            )
        sample = training(spec.head_rule, rows, drawn.y, len(x))
        biases = listed
        if biases is None:
            starts = job.rng("starts", replicate).normal(
                size=(spec.restarts, spec.units, x.shape[1] + 1)
            )
            biases = descend(starts, x, sample.mass, np.ones(len(sample.mass)), spec.steps)
        bias = biases[sample.errors(biases, x).argmin()]
        heads, errors = _heads(bias, x, sample)
        head = {"shared.1": heads[0]} if spec.head_rule == "pooled" else {"specific.1": heads}
        results.append({"shared.0": bias.T, **head, "task_errors": errors})
    meta = {"network": spec.network.model_dump(mode="json"), "head_rule": spec.head_rule}
    facts = layout_of(spec.network, file.meta).facts()
    return Model(results, {**meta, **facts, "exact": listed is not None})
