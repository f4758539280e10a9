"""Expands a study's file into validated cells: scale first, then case, then sweep."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.specs import (
    BoundsSpec,
    Count,
    FactorySpec,
    Natural,
    Settings,
    SourceSpec,
    Spec,
    TargetSpec,
    Upstream,
)
from transferbounds.planner.documents import KeyProblem, read_yaml, validate
from transferbounds.planner.kinds import build, build_listed, mapping_at
from transferbounds.planner.presentation import Presentation, present
from transferbounds.planner.settings import RunSettings

Section = dict[str, Any] | None
S = TypeVar("S", bound=Spec)
_CELL_KEYS = ("factory", "source", "target", "bounds", "replicates", "seed")


class StudyFile(Settings):
    """One file of `config/studies`. It yields one figure, and may skip any other stage."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: str
    """What the figure answers."""
    factory: Section = None
    """`kind` and its settings: how tasks are drawn."""
    source: Section = None
    """`kind` and its settings: what is learned from the source tasks."""
    target: Section = None
    """`kinds` and their settings: what is fitted and measured on new tasks."""
    bounds: Section = None
    """`kinds` and their settings: which bounds are evaluated."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Dotted keys with lists of values. Every combination is a cell."""
    cases: dict[str, Section] = Field(default_factory=dict)
    """Names with overrides, each crossed with the sweep."""
    scales: dict[Literal["smoke", "full"], dict[str, Any]] = Field(default_factory=dict)
    """Overrides for `scale=smoke` and `scale=full`."""
    replicates: Count = 5
    """Redraws of the tasks."""
    seed: Natural = 0
    """Fixes the teacher, the pools and every draw."""
    figure: dict[str, Any]
    """One panel (`kind` and its settings), or `panels`."""
    claims: dict[str, Any] = Field(default_factory=dict)
    """Ids of claims, with the checks that judge them."""


@dataclass(frozen=True)
class CellSpec:
    case: str
    params: dict[str, Any]
    replicates: int
    seed: int
    factory: FactorySpec | None
    source: SourceSpec | None
    targets: dict[str, TargetSpec]
    bounds: dict[str, BoundsSpec]


@dataclass(frozen=True)
class Study:
    name: str
    cells: list[CellSpec]
    presentation: Presentation


def _assigned(node: object, parts: list[str], value: object, key: str) -> Any:
    if not parts:
        return value
    if not isinstance(node, Mapping | None):
        raise KeyProblem(key, f"cannot set {parts[0]!r} inside {node!r:.60}. Replace it whole.")
    node = node or {}
    return {**node, parts[0]: _assigned(node.get(parts[0]), parts[1:], value, key)}


def overridden(document: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy in which each dotted key has its new value."""
    for key, value in overrides.items():
        # The keys of a sweep and of a case have dots of their own.
        depth = {"sweep": 1, "cases": 2}.get(str(key).partition(".")[0], -1)
        document = _assigned(document, str(key).split(".", depth), value, key)
    return document


def _canonical(value: Any) -> Any:
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _placed(spec: S, before: Upstream) -> S:
    """The spec as completed by the stages before it, which must give what it needs."""
    earlier = [before.factory, before.source, *before.targets.values()]
    key = f"{spec.stage} {spec.kind}"
    if isinstance(spec, SourceSpec | TargetSpec) and before.factory is None:
        raise KeyProblem("factory", f"{key} needs tasks. Add this section.")
    if isinstance(spec, TargetSpec) and spec.uses_source and before.source is None:
        raise KeyProblem("source", f"{key} needs a source. Add this section.")
    given = {word for stage in earlier if stage for word in stage.provides()}
    if missing := sorted(spec.requires() - given):
        names = ", ".join(stage.kind for stage in earlier if stage) or "nothing"
        raise KeyProblem(
            key,
            f"needs {' and '.join(map(repr, missing))}, which the stages before it ({names}) do "
            "not give. Choose other kinds; docs/kinds.md lists what each needs and gives.",
        )
    try:
        return spec.within(before)
    except ValueError as error:
        raise KeyProblem(key, f"{str(error).rstrip('.')}.") from None


def _cell(document: dict[str, Any], case: str, params: dict[str, Any]) -> CellSpec:
    file = validate(StudyFile, document)
    factory = source = None
    if file.factory is not None:
        factory = _placed(build("factory", file.factory, "factory"), Upstream(None, None, {}))
    if file.source is not None:
        source = _placed(build("source", file.source, "source"), Upstream(factory, None, {}))
    targets, bounds = {}, {}
    if file.target is not None:
        for name, spec in build_listed("target", file.target).items():
            targets[name] = _placed(spec, Upstream(factory, source, {}))
    if file.bounds is not None:
        for name, spec in build_listed("bounds", file.bounds).items():
            for learner in set(spec.learners or ()) - targets.keys():
                problem = f"there is no target {learner!r}. {suggest(learner, targets)}"
                raise KeyProblem("bounds.learners", problem)
            read = {key: targets[key] for key in spec.learners or targets}
            bounds[name] = _placed(spec, Upstream(factory, source, read))
    return CellSpec(case, params, file.replicates, file.seed, factory, source, targets, bounds)


def _cells(document: dict[str, Any], case: str, most: int) -> Iterator[CellSpec]:
    sweep = validate(StudyFile, document).sweep
    for key, values in sweep.items():
        if (head := key.partition(".")[0]) not in _CELL_KEYS:
            raise KeyProblem(f"sweep: {key}", f"unknown key. {suggest(head, _CELL_KEYS)}")
        if len({repr(_canonical(value)) for value in values}) < len(values):
            raise KeyProblem(f"sweep: {key}", "a value is listed twice. Remove one.")
    if (count := math.prod(map(len, sweep.values()))) > most:
        raise KeyProblem(
            "sweep", f"{count:,} cells pass the limit of {most:,} jobs. Sweep fewer values, "
            "or raise limits.jobs in config/config.yaml."
        )  # fmt: skip
    for point in product(*sweep.values()):
        params = {key: _canonical(value) for key, value in zip(sweep, point, strict=True)}
        try:
            yield _cell(overridden(document, params), case, params)
        except KeyProblem as error:
            for key in sweep:
                if f"{key}.".startswith(f"{error.key}.") and "." in error.key:
                    raise KeyProblem(f"sweep: {key}", error.problem) from None
            raise


def read_study(path: Path, settings: RunSettings) -> Study:
    return expand_study(path.stem, read_yaml(path), settings)


def expand_study(name: str, document: dict[str, Any], settings: RunSettings) -> Study:
    scales = validate(StudyFile, document).scales
    for scale, overrides in scales.items():
        if scale == settings.scale:
            document = overridden(document, overrides)
    file = validate(StudyFile, document)
    cells: list[CellSpec] = []
    for case, changes in (file.cases or {"": None}).items():
        try:
            changes = mapping_at(changes or {}, "cases")
            for key in changes:
                if (head := key.partition(".")[0]) not in (allowed := (*_CELL_KEYS, "sweep")):
                    raise KeyProblem(key, f"a case cannot set this. {suggest(head, allowed)}")
            cells += _cells(overridden(document, changes), case, settings.limits.jobs)
        except InputError as error:
            raise InputError(f"case {case}: {error}" if case else str(error)) from None
    return Study(name, cells, present(file.question, file.figure, file.claims))
