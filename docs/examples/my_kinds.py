"""A kind for each stage. `mine.yaml` uses them; name this file in `plugins`."""

import numpy as np

from transferbounds import extend


@extend("factory", gives=["features", "binary", "equal_sizes"])
def blobs(job, *, inputs: int = 8, spread: float = 0.3):
    """Two Gaussian blobs, whose centres vary about a common direction."""
    common = job.rng("common").standard_normal(inputs) / 2

    def draw(replicate, task):
        rng = job.rng(job.role, replicate, task)
        centre = common + spread * rng.standard_normal(inputs)
        y = rng.choice([-1, 1], job.size.support + job.size.queries)
        return {"x": y[:, None] * centre + rng.standard_normal((len(y), inputs)), "y": y}

    return {"draw": draw, "meta": {"inputs": inputs, "trivial": 0.5}}


@extend("source", gives=["direction"])
def mean_direction(job):
    drawn = (job.tasks("source").replicate(r) for r in range(job.replicates))
    return [{"direction": (tasks.x * tasks.y[..., None]).mean(axis=(0, 1))} for tasks in drawn]


@extend("target", needs=["direction"], gives=["risk"])
def shrunk_mean(job, *, weight: float = 5):
    for replicate in range(job.replicates):
        prior = weight * job.model.arrays[replicate]["direction"]
        for role in job.roles:
            tasks = job.tasks(role).replicate(replicate)
            x, y, queries = tasks.x, tasks.y, slice(tasks.support, None)
            for labels in job.spec.labels:
                heads = prior + (x[:, :labels] * y[:, :labels, None]).sum(axis=1)
                scores = np.einsum("tsi,ti->ts", x[:, queries], heads)
                for task, risk in enumerate(((scores >= 0) != (y[:, queries] > 0)).mean(axis=1)):
                    which = {"replicate": replicate, "role": role, "task": task, "labels": labels}
                    yield {**which, "quantity": "risk", "value": risk}


@extend("bounds", needs=["risk"])
def hoeffding(job):
    keys = ["learner", "replicate", "labels"]
    for key, rows in job.cell.measurements.query("quantity == 'risk'").groupby(keys):
        risks, truth = (rows["value"][rows["role"] == role] for role in ("certificate", "truth"))
        value = risks.mean() + np.sqrt(np.log(1 / job.spec.delta) / (2 * len(risks)))
        row = {"bound": "hoeffding", "quantity": "risk", "value": value, "truth": truth.mean()}
        yield dict(zip(keys, key, strict=True)) | row
