"""Control learners, which use no source task and so show what transfer adds.

They are tuned on the same validation tasks as the learners that they are compared with.
"""

import numpy as np

from transferbounds.core.job import Job, Measurements
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.layout import Layout, initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning.adaptation import Adaptation, Hyperparameters
from transferbounds.pipeline.kinds.fine_tuning.episodes import (
    Candidate,
    head_grid,
    input_meta,
    measure,
)
from transferbounds.pipeline.kinds.fine_tuning.specs import (
    Control,
    RandomFeatures,
    Scratch,
    TeacherFeatures,
)


def control_layout(job: Job[Control]) -> Layout:
    """The layers of a control's network, for the inputs of this job's tasks."""
    assert job.spec.network is not None, "the planner fills it in"
    return layout_of(job.spec.network, input_meta(job))


def _zero_head(layout: Layout) -> np.ndarray:
    """A matrix of zeros in the shape of the last layer."""
    return np.zeros(layout.layers[-1].shared.shape)


def scratch(job: Job[Scratch]) -> Measurements:
    """Trains the whole network from random weights, or a linear model if that validates better."""
    spec, layout = job.spec, control_layout(job)
    descents = [Hyperparameters(None, rate, spec.steps) for rate in spec.learning_rate]
    # With few labels a linear model can beat any network, and a fair control may choose it.
    linear_layout = layout_of(Network(hidden=()), input_meta(job))
    linear = Adaptation(linear_layout, [_zero_head(linear_layout)], job.device)

    def candidates(replicate: int) -> list[Candidate]:
        start = initial_weights(layout, job.rng("new", replicate))
        # From a zero head, what the first layer learns is not drowned by its random start.
        start[-1][:] = 0
        network = Adaptation(
            layout,
            start,
            job.device,
            first_trained_layer=0,
            head_learning_rate=spec.head_learning_rate,
            batch=spec.batch,
        )
        return [Candidate(network, descents), Candidate(linear, head_grid(spec))]

    return measure(job, candidates)


def random_features(job: Job[RandomFeatures]) -> Measurements:
    """Fits a logistic head on a network whose hidden layers keep their random weights."""
    layout = control_layout(job)

    def candidates(replicate: int) -> list[Candidate]:
        start = initial_weights(layout, job.rng("new", replicate))
        return [Candidate(Adaptation(layout, start, job.device), head_grid(job.spec))]

    return measure(job, candidates)


def teacher_features(job: Job[TeacherFeatures]) -> Measurements:
    """Fits a logistic head on the shared layers of the teacher that labelled the tasks."""
    meta = input_meta(job)
    teacher = Network(**meta["teacher"]["network"])
    shared_layers = layout_of(teacher, meta).trunk
    student = Network(hidden=teacher.hidden[:shared_layers], activation=teacher.activation)
    layout = layout_of(student, meta)
    hidden = [np.array(matrix) for matrix in meta["teacher"]["weights"][: len(student.hidden)]]
    learner = Adaptation(layout, [*hidden, _zero_head(layout)], job.device)
    return measure(job, lambda replicate: [Candidate(learner, head_grid(job.spec))])
