"""Joint ERM of a shared network with a head for each task."""

from transferbounds.job import Job, Model
from transferbounds.networks.layout import layout_of
from transferbounds.solvers.joint_runs import train_jointly
from transferbounds.specs.transfer import JointErm


def run(job: Job[JointErm]) -> Model:
    network = job.spec.network
    layout = layout_of(network, job.tasks("source").meta)
    meta = {"network": network.model_dump(mode="json"), **layout.facts()}
    return Model(train_jointly(job, layout, job.spec), meta)
