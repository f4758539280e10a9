"""Runs one stage's function directly, without Snakemake."""

from transferbounds.core.artifacts.arrays import write_arrays
from transferbounds.core.artifacts.tasks import TaskFile, write_tasks
from transferbounds.core.job import Job
from transferbounds.core.specs import Size
from transferbounds.worker.execute import function_of


def draw(folder, spec, role="source", size=None, replicates=1, seed=0):
    """The path of a factory's artifact."""
    size = size or Size(spec.tasks, spec.samples)
    world = function_of(spec)(Job(spec, seed, replicates, role=role, size=size))
    path = folder / f"{role}-{len(list(folder.iterdir()))}.parquet"
    write_tasks(path, world, size, replicates, {"meta": world.meta})
    return path


def tasks_of(folder, spec, role="source", size=None, replicate=0, seed=0):
    return TaskFile(draw(folder, spec, role, size, replicate + 1, seed)).replicate(replicate)


def learn(folder, factory, spec, replicates=1, **job):
    paths = {"source": draw(folder, factory, replicates=replicates)}
    return function_of(spec)(Job(spec, 0, replicates, paths, **job))


def measure(folder, factory, spec, model=None, replicates=1, **job):
    """A target's table."""
    paths = {
        role: draw(folder, factory, role, size, replicates) for role, size in spec.draws().items()
    }
    if "source" in spec.roles:
        paths["source"] = draw(folder, factory)
    if model is not None:
        paths["model"] = folder / "model.parquet"
        write_arrays(paths["model"], model.arrays, {"meta": model.meta})
    return function_of(spec)(Job(spec, 0, replicates, paths, **job)).table
