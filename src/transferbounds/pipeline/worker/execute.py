"""Calls a job's kind, and stores what it returns. All that this module imports is in every key."""

import platform
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from transferbounds import __version__
from transferbounds.core.artifacts.arrays import Checkpoint
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.atomic import replacing
from transferbounds.core.job import Cell, Job
from transferbounds.core.paths import STAGE_CODE
from transferbounds.core.specs import KINDS, Size, Spec
from transferbounds.pipeline.planner.plugins import FUNCTIONS, blaming, plugin_loaded
from transferbounds.pipeline.worker.device import training_on
from transferbounds.pipeline.worker.watch import Edited, as_planned, unkeyed, users_code

_RECORDED = ("numpy", "scipy", "pandas", "pyarrow", "sklearn", "torch", "matplotlib")
Order = Mapping[str, Any]


def function_of(spec: Spec) -> Callable[..., Any]:
    if spec.run in FUNCTIONS:
        return FUNCTIONS[spec.run]
    module, _, name = spec.function().partition(":")
    function: Callable[..., Any] = getattr(import_module(module), name)
    return function


@contextmanager
def _specs(order: Order) -> Iterator[list[Spec]]:
    with ExitStack() as plugins:
        specs = []
        for entry in order["specs"]:
            if entry["plugin"]:
                plugins.enter_context(plugin_loaded(Path(entry["plugin"])))
            else:
                import_module(entry["module"])
            for file in entry["users_files"]:
                plugins.enter_context(plugin_loaded(Path(file)))
            specs.append(KINDS[entry["stage"]][entry["kind"]].model_validate(entry["settings"]))
        yield specs


def _cells(views: list[dict[str, Any]], paths: Mapping[str, Path]) -> tuple[Cell, ...]:
    grouped: dict[str, dict[str, Path]] = {}
    for name, path in paths.items():
        index, _, rest = name.partition("/")
        grouped.setdefault(index, {})[rest] = path
    return tuple(Cell(**view, paths=grouped.get(str(i), {})) for i, view in enumerate(views))


def _factory_meta(job: Job[Spec]) -> Any:
    roles = [*reversed(job.roles), "source"]
    if drawn := next((job.paths[role] for role in roles if role in job.paths), None):
        return read_record(drawn)["meta"]
    return read_record(job.paths["model"])["factory_meta"] if "model" in job.paths else {}


def _record(order: Order, device: str, threads: int) -> dict[str, Any]:
    # Another thread may be in the midst of importing one.
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in _RECORDED}
    versions = {name: version for name, version in found.items() if version}
    return {
        **{name: order[name] for name in ("stage", "key", "params", "inputs", "code", "data")},
        **{name: order.get(name) for name in ("commit", "dirty")},
        "device": device,
        "threads": threads,
        "versions": {
            "python": platform.python_version(),
            "transferbounds": __version__,
            **versions,
        },
    }


def _device(order: Order, spec: Spec, threads: int) -> AbstractContextManager[tuple[str, str]]:
    return training_on(order["device"], threads) if spec.trains else nullcontext(("cpu", ""))


def _run(
    order: Order, specs: list[Spec], device: str, threads: int, path: Path, checkpoint: Checkpoint
) -> str:
    """Writes to `path`, and returns what the terminal should say, if anything."""
    stage, params = import_module(STAGE_CODE[order["stage"]]), order["params"]
    functions = [function_of(spec) for spec in specs]
    paths = {name: Path(each) for name, each in order["paths"].items()}
    cells = _cells(params.get("cells", []), paths)
    record = _record(order, device, threads)
    if order["stage"] == "figure":
        wide = [each for name, each in paths.items() if name.startswith("study/")]
        kinds = list(zip(specs, functions, strict=True))
        stage.compose(params, kinds, cells, wide, Path(order["output"]), path, record)
        return ""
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
    if order["stage"] == "bounds":
        stage.check_inputs(job)
    record |= {"gives": sorted(job.spec.provides()), "factory_meta": _factory_meta(job)}
    return stage.store(job, functions[0](job), path, record) or ""


def execute(order: Order, threads: int) -> str:
    """Returns what the terminal should say about the job, if anything."""
    output, loaded = Path(order["output"]), set(sys.modules)
    checkpoint = Checkpoint(output.with_suffix(".checkpoint"), order["checkpoint_seconds"])
    try:
        # The result takes its name only once all that it was made from has been checked again.
        with (
            replacing(output) as unnamed,
            as_planned(order),
            _specs(order) as specs,
            blaming(users_code(order)),
            _device(order, specs[0], threads) as (device, chosen),
        ):
            said = _run(order, specs, device, threads, unnamed, checkpoint)
            notices = [chosen, said, unkeyed(order, loaded)]
    except Edited:
        checkpoint.path.unlink(missing_ok=True)
        raise
    checkpoint.path.unlink(missing_ok=True)
    return "\n".join(filter(None, notices))
