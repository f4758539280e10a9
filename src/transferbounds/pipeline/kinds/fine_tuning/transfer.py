"""The targets that start from the source's shared weights: `frozen`, `partial` and `full`.

They differ only in how many of the shared layers a new task may change.
"""

import numpy as np

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.layout import Layout, initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Hyperparameters
from transferbounds.pipeline.kinds.fine_tuning.episodes import Candidate, input_meta, measure
from transferbounds.pipeline.kinds.fine_tuning.specs import Descent, Frozen, Full, Partial


def frozen(job: Job[Frozen]) -> Measurements:
    """Changes no shared weight."""
    return _fine_tune(job, unfrozen=0)


def partial(job: Job[Partial]) -> Measurements:
    """Changes the last few shared layers."""
    return _fine_tune(job, unfrozen=job.spec.layers)


def full(job: Job[Full]) -> Measurements:
    """Changes every weight."""
    return _fine_tune(job, unfrozen=None)


def _fine_tune(job: Job[Descent], unfrozen: int | None) -> Measurements:
    """Measures fine-tuning of the last `unfrozen` shared layers, or of all if that is None."""
    spec = job.spec
    layout = layout_of(Network(**job.model.meta["network"]), input_meta(job))
    if unfrozen and unfrozen > layout.trunk:
        raise InputError(f"layers: the source shares only {layout.trunk} layer(s). Lower it.")
    last_layer = len(layout.layers) - 1
    first_trained = 0 if unfrozen is None else min(layout.trunk - unfrozen, last_layer)

    # If a task owns the last layer and nothing else, that head is fitted first. This keeps the
    # early steps of descent from undoing what the source learned.
    owns_only_head = layout.trunk == last_layer and not layout.layers[-1].shared.any()
    penalties = spec.penalty if owns_only_head else (None,)
    needs_descent = unfrozen != 0 or (layout.head_weights > 0 and not owns_only_head)
    if needs_descent:
        grid = [
            Hyperparameters(penalty, rate, spec.steps)
            for penalty in penalties
            for rate in spec.learning_rate
        ]
    else:
        grid = [Hyperparameters(penalty) for penalty in penalties]

    def candidates(replicate: int) -> list[Candidate]:
        learner = Adaptation(
            layout,
            _starting_weights(layout, job.model.arrays[replicate], job.rng("new", replicate)),
            job.device,
            first_trained_layer=first_trained if needs_descent else None,
            freeze_shared=unfrozen == 0,
            head_learning_rate=spec.head_learning_rate,
            batch=spec.batch,
        )
        return [Candidate(learner, grid)]

    return measure(job, candidates)


def _starting_weights(
    layout: Layout, learned: Arrays, rng: np.random.Generator
) -> list[np.ndarray]:
    """The source's values for the shared weights, and random values for the task's own."""
    weights = initial_weights(layout, rng)
    for index, layer in enumerate(layout.layers):
        if layer.shared.any():
            weights[index] = np.where(layer.shared, learned[f"shared.{index}"], weights[index])
    return weights
