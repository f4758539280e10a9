"""Trains a posterior on a rival's bound, and reports that bound beside the true error."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch

from transferbounds.core.artifacts.arrays import Arrays, part_of, prefixed
from transferbounds.core.bound_rows import other_population, replicate_truths
from transferbounds.core.job import Job, Model
from transferbounds.pac_bayes.certificates import train_posterior
from transferbounds.pac_bayes.input_checks import read_tasks, refuse_repeats, row_checksums
from transferbounds.pac_bayes.randomised_learner import RandomisedLearner
from transferbounds.pac_bayes.rival_evidence import RivalEvidence
from transferbounds.pac_bayes.rival_objectives import RIVAL_OBJECTIVES
from transferbounds.pipeline.kinds.deep.networks import module_of, tasks_of
from transferbounds.pipeline.kinds.deep.own_objective import as_formula, own_objective
from transferbounds.pipeline.kinds.deep.specs.rivals import RivalBound, RivalPosterior, RivalTruth
from transferbounds.theory.rivals import RIVALS


def _generator(job: Job[Any], *names: object) -> torch.Generator:
    return torch.Generator().manual_seed(int(job.rng(*names).integers(2**62)))


def train(job: Job[RivalPosterior]) -> Model:
    spec, file = job.spec, job.tasks("source")
    objective = (
        own_objective(spec.objective) if spec.objective else RIVAL_OBJECTIVES[f"{spec.bound}"]
    )
    module = module_of(spec.module, spec.channels, spec.grid, file.meta)

    def fit(replicate: int) -> Arrays:
        data = read_tasks(tasks_of(file, replicate), spec.labels)
        if not spec.allow_repeats:
            refuse_repeats(data, row_checksums(data.x))
        # The stream of `network_posterior`, so that every bound starts from the same prior.
        seed = int(job.rng("network", replicate).integers(2**62))
        trained = train_posterior(
            module, data, spec, seed=seed, device=job.device, objective=objective
        )
        learner = RandomisedLearner.of(trained, objective)
        evidence = learner.evidence(trained, spec.draws, _generator(job, "rival draws", replicate))
        return learner.arrays() | prefixed("evidence", evidence.arrays())

    meta = {
        "bound": spec.objective.name if spec.objective else spec.bound,
        "labels": spec.labels,
        "channels": spec.channels,
        "grid": spec.grid,
    }
    return Model([fit(replicate) for replicate in job.new_replicates], meta)


def measure(job: Job[RivalTruth]) -> pd.DataFrame:
    model, truth, (given,) = job.model, job.tasks("truth"), job.spec.labels
    module = module_of(job.spec.module, model.meta["channels"], model.meta["grid"], truth.meta)
    labels, frames = model.meta["labels"], []
    for replicate in job.new_replicates:
        data = read_tasks(tasks_of(truth, replicate), labels)
        learner = RandomisedLearner.from_arrays(module, data.x, model.arrays[replicate])
        errors = learner.new_errors(data, given - labels, _generator(job, "rival truth", replicate))
        frame = {
            "replicate": replicate,
            "role": "truth",
            "task": np.arange(len(data)),
            "labels": given,
            "quantity": "risk",
            "value": errors,
            "count": data.sizes.numpy() - given,
        }
        frames.append(pd.DataFrame(frame))
    return pd.concat(frames, ignore_index=True)


def rival_bound(job: Job[RivalBound]) -> Iterator[dict[str, Any]]:
    cell, own, meta = job.cell, job.spec.objective, job.cell.model.meta
    formula = as_formula(own_objective(own)) if own else RIVALS[meta["bound"]]
    learners = cell.giving("rival_truth")
    truths = replicate_truths(cell.measurements, learners[0]) if learners else {}
    for replicate in range(cell.replicates):
        evidence = RivalEvidence.from_arrays(part_of("evidence", cell.model.arrays[replicate]))
        bound = evidence.bound(formula, job.spec.delta)
        unmet = f"it needs {' and '.join(bound.unmet)}" if bound.unmet else ""
        yield {
            "replicate": replicate,
            "bound": meta["bound"],
            "variant": "unstated" if own else "sound",
            "quantity": "risk",
            "labels": meta["labels"] + evidence.rows,
            "value": bound.value,
            "terms": bound.terms,
            "reason": other_population(cell) or unmet,
            **truths.get(replicate, {}),
        }
