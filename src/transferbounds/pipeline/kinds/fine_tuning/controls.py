"""Learners that use no source task. They are tuned on the same validation tasks as the others."""

import numpy as np

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.layout import Layout, initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Choice
from transferbounds.pipeline.kinds.fine_tuning.episodes import Candidate, measure
from transferbounds.pipeline.kinds.fine_tuning.specs import (
    Control,
    RandomFeatures,
    Scratch,
    TeacherFeatures,
)


def control_layout(job: Job[Control]) -> Layout:
    assert job.spec.network is not None, "the planner fills it in"
    return layout_of(job.spec.network, job.tasks(job.roles[0]).meta)


def scratch(job: Job[Scratch]) -> Measurements:
    spec, layout = job.spec, control_layout(job)
    choices = [Choice(None, rate, spec.steps) for rate in spec.learning_rate]

    def candidates(replicate: int) -> list[Candidate]:
        start = initial_weights(layout, job.rng("new", replicate))
        # From a zero head, what the first layer learns is not drowned by its random start.
        start[-1][:] = 0
        deep = Adaptation(layout, start, job.device, 0, False, spec.head_learning_rate, spec.batch)
        # With few labels a linear model can beat any network, and a fair control may choose it.
        line = layout_of(Network(hidden=()), job.tasks(job.roles[0]).meta)
        linear = Adaptation(line, [np.zeros(line.layers[0].shared.shape)], job.device)
        return [(deep, choices), (linear, [Choice(penalty) for penalty in spec.penalty])]

    return measure(job, candidates)


def random_features(job: Job[RandomFeatures]) -> Measurements:
    layout = control_layout(job)
    choices = [Choice(penalty) for penalty in job.spec.penalty]

    def candidates(replicate: int) -> list[Candidate]:
        start = initial_weights(layout, job.rng("new", replicate))
        return [(Adaptation(layout, start, job.device), choices)]

    return measure(job, candidates)


def teacher_features(job: Job[TeacherFeatures]) -> Measurements:
    meta = job.tasks(job.roles[0]).meta
    network = Network(**meta["teacher"]["network"])
    trunk = layout_of(network, meta).trunk
    layout = layout_of(Network(hidden=network.hidden[:trunk], activation=network.activation), meta)
    start = [np.array(matrix) for matrix in meta["teacher"]["weights"][: len(layout.layers) - 1]]
    learner = Adaptation(layout, [*start, np.zeros(layout.layers[-1].shared.shape)], job.device)
    return measure(job, lambda _: [(learner, [Choice(p) for p in job.spec.penalty])])
