"""New tasks fitted on top of the source's shared weights."""

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Choice
from transferbounds.pipeline.kinds.fine_tuning.episodes import Candidate, measure
from transferbounds.pipeline.kinds.fine_tuning.specs import Descent, Frozen, Full, Partial


def _fine_tune(job: Job[Descent], thawed: int | None) -> Measurements:
    """`thawed` is the number of wholly shared layers that move, and None for all of them."""
    spec = job.spec
    layout = layout_of(Network(**job.model.meta["network"]), job.tasks(job.roles[0]).meta)
    last = len(layout.layers) - 1
    if thawed and thawed > layout.trunk:
        raise InputError(f"layers: the source shares only {layout.trunk} layer(s). Lower it.")
    moving = 0 if thawed is None else min(layout.trunk - thawed, last)
    own_head = not layout.layers[-1].shared.any()
    # A head fitted first keeps the early steps from undoing what the source learned.
    penalties = spec.penalty if own_head and layout.trunk == last else (None,)
    if thawed == 0 and (not layout.head_weights or (own_head and moving == last)):
        choices = [Choice(penalty) for penalty in penalties]
    else:
        choices = [Choice(p, rate, spec.steps) for p in penalties for rate in spec.learning_rate]

    def candidates(replicate: int) -> list[Candidate]:
        arrays = job.model.arrays[replicate]
        start = [
            np.where(layer.shared, arrays[f"shared.{index}"] if layer.shared.any() else 0, fresh)
            for index, (layer, fresh) in enumerate(
                zip(layout.layers, initial_weights(layout, job.rng("new", replicate)), strict=True)
            )
        ]
        learner = Adaptation(
            layout,
            start,
            job.device,
            moving if choices[0].steps else None,
            thawed == 0,
            spec.head_learning_rate,
            spec.batch,
        )
        return [(learner, choices)]

    return measure(job, candidates)


def frozen(job: Job[Frozen]) -> Measurements:
    return _fine_tune(job, 0)


def partial(job: Job[Partial]) -> Measurements:
    return _fine_tune(job, job.spec.layers)


def full(job: Job[Full]) -> Measurements:
    return _fine_tune(job, None)
