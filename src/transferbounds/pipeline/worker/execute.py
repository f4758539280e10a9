"""Calls a job's kind, and stores what it returns. All that this module imports is in every key."""

import platform
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from transferbounds import __version__
from transferbounds.core.artifacts.arrays import Checkpoint
from transferbounds.core.artifacts.files import Record, read_record
from transferbounds.core.atomic import replacing
from transferbounds.core.job import Cell, Job
from transferbounds.core.paths import STAGE_CODE
from transferbounds.core.specs import KINDS, Size, Spec
from transferbounds.pipeline.planner.plugins import FUNCTIONS, locating_errors, plugin_loaded
from transferbounds.pipeline.worker.description import JobDescription
from transferbounds.pipeline.worker.device import training_on
from transferbounds.pipeline.worker.watch import (
    EditedDuringRun,
    refusing_edits,
    unkeyed_imports_warning,
    users_code,
)

_RECORDED_LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "sklearn", "torch", "matplotlib")


def execute(description: JobDescription, threads: int) -> str:
    """Runs the job, and returns what the terminal should say about it, if anything."""
    output = Path(description["output"])
    modules_before = set(sys.modules)
    notices = []
    try:
        with ExitStack() as stack:
            # The result takes its name last, after all that it was made from is checked again.
            temporary = stack.enter_context(replacing(output))
            stack.enter_context(refusing_edits(description))
            specs = stack.enter_context(_loaded_specs(description))
            stack.enter_context(locating_errors(users_code(description)))
            device = "cpu"
            if specs[0].trains:
                device, notice = stack.enter_context(training_on(description["device"], threads))
                notices.append(notice)
            notices.append(_run_stage(description, specs, temporary, device, threads))
            notices.append(unkeyed_imports_warning(description, modules_before))
    except EditedDuringRun:
        # They may hold work that was done on the edited files.
        _remove_checkpoints(output)
        raise
    _remove_checkpoints(output)
    return "\n".join(notice for notice in notices if notice)


def function_of(spec: Spec) -> Callable[..., Any]:
    """The function that computes a kind, imported if need be."""
    if spec.run in FUNCTIONS:
        return FUNCTIONS[spec.run]
    module, _, name = spec.function().partition(":")
    function: Callable[..., Any] = getattr(import_module(module), name)
    return function


def cells_of(params: Mapping[str, Any], paths: Mapping[str, Path]) -> tuple[Cell, ...]:
    """The cells that a job reads. An input named "3/source" is the source of cell 3."""
    paths_by_cell: dict[str, dict[str, Path]] = {}
    for name, path in paths.items():
        index, _, name_in_cell = name.partition("/")
        paths_by_cell.setdefault(index, {})[name_in_cell] = path
    return tuple(
        Cell(**fields, paths=paths_by_cell.get(str(index), {}))
        for index, fields in enumerate(params.get("cells", []))
    )


@contextmanager
def _loaded_specs(description: JobDescription) -> Iterator[list[Spec]]:
    with ExitStack() as plugins:
        specs = []
        for entry in description["specs"]:
            if entry["plugin"]:
                plugins.enter_context(plugin_loaded(Path(entry["plugin"])))
            else:
                import_module(entry["module"])
            for file in entry["users_files"]:
                plugins.enter_context(plugin_loaded(Path(file)))
            specs.append(KINDS[entry["stage"]][entry["kind"]].model_validate(entry["settings"]))
        yield specs


def _run_stage(
    description: JobDescription, specs: list[Spec], destination: Path, device: str, threads: int
) -> str:
    """Writes the result to `destination`, and returns a notice for the terminal, if any."""
    stage = import_module(STAGE_CODE[description["stage"]])
    params, output = description["params"], Path(description["output"])
    functions = [function_of(spec) for spec in specs]
    paths = {name: Path(path) for name, path in description["paths"].items()}
    cells = cells_of(params, paths)
    record = _record(description, device, threads)
    if description["stage"] == "figure":
        study_bounds = [path for name, path in paths.items() if name.startswith("study/")]
        kinds = list(zip(specs, functions, strict=True))
        stage.compose(params, kinds, cells, study_bounds, output, destination, record)
        return ""
    job = Job(
        spec=specs[0],
        seed=params["seed"],
        replicates=params["replicates"],
        paths=paths,
        role=params.get("role", "source"),
        size=Size(*params.get("size", (0, 0))),
        cells=cells,
        device=device,
        checkpoint=Checkpoint(output.with_suffix(".checkpoint"), description["checkpoint_seconds"]),
    )
    record |= {"gives": sorted(job.spec.provides()), "factory_meta": _factory_meta(job)}
    return stage.run(job, functions[0], destination, record) or ""


def _factory_meta(job: Job[Spec]) -> Any:
    """The `meta` of the job's tasks, preferring held-out ones. Later stages read it from here."""
    for role in ("truth", "certificate", "validation", "source"):
        if role in job.paths:
            return read_record(job.paths[role])["meta"]
    return read_record(job.paths["model"])["factory_meta"] if "model" in job.paths else {}


def _record(description: JobDescription, device: str, threads: int) -> Record:
    versions = {"python": platform.python_version(), "transferbounds": __version__}
    for name in _RECORDED_LIBRARIES:
        # A library that another thread is still importing has no version yet.
        if version := getattr(sys.modules.get(name), "__version__", None):
            versions[name] = version
    return {
        "stage": description["stage"],
        "key": description["key"],
        "params": description["params"],
        "inputs": description["inputs"],
        "code": description["code"],
        "data": description["data"],
        "commit": description["commit"],
        "dirty": description["dirty"],
        "device": device,
        "threads": threads,
        "versions": versions,
    }


def _remove_checkpoints(output: Path) -> None:
    for path in output.parent.glob(f"{output.stem}.*checkpoint"):
        path.unlink(missing_ok=True)
