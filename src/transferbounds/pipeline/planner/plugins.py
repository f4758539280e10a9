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
from transferbounds.pipeline.planner.modules import users_stems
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
) -> Callable[[F], F]:
    """Registers the decorated `function(job, *, setting: type = default, ...)` as a kind.

    The kind has the function's name, and its further parameters are the kind's settings.
    `stage` is "factory", "source", "target" or "bounds". The planner refuses a study in which
    no earlier stage `gives` a word that the kind `needs`. With `trains`, the job gets threads and
    a GPU. A target with `uses_source=False` needs no source. See docs/extending.md.
    """
    if stage not in _BASES:
        raise InputError(f"There is no stage {stage!r} to extend. {suggest(stage, _BASES)}")

    def register(function: F) -> F:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        for p in parameters:
            if p.annotation is p.empty:
                raise InputError(f"Give {p.name!r} a type, as in `{p.name}: float = 1.0`.")
            if hasattr(_BASES[stage], p.name) or p.name in ("kind", "kinds", "name", "run"):
                raise InputError(f"The name {p.name!r} is taken. Rename this setting.")
        run = f"{inspect.getfile(inspect.unwrap(function))}:{function.__name__}"
        namespace = {
            "__module__": function.__module__,
            "__doc__": function.__doc__,
            "__annotations__": {
                p.name: DataFile if p.annotation is Path else p.annotation for p in parameters
            },
            **{p.name: p.default for p in parameters if p.default is not p.empty},
            "kind": function.__name__,
            "run": run,
            "needs": tuple(needs),
            "gives": tuple(gives),
            "trains": trains,
            "extra_columns": None,
            **({"uses_source": uses_source} if stage == "target" else {}),
            **({"default_variant": "unstated"} if stage == "bounds" else {}),
        }
        spec: Any = type(function.__name__, (_BASES[stage],), namespace)
        try:
            spec.model_rebuild()
        except PydanticUserError:
            raise InputError(
                f"A setting of {function.__name__} has a type that YAML cannot give. Use numbers, "
                "text, paths, or lists and dicts of them."
            ) from None
        FUNCTIONS[run] = lambda job: function(
            job, **{p.name: getattr(job.spec, p.name) for p in parameters}
        )
        return function

    return register


def _place(frame: traceback.FrameSummary) -> str:
    path = Path(frame.filename)
    with suppress(ValueError):
        path = path.relative_to(Path.cwd())
    return f"{path}, line {frame.lineno}"


@contextmanager
def blaming(files: Collection[str]) -> Iterator[None]:
    """Words an error that passed through these files by their last line in it, and their first."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if str(Path(frame.filename).absolute()) in files]
        if not own:
            raise
        name = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        caller = f" (reached from {_place(own[0])})" if len(own) > 1 else ""
        raise InputError(f"{_place(own[-1])}: {name}{error}{caller}") from error


def _forget(names: Collection[str], folder: Path) -> None:
    """Drops the modules that came from this folder, where another may have their namesakes."""
    for name in names:
        stem = folder / (top := name.partition(".")[0])
        file = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "")
        is_beside = file.is_relative_to(stem) or file == Path(f"{stem}.py")
        if is_beside and top != PACKAGE and stem in users_stems(top, folder):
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
    sys.path.append(beside := str(path.parent))
    try:
        with blaming({str(path), *map(str, path.parent.glob("*.py"))}):
            exec(code, vars(module))
        yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry is not beside]
        _forget(sys.modules.keys() - loaded, path.parent)


def load_plugins(paths: Iterable[Path]) -> None:
    for path in paths:
        with plugin_loaded(path):
            pass
