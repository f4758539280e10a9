"""Kinds from a user's own files."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, TypeVar

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.specs import (
    BoundsSpec,
    DataFile,
    FactorySpec,
    SourceSpec,
    Spec,
    TargetSpec,
)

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
        run = f"{inspect.getfile(function)}:{function.__name__}"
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
            **({"uses_source": uses_source} if stage == "target" else {}),
        }
        type(function.__name__, (_BASES[stage],), namespace)
        FUNCTIONS[run] = lambda job: function(
            job, **{p.name: getattr(job.spec, p.name) for p in parameters}
        )
        return function

    return register


def load_plugins(paths: Iterable[Path]) -> None:
    for given in paths:
        path = given.resolve()
        spec = spec_from_file_location(f"transferbounds_plugin_{path.stem}", path)
        if spec is None or spec.loader is None:
            raise InputError(f"plugins: {given} is not a Python file. List files that end in .py.")
        sys.path.append(str(path.parent))
        sys.modules[spec.name] = module = module_from_spec(spec)
        try:
            # Compiled afresh: Python's cache misses an edit that keeps the size and the second.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {f.lineno}" for f in frames if f.filename == str(path)]
            where = f"{given}{lines[-1] if lines else ''}"
            raise InputError(f"{where}: {type(error).__name__}: {error}") from None
