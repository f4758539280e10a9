"""Expands a study's file into validated cells: scale first, then case, then sweep."""

import math
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field

from transferbounds.core.errors import suggest
from transferbounds.core.specs import (
    Count,
    Natural,
    Settings,
    SourceSpec,
    Spec,
    TargetSpec,
    Upstream,
)
from transferbounds.pipeline.planner.documents import KeyProblem, inside, read_yaml, validate
from transferbounds.pipeline.planner.job_count import running_totals
from transferbounds.pipeline.planner.jobs import JobMaker, too_many_jobs
from transferbounds.pipeline.planner.kinds import build, build_listed
from transferbounds.pipeline.planner.pairing import paired
from transferbounds.pipeline.planner.planned import CellSpec, PlannedJob, Study
from transferbounds.pipeline.planner.presentation import present
from transferbounds.pipeline.planner.settings import Limits, RunSettings

Section = dict[str, Any] | None
S = TypeVar("S", bound=Spec)
_CELL_KEYS = ("factory", "source", "target", "bounds", "replicates", "seed")
_PRESENTATION_KEYS = {"question", "paper", "subject", "figure", "claims", "numbers", "finding"}
# A study of no more cells than this is planned in a moment.
_FEW_CELLS = 200


class StudyFile(Settings):
    """One file of `config/studies`. It yields one figure, and may skip any other stage."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: str
    """What the figure answers."""
    paper: str = ""
    """The paper that it examines, which the page of results names beside it."""
    subject: str = ""
    """The question under which the page of results lists it."""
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
    numbers: dict[str, Any] = Field(default_factory=dict)
    """Names, with the numbers that text may quote. They go to `results/numbers.csv`."""
    finding: Section = None
    """What it shows, in a sentence."""


def _assigned(node: object, parts: list[str], value: object, key: str) -> Any:
    """A copy of `node` with `value` at the path `parts`."""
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
    """Writes 8.0 as 8, so that the two spellings of a swept value name the same cell."""
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _completed(spec: S, before: Upstream) -> S:
    """The spec as completed by the stages before it, which must give what it needs."""
    earlier = [before.factory, before.source, *before.targets.values()]
    key = f"{spec.stage} {spec.kind}"
    if isinstance(spec, SourceSpec | TargetSpec) and before.factory is None:
        raise KeyProblem("factory", f"{key} needs tasks. Add this section.")
    if isinstance(spec, TargetSpec) and spec.uses_source and before.source is None:
        raise KeyProblem("source", f"{key} needs a source. Add this section.")
    given = {name for stage in earlier if stage for name in stage.provides()}
    if missing := sorted(spec.requires() - given):
        names = ", ".join(stage.kind for stage in earlier if stage) or "nothing"
        raise KeyProblem(
            key,
            f"needs {' and '.join(map(repr, missing))}, which the stages before it ({names}) do "
            "not give. Choose other kinds; `transferbounds kinds` lists what each needs and gives.",
        )
    try:
        return spec.within(before)
    except ValueError as error:
        raise KeyProblem(key, f"{str(error).rstrip('.')}.") from None


def _cell(document: dict[str, Any], case: str, params: dict[str, Any]) -> CellSpec:
    file = validate(StudyFile, document)
    factory = source = None
    if file.factory is not None:
        factory = _completed(build("factory", file.factory, "factory"), Upstream(None, None, {}))
    if file.source is not None:
        source = _completed(build("source", file.source, "source"), Upstream(factory, None, {}))
    targets, bounds = {}, {}
    if file.target is not None:
        for name, spec in build_listed("target", file.target).items():
            targets[name] = _completed(spec, Upstream(factory, source, {}))
    if file.bounds is not None:
        for name, spec in build_listed("bounds", file.bounds).items():
            if unknown := [learner for learner in spec.learners or () if learner not in targets]:
                problem = f"there is no target {unknown[0]!r}. {suggest(unknown[0], targets)}"
                raise KeyProblem("bounds.learners", problem)
            read = {key: targets[key] for key in spec.learners or targets}
            bounds[name] = _completed(spec, Upstream(factory, source, read))
    return CellSpec(case, params, file.replicates, file.seed, factory, source, targets, bounds)


@dataclass(frozen=True)
class _Case:
    name: str
    document: dict[str, Any]
    sweep: dict[str, list[Any]]

    def cell(self, point: dict[str, Any]) -> CellSpec:
        params = {key: _canonical(value) for key, value in point.items()}
        with _inside_case(self.name):
            try:
                # Without the sweep, whose lists would be validated again for each of their values.
                return _cell(overridden(self.document | {"sweep": {}}, params), self.name, params)
            except KeyProblem as error:
                for key in self.sweep:
                    if f"{key}.".startswith(f"{error.key}.") and "." in error.key:
                        raise KeyProblem(f"sweep: {key}", error.problem) from None
                raise

    def cells(self) -> Iterator[CellSpec]:
        for values in product(*self.sweep.values()):
            yield self.cell(dict(zip(self.sweep, values, strict=True)))


def _inside_case(name: str) -> AbstractContextManager[None]:
    return inside(f"case {name}") if name else nullcontext()


def _case(name: str, document: dict[str, Any], changes: Section) -> _Case:
    with _inside_case(name):
        for key in changes or {}:
            head, allowed = key.partition(".")[0], (*_CELL_KEYS, "sweep")
            if head not in allowed:
                raise KeyProblem(key, f"a case cannot set this. {suggest(head, allowed)}")
        document = overridden(document | {"cases": {}}, changes or {})
        sweep = validate(StudyFile, document).sweep
        for key, values in sweep.items():
            if (head := key.partition(".")[0]) not in _CELL_KEYS:
                raise KeyProblem(f"sweep: {key}", f"unknown key. {suggest(head, _CELL_KEYS)}")
            if len({repr(_canonical(value)) for value in values}) < len(values):
                raise KeyProblem(f"sweep: {key}", "a value is listed twice. Remove one.")
    return _Case(name, document, sweep)


def _cases(document: dict[str, Any], limits: Limits) -> list[_Case]:
    """A study past the limit on jobs is refused here, before its cells are made."""
    cases, cells = [], 0
    for name, changes in (validate(StudyFile, document).cases or {"": None}).items():
        cases.append(_case(name, document, changes))
        cells += math.prod(map(len, cases[-1].sweep.values()))
        if cells > limits.jobs:
            raise too_many_jobs(f"{cells:,} cells pass", limits.jobs)
    if cells > _FEW_CELLS:
        maker = JobMaker(limits)

        def jobs_at(case: _Case, point: dict[str, Any]) -> dict[str, PlannedJob]:
            return maker.of_cell(case.cell(point))

        for total in running_totals((case.sweep, partial(jobs_at, case)) for case in cases):
            if total > limits.jobs:
                raise too_many_jobs(f"about {total:,} jobs or more pass", limits.jobs)
    return cases


def read_study(path: Path, settings: RunSettings) -> Study:
    return expand_study(path.stem, read_yaml(path), settings)


def expand_study(name: str, document: dict[str, Any], settings: RunSettings) -> Study:
    """Validates a study's document at the run's scale, and makes its cells."""
    scales = validate(StudyFile, document).scales
    if settings.scale != "default":
        document = overridden(document, scales.get(settings.scale, {}))
    file = validate(StudyFile, document)
    cells = [cell for case in _cases(document, settings.limits) for cell in case.cells()]
    return Study(name, paired(cells), present(**file.model_dump(include=_PRESENTATION_KEYS)))
