"""Runs kinds in this process, as the planner and the worker do. Results go into `folder`.

As in any run, a job whose result is there already is not run again.
"""

from in_process import run_jobs

from transferbounds.core.artifacts.arrays import write_arrays
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.bound_rows import complete
from transferbounds.core.job import Cell, Job
from transferbounds.core.paths import artifact_path
from transferbounds.core.specs import Size, Spec
from transferbounds.pipeline.figures.checks.claims import judge_claims
from transferbounds.pipeline.figures.data import gather
from transferbounds.pipeline.planner.code import CodeDigests
from transferbounds.pipeline.planner.jobs import JobMaker
from transferbounds.pipeline.planner.kinds import build
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.planner.studies import expand_study
from transferbounds.pipeline.worker.execute import cells_of, function_of

# One for all tests, so that each module's code is parsed once.
_CODE = CodeDigests()


def _maker():
    maker = JobMaker(RunSettings().limits)
    maker.code = _CODE
    return maker


def _section(kind):
    """A study's section, from a spec, from a kind's name, or as it stands."""
    if isinstance(kind, Spec):
        return {"kind": kind.kind, **{name: getattr(kind, name) for name in kind.model_fields_set}}
    return {"kind": kind} if isinstance(kind, str) else kind


def _study(factory, source=None, targets=(), replicates=1, seed=0):
    document = {
        "question": "Does it hold?",
        "factory": _section(factory),
        "source": _section(source),
        "target": {"kinds": [_section(target) for target in targets]} if targets else None,
        "replicates": replicates,
        "seed": seed,
        "figure": {"kind": "curves", "x": "labels"},
    }
    return expand_study("test", document, RunSettings())


def _run(folder, job, device="cpu", **settings):
    run_jobs([job], folder, RunSettings(device=device, **settings))
    return artifact_path(job.stage, job.key, folder)


def draw(folder, factory, role="source", size=None, replicates=1, seed=0):
    """The path of a factory's artifact."""
    (cell,) = _study(factory, replicates=replicates, seed=seed).cells
    size = size or Size(cell.factory.tasks, cell.factory.samples)
    return _run(folder, _maker()._factory(cell, role, size))


def tasks_of(folder, factory, role="source", size=None, replicate=0, seed=0):
    return TaskFile(draw(folder, factory, role, size, replicate + 1, seed)).replicate(replicate)


def experiment(
    folder, factory, source, *targets, replicates=1, model=None, params=None, **settings
):
    """The cell that bounds would read. A `model` stands in for what the source would learn."""
    figure = _maker().figure(_study(factory, source, targets, replicates))
    jobs = {name.removeprefix("0/"): job for name, job in figure.inputs.items()}
    if model is not None:
        path = _run(folder, jobs["source"], **settings)
        record = {"meta": model.meta, "factory_meta": read_record(path)["factory_meta"]}
        write_arrays(path, model.arrays, record)
    paths = {name: _run(folder, job, **settings) for name, job in jobs.items()}
    return Cell(**figure.params["cells"][0] | {"params": params or {}}, paths=paths)


def learn(folder, factory, source, replicates=1, **settings):
    return experiment(folder, factory, source, replicates=replicates, **settings).model


def measure(folder, factory, source, target, **options):
    """A target's table."""
    return experiment(folder, factory, source, target, **options).measurements


def evaluate(bounds, *cells):
    """The rows of a bounds kind, on cells that a test may have made or changed by hand."""
    spec = bounds if isinstance(bounds, Spec) else build("bounds", _section(bounds), "bounds")
    job = Job(spec, replicates=cells[0].replicates, cells=cells)
    return complete(function_of(spec)(job), job)


def judge(folder, document):
    """The rows of a study's claims, without drawing its figure."""
    figure = _maker().figure(expand_study("test", document, RunSettings()))
    paths = {name: _run(folder, job) for name, job in figure.inputs.items()}
    wide = [path for name, path in paths.items() if name.startswith("study/")]
    data = gather(cells_of(figure.params, paths), wide)
    checks = figure.specs[len(figure.params["panels"]) :]
    kinds = ((check, function_of(check)) for check in checks)
    return list(judge_claims(figure.params["claims"], kinds, data))
