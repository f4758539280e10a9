"""What a job asks of a cluster at its first attempt: its kind's `cost`, and starting up."""

from transferbounds.pipeline.planner.planned import PlannedJob

_START_MB = {False: 600, True: 1200}
_START_MINUTES = 5


def megabytes(job: PlannedJob) -> float:
    return _START_MB[job.trains] + job.cost.memory_mb


def minutes(job: PlannedJob) -> float:
    return _START_MINUTES + job.cost.seconds / 60
