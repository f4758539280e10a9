"""One network for the samples of all source tasks together."""

from dataclasses import replace

import numpy as np

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.layout import Layer, Layout
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Choice
from transferbounds.pipeline.kinds.fine_tuning.controls import control_layout
from transferbounds.pipeline.kinds.fine_tuning.episodes import Candidate, measure
from transferbounds.pipeline.kinds.fine_tuning.joint_runs import train_jointly
from transferbounds.pipeline.kinds.fine_tuning.specs import Pooled


def run(job: Job[Pooled]) -> Measurements:
    spec, layout = job.spec, control_layout(job)
    layers = tuple(replace(layer, shared=np.ones_like(layer.shared)) for layer in layout.layers)
    trained = [
        train_jointly(
            replace(job, checkpoint=None),
            Layout(layers, layout.activation),
            spec.training.model_copy(update={"learning_rate": rate}),
        )
        for rate in spec.learning_rate
    ]
    # The pooled score becomes the one feature of a last layer, which each task fits.
    scored = Layout((*layers, Layer(np.zeros((2, 1), bool))), layout.activation)
    choices = [Choice(penalty) for penalty in spec.penalty]

    def candidates(replicate: int) -> list[Candidate]:
        starts = [
            [*(arrays[replicate][f"shared.{i}"] for i in range(len(layers))), np.zeros((2, 1))]
            for arrays in trained
        ]
        return [(Adaptation(scored, start, job.device, raw=True), choices) for start in starts]

    return measure(job, candidates)
