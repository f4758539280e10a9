"""The target `worst_layer`: the largest gap between true and training error of any shared layer.

This supremum is the left side of Theorems 10 and 11.
"""

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements
from transferbounds.pipeline.kinds.sign_networks.sign_biases import (
    descend,
    every_bias,
    mean_errors,
    training_sample,
)
from transferbounds.pipeline.kinds.sign_networks.sign_teacher import concept_mass
from transferbounds.pipeline.kinds.sign_networks.specs.learners import WorstLayer


def _search(
    job: Job[WorstLayer], replicate: int, x: np.ndarray, sample: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """Layers that do much better on the sample than in truth, and layers that do much worse.

    `sample` and `truth` are the masses (tasks, points) of the source tasks and of all concepts.
    """
    spec, mass = job.spec, np.concatenate([sample, truth])
    assert spec.units, "the planner has completed the spec"
    # With these weights the search minimises the training error minus the true risk.
    weights = np.repeat([1 / len(sample), -1 / len(truth)], [len(sample), len(truth)])
    starts = job.rng("starts", replicate).normal(size=(spec.restarts, spec.units, x.shape[1] + 1))
    flattering = descend(starts, x, mass, weights, spec.steps)
    unflattering = descend(starts, x, mass, -weights, spec.steps)
    return np.concatenate([flattering, unflattering])


def run(job: Job[WorstLayer]) -> Measurements:
    """Measures `worst_gap` over every layer if they can be listed, and otherwise by a search."""
    spec, file = job.spec, job.tasks("source")
    x, truth = file.pool, concept_mass(file)
    assert x is not None and spec.units and spec.head_rule, "the planner has completed the spec"
    listed = every_bias(x, spec.units)
    listed_risks = None if listed is None else mean_errors(listed, x, truth)
    gaps = []
    for replicate in job.new_replicates:
        drawn = file.replicate(replicate)
        sample = training_sample(spec.head_rule, drawn.stored, drawn.y, len(x))
        biases = _search(job, replicate, x, sample.mass, truth) if listed is None else listed
        risks = mean_errors(biases, x, truth) if listed_risks is None else listed_risks
        gaps.append(np.abs(risks - sample.errors(biases, x)).max())
    table = pd.DataFrame({"replicate": job.new_replicates, "quantity": "worst_gap", "value": gaps})
    meta = {
        "truth_kinds": {"worst_gap": "lower_estimate" if listed is None else "exact"},
        "shared_weights": spec.units * (x.shape[1] + 1),
        "head_weights": spec.units + 1,
    }
    return Measurements(table, meta)
