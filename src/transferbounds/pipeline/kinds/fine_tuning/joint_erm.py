"""Joint ERM of a shared network with a head for each task."""

from transferbounds.core.job import Job, Model
from transferbounds.numerics.layout import layout_of
from transferbounds.pipeline.kinds.fine_tuning.joint_runs import train_jointly
from transferbounds.pipeline.kinds.fine_tuning.specs import JointErm


def run(job: Job[JointErm]) -> Model:
    network = job.spec.network
    layout = layout_of(network, job.tasks("source").meta)
    meta = {"network": network.model_dump(mode="json"), **layout.facts()}
    return Model(train_jointly(job, layout, job.spec), meta)
