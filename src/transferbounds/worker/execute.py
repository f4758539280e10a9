"""Calls a job's kind, and stores what it returns."""

import platform
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from transferbounds import __version__
from transferbounds.core.artifacts.arrays import Checkpoint, write_arrays
from transferbounds.core.artifacts.files import read_record, write_table
from transferbounds.core.artifacts.tasks import write_tasks
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell, Job, Measurements, Model, Task, World
from transferbounds.core.specs import KINDS, Size, Spec
from transferbounds.planner.plugins import FUNCTIONS, load_plugins
from transferbounds.worker.device import choose_device

_RECORDED = ("numpy", "scipy", "pandas", "pyarrow", "sklearn", "torch", "matplotlib")
_MEASURED = ("replicate", "quantity", "value")


def function_of(spec: Spec) -> Callable[..., Any]:
    if spec.run in FUNCTIONS:
        return FUNCTIONS[spec.run]
    module, _, name = spec.function().partition(":")
    function: Callable[..., Any] = getattr(import_module(module), name)
    return function


def _specs(order: Mapping[str, Any]) -> list[Spec]:
    specs = []
    for entry in order["specs"]:
        if entry["plugin"]:
            load_plugins([Path(entry["plugin"])])
        else:
            import_module(entry["module"])
        specs.append(KINDS[entry["stage"]][entry["kind"]].model_validate(entry["settings"]))
    return specs


def _cells(views: list[dict[str, Any]], paths: Mapping[str, Path]) -> tuple[Cell, ...]:
    grouped: dict[str, dict[str, Path]] = {}
    for name, path in paths.items():
        index, _, rest = name.partition("/")
        grouped.setdefault(index, {})[rest] = path
    return tuple(Cell(**view, paths=grouped.get(str(i), {})) for i, view in enumerate(views))


def _world(result: Any) -> World:
    """A plugin's factory returns plain values."""
    if isinstance(result, World):
        return result
    values = result if isinstance(result, Mapping) else {"draw": result}
    return World(lambda *where: Task(**values["draw"](*where)), values.get("meta", {}))


def _measurements(result: Any) -> Measurements:
    if not isinstance(result, Measurements):
        result = Measurements(pd.DataFrame(result))
    table = result.table
    if missing := [column for column in _MEASURED if column not in table]:
        raise InputError(f"The target's table lacks {', '.join(missing)}. Return these columns.")
    if table["value"].isna().any():
        names = ", ".join(table.loc[table["value"].isna(), "quantity"].unique())
        raise InputError(f"The target measured NaN for {names}. Mend it, or leave those rows out.")
    defaults = {"role": "truth", "task": -1, "labels": 0, "count": 1}
    table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
    return Measurements(table.astype({"value": float}), result.meta)


def _store(job: Job[Spec], result: Any, output: Path, record: dict[str, Any]) -> None:
    roles = [*reversed(job.roles), "source"]
    if drawn := next((job.paths[role] for role in roles if role in job.paths), None):
        record["factory_meta"] = read_record(drawn)["meta"]
    elif "model" in job.paths:
        record["factory_meta"] = read_record(job.paths["model"])["factory_meta"]
    else:
        record["factory_meta"] = {}
    match job.spec.stage:
        case "factory":
            world = _world(result)
            write_tasks(output, world, job.size, job.replicates, record | {"meta": world.meta})
        case "source":
            model = result if isinstance(result, Model) else Model(list(result))
            if len(model.arrays) != job.replicates:
                raise InputError("A source must return one dict of arrays for each replicate.")
            write_arrays(output, model.arrays, record | {"meta": model.meta})
        case "target":
            measured = _measurements(result)
            write_table(output, measured.table, record | {"meta": measured.meta})
        case "bounds":
            from transferbounds.core.bound_rows import complete

            write_table(output, complete(result, job), record)


def execute(order: Mapping[str, Any], threads: int) -> str:
    """Returns what the terminal should say about the job, if anything."""
    specs = _specs(order)
    functions = [function_of(spec) for spec in specs]
    params, output = order["params"], Path(order["output"])
    paths = {name: Path(path) for name, path in order["paths"].items()}
    cells = _cells(params.get("cells", []), paths)
    device, notice = choose_device(order["device"], threads) if specs[0].trains else ("cpu", "")
    versions = {name: sys.modules[name].__version__ for name in _RECORDED if name in sys.modules}
    record = {
        **{name: order[name] for name in ("stage", "key", "params", "inputs", "code")},
        "device": device,
        "threads": threads,
        "versions": {
            "python": platform.python_version(),
            "transferbounds": __version__,
            **versions,
        },
    }
    if order["stage"] == "figure":
        from transferbounds.report.compose import compose

        wide = [path for name, path in paths.items() if name.startswith("study/")]
        compose(params, list(zip(specs, functions, strict=True)), cells, wide, output, record)
    else:
        checkpoint = Checkpoint(output.with_suffix(".checkpoint"), order["checkpoint_seconds"])
        job = Job(
            specs[0],
            params["seed"],
            params["replicates"],
            paths,
            params.get("role", "source"),
            Size(*params.get("size", (0, 0))),
            cells,
            device,
            checkpoint,
        )
        _store(job, functions[0](job), output, record)
        checkpoint.path.unlink(missing_ok=True)
    return notice
