"""The source `c_erm`: finds the shared layer of sign units with the least training error.

Each task gets an exact 0-1 head. If the layers are few enough to list, the minimum is exact, as
Galanti et al.'s theorems assume. Otherwise it is the best that a search finds.
"""

import numpy as np

from transferbounds.core.job import Job, Model, Samples
from transferbounds.numerics.exact_heads import all_heads, best_heads
from transferbounds.numerics.layout import layout_of
from transferbounds.pipeline.kinds.sign_networks.sign_biases import (
    TrainingSample,
    descend,
    every_bias,
    pattern_mass,
    training_sample,
)
from transferbounds.pipeline.kinds.sign_networks.specs.learners import CErm


def _points_and_rows(drawn: Samples) -> tuple[np.ndarray, np.ndarray]:
    """The inputs (points, inputs), and each sample's row in them, as (tasks, samples)."""
    if drawn.pool is not None:
        return drawn.pool, drawn.stored
    return drawn.x.reshape(drawn.y.size, -1), np.arange(drawn.y.size).reshape(drawn.y.shape)


def _fit_heads(
    bias: np.ndarray, x: np.ndarray, sample: TrainingSample
) -> tuple[np.ndarray, np.ndarray]:
    """Each task's head (tasks, units + 1, 1) on this layer, and its training error (tasks,)."""
    weights, outputs = all_heads(len(bias))
    mass = fitting_mass = pattern_mass(bias[None], x, sample.mass)[0].T
    if sample.fitting_mass is not None:
        fitting_mass = pattern_mass(bias[None], x, sample.fitting_mass)[0].T
    chosen, _ = best_heads(fitting_mass)
    errors = np.maximum(1 - (outputs[chosen] * mass).sum(axis=1), 0) / 2
    return weights[chosen, :, None], errors


def run(job: Job[CErm]) -> Model:
    """Stores the best layer and its heads, under the same names as `joint_erm` does."""
    spec, file = job.spec, job.tasks("source")
    listed = None
    # Listing the layers needs points in general position, which only a `sign_teacher` promises.
    if file.pool is not None and "concepts" in file.meta:
        listed = every_bias(file.pool, spec.units)
    replicates = []
    for replicate in job.new_replicates:
        drawn = file.replicate(replicate)
        x, rows = _points_and_rows(drawn)
        sample = training_sample(spec.head_rule, rows, drawn.y, len(x))
        biases = listed
        if biases is None:
            shape = (spec.restarts, spec.units, x.shape[1] + 1)
            starts = job.rng("starts", replicate).normal(size=shape)
            biases = descend(starts, x, sample.mass, np.ones(len(sample.mass)), spec.steps)
        best = biases[sample.errors(biases, x).argmin()]
        heads, errors = _fit_heads(best, x, sample)
        output_layer = (
            {"shared.1": heads[0]} if spec.head_rule == "pooled" else {"specific.1": heads}
        )
        replicates.append({"shared.0": best.T, **output_layer, "task_errors": errors})
    meta = {
        "network": spec.network.model_dump(mode="json"),
        "head_rule": spec.head_rule,
        **layout_of(spec.network, file.meta).metadata(),
        "exact": listed is not None,
    }
    return Model(replicates, meta)
