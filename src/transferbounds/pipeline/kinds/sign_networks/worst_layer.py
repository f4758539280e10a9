"""The left side of Theorems 10 and 11: the largest gap that any shared layer has."""

import numpy as np
import pandas as pd

from transferbounds.core.job import Job, Measurements
from transferbounds.pipeline.kinds.sign_networks.environment import concept_mass
from transferbounds.pipeline.kinds.sign_networks.head_rules import training
from transferbounds.pipeline.kinds.sign_networks.sign_biases import descend, every_bias, mean_errors
from transferbounds.pipeline.kinds.sign_networks.specs.learners import WorstLayer


def _searched(
    job: Job[WorstLayer], replicate: int, x: np.ndarray, sample: np.ndarray, truth: np.ndarray
) -> np.ndarray:
    """Layers that look much better on the sample than they are, and layers that look much worse."""
    spec, mass = job.spec, np.concatenate([sample, truth])
    weights = np.repeat([1 / len(sample), -1 / len(truth)], [len(sample), len(truth)])
    shape = (spec.restarts, spec.units or 0, x.shape[1] + 1)
    starts = job.rng("starts", replicate).normal(size=shape)
    return np.concatenate([descend(starts, x, mass, way * weights, spec.steps) for way in (1, -1)])


def run(job: Job[WorstLayer]) -> Measurements:
    spec, file = job.spec, job.tasks("source")
    x, truth = file.pool, concept_mass(file)
    assert x is not None and spec.units and spec.head_rule, "the planner has completed the spec"
    listed = every_bias(x, spec.units)
    listed_risks = None if listed is None else mean_errors(listed, x, truth)
    gaps = []
    for replicate in range(job.replicates):
        drawn = file.replicate(replicate)
        sample = training(spec.head_rule, drawn.stored, drawn.y, len(x))
        biases = _searched(job, replicate, x, sample.mass, truth) if listed is None else listed
        risks = mean_errors(biases, x, truth) if listed_risks is None else listed_risks
        gaps.append(np.abs(risks - sample.errors(biases, x)).max())
    table = pd.DataFrame(
        {"replicate": range(job.replicates), "quantity": "worst_gap", "value": gaps}
    )
    meta = {
        "truth_kinds": {"worst_gap": "lower_estimate" if listed is None else "exact"},
        "shared_weights": spec.units * (x.shape[1] + 1),
        "head_weights": spec.units + 1,
    }
    return Measurements(table, meta)
