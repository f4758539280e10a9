"""Kinds from a user's own files."""

import inspect
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

from pydantic import PydanticUserError

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.paths import plugin_module
from transferbounds.core.specs import (
    BoundsSpec,
    DataFile,
    FactorySpec,
    SourceSpec,
    Spec,
    TargetSpec,
)
from transferbounds.pipeline.planner.modules import user_module_paths
from transferbounds.pipeline.planner.syntax import PACKAGE

F = TypeVar("F", bound=Callable[..., Any])
_BASES: dict[str, type[Spec]] = {
    base.stage: base for base in (FactorySpec, SourceSpec, TargetSpec, BoundsSpec)
}
# The functions of plugins, by their spec's `run`.
FUNCTIONS: dict[str, Callable[..., Any]] = {}


def extend(
    stage: str,
    *,
    needs: Sequence[str] = (),
    gives: Sequence[str] = (),
    trains: bool = False,
    uses_source: bool = True,
    separate_replicates: bool = False,
) -> Callable[[F], F]:
    """Register the decorated function as a kind that studies can use.

    The function is called as `function(job, *, setting: type = default, ...)`. The kind has its
    name, and its further parameters are the kind's settings. See docs/guides/extending.md.

    Args:
        stage: "factory", "source", "target" or "bounds".
        needs: The capabilities that an earlier stage must give. A study without them is refused.
        gives: The capabilities that this kind promises to later stages.
        trains: Whether it trains in torch on `job.device`, and so gets threads and a GPU.
        uses_source: For a target, whether it reads `job.model` and so needs a source.
        separate_replicates: For a source or a target, whether it computes only
            `job.new_replicates`, each without regard to the others. Adding a replicate to a study
            then computes only the new one.

    Returns:
        A decorator, which returns the function unchanged.

    Raises:
        InputError: If there is no such stage, or a setting has no type or a name that is taken.

    Example:
        >>> @extend("bounds", needs=["risk"])  # doctest: +SKIP
        ... def constant(job, *, level: float = 0.5):
        ...     yield {"bound": "constant", "quantity": "risk", "value": level}
    """
    if stage not in _BASES:
        raise InputError(f"There is no stage {stage!r} to extend. {suggest(stage, _BASES)}")
    if separate_replicates and stage not in ("source", "target"):
        raise InputError("Only a source or a target can have `separate_replicates`. Remove it.")
    attributes: dict[str, Any] = {
        "needs": tuple(needs),
        "gives": tuple(gives),
        "trains": trains,
        "separate_replicates": separate_replicates,
        "extra_columns": None,
    }
    if stage == "target":
        attributes["uses_source"] = uses_source
    if stage == "bounds":
        attributes |= {"default_variant": "unstated", "reads_source_tasks": True}

    def register(function: F) -> F:
        _register(function, _BASES[stage], attributes)
        return function

    return register


def _register(function: Callable[..., Any], base: type[Spec], attributes: dict[str, Any]) -> None:
    """Makes a spec of the function's parameters. Defining a subclass is what registers it."""
    # The first parameter is the job.
    settings = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
    types, defaults = {}, {}
    for setting in settings:
        name = setting.name
        if setting.annotation is setting.empty:
            raise InputError(f"Give {name!r} a type, as in `{name}: float = 1.0`.")
        if hasattr(base, name) or name in ("kind", "kinds", "name", "run"):
            raise InputError(f"The name {name!r} is taken. Rename this setting.")
        types[name] = DataFile if setting.annotation is Path else setting.annotation
        if setting.default is not setting.empty:
            defaults[name] = setting.default
    run = f"{inspect.getfile(inspect.unwrap(function))}:{function.__name__}"
    namespace = {
        "__module__": function.__module__,
        "__doc__": function.__doc__,
        "__annotations__": types,
        "kind": function.__name__,
        "run": run,
        **defaults,
        **attributes,
    }
    spec: Any = type(function.__name__, (base,), namespace)
    try:
        spec.model_rebuild()
    except PydanticUserError:
        raise InputError(
            f"A setting of {function.__name__} has a type that YAML cannot give. Use numbers, "
            "text, paths, or lists and dicts of them."
        ) from None
    FUNCTIONS[run] = lambda job: function(job, **{name: getattr(job.spec, name) for name in types})


def _location(frame: traceback.FrameSummary) -> str:
    path = Path(frame.filename)
    with suppress(ValueError):
        path = path.relative_to(Path.cwd())
    return f"{path}, line {frame.lineno}"


@contextmanager
def locating_errors(files: Collection[str]) -> Iterator[None]:
    """Turns an error that passed through these files into an `InputError` that says where.

    The message names the last of their lines in the traceback, and the first if that is another.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if str(Path(frame.filename).absolute()) in files]
        if not own:
            raise
        name = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        caller = f" (reached from {_location(own[0])})" if len(own) > 1 else ""
        raise InputError(f"{_location(own[-1])}: {name}{error}{caller}") from error


def _unload_modules(names: Collection[str], folder: Path) -> None:
    """Unloads the modules from this folder, since another plugin's may have the same names."""
    for name in names:
        top = name.partition(".")[0]
        stem = folder / top
        file = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "")
        is_beside = file.is_relative_to(stem) or file == Path(f"{stem}.py")
        if is_beside and top != PACKAGE and stem in user_module_paths(top, folder):
            del sys.modules[name]


@contextmanager
def plugin_loaded(given: Path) -> Iterator[None]:
    """Registers the file's kinds. Within the block, they can import what lies beside it."""
    path = given.resolve()
    spec = spec_from_file_location(plugin_module(path), path)
    if spec is None or path.suffix != ".py":
        raise InputError(f"plugins: {given} is not a Python file. List files that end in .py.")
    sys.modules[spec.name] = module = module_from_spec(spec)
    loaded = set(sys.modules)
    try:
        # Compiled afresh: Python's cache misses an edit that keeps the size and the second.
        code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, OSError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) else ""
        raise InputError(f"{given}{line}: {type(error).__name__}: {error}") from None
    beside = str(path.parent)
    sys.path.append(beside)
    try:
        with locating_errors({str(path), *map(str, path.parent.glob("*.py"))}):
            exec(code, vars(module))
        yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry is not beside]
        _unload_modules(sys.modules.keys() - loaded, path.parent)


def load_plugins(paths: Iterable[Path]) -> None:
    for path in paths:
        with plugin_loaded(path):
            pass
