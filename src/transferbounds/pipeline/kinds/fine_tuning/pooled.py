"""The control `pooled`: one network for all source samples, as if they came from a single task.

It is apart from `controls.py` so that a change to joint training does not rerun the other controls.
"""

from dataclasses import replace

import numpy as np

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.layout import Layer, Layout
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation
from transferbounds.pipeline.kinds.fine_tuning.controls import control_layout
from transferbounds.pipeline.kinds.fine_tuning.episodes import Candidate, head_grid, measure
from transferbounds.pipeline.kinds.fine_tuning.joint_erm import train_jointly
from transferbounds.pipeline.kinds.fine_tuning.specs import Pooled

# The last layer has one input, the pooled network's score, and a bias.
_HEAD_SHAPE = (2, 1)


def run(job: Job[Pooled]) -> Measurements:
    """Trains one network at each learning rate. A new task then scales and shifts its score."""
    spec, layout = job.spec, control_layout(job)
    all_shared = tuple(replace(layer, shared=np.ones_like(layer.shared)) for layer in layout.layers)
    # The job's one checkpoint is for the measurements, so this training saves none.
    trained_by_rate = [
        train_jointly(
            replace(job, checkpoint=None),
            Layout(all_shared, layout.activation),
            spec.training.model_copy(update={"learning_rate": rate}),
        )
        for rate in spec.learning_rate
    ]
    with_head = Layout((*all_shared, Layer(np.zeros(_HEAD_SHAPE, bool))), layout.activation)

    def candidate(arrays: Arrays) -> Candidate:
        pooled = [arrays[f"shared.{index}"] for index in range(len(all_shared))]
        start = [*pooled, np.zeros(_HEAD_SHAPE)]
        learner = Adaptation(with_head, start, job.device, embeds_to_score=True)
        return Candidate(learner, head_grid(spec))

    def candidates(replicate: int) -> list[Candidate]:
        return [candidate(trained[replicate]) for trained in trained_by_rate]

    return measure(job, candidates)
