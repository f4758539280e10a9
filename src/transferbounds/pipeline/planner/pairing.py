"""Gives a bound that compares two cases the other case's cell, if both draw the same tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from transferbounds.core.errors import suggest
from transferbounds.core.specs import BoundsSpec, Upstream
from transferbounds.pipeline.planner.documents import KeyProblem, inside
from transferbounds.pipeline.planner.planned import CellSpec


def _what_decides_the_tasks(cell: CellSpec) -> dict[str, Any]:
    """The settings that decide which held-out tasks a cell gets, apart from their sizes."""
    found: dict[str, Any] = {"seed": cell.seed, "replicates": cell.replicates}
    if factory := cell.factory:
        settings = factory.model_dump(exclude={*factory.source_only, *factory.features_only})
        found |= {f"factory.{k}": v for k, v in {"kind": factory.kind, **settings}.items()}
    return found


def _point(cell: CellSpec, keys: Sequence[str]) -> str:
    return repr([cell.params[key] for key in keys])


def _partner(spec: BoundsSpec, cell: CellSpec, matches: Sequence[CellSpec]) -> CellSpec:
    """The one match, with only the targets that the bound reads of it."""
    case = f"the case {spec.other_case()!r}"
    if len(matches) != 1:
        raise ValueError(
            f"{case} has {len(matches) or 'no'} cells at {cell.params or 'this point'}, and one "
            "is needed. Give both cases the same sweep"
        )
    (other,) = matches
    ours, theirs = _what_decides_the_tasks(cell), _what_decides_the_tasks(other)
    for key in ours | theirs:
        if ours.get(key) != theirs.get(key):
            raise ValueError(f"{case} draws other tasks. Give both cases the same {key}")
    read = {name: cell.targets[name] for name in spec.learners or cell.targets}
    names = spec.beside(
        Upstream(cell.factory, cell.source, read),
        Upstream(other.factory, other.source, other.targets),
    )
    return replace(other, targets={name: other.targets[name] for name in names}, bounds={})


def paired(cells: Sequence[CellSpec]) -> list[CellSpec]:
    """The cells with their `partners`. A case is not compared with itself.

    Two cells match if they agree on the keys that both cases sweep, so that one cell can be the
    partner of a whole sweep.
    """
    cases: dict[str, list[CellSpec]] = {}
    for cell in cells:
        cases.setdefault(cell.case, []).append(cell)

    @cache
    def by_point(case: str, keys: tuple[str, ...]) -> Mapping[str, list[CellSpec]]:
        points: dict[str, list[CellSpec]] = {}
        for cell in cases[case]:
            points.setdefault(_point(cell, keys), []).append(cell)
        return points

    def partner(spec: BoundsSpec, cell: CellSpec, case: str) -> CellSpec:
        key = f"bounds {spec.kind}"
        if case not in cases:
            fix = "Add `cases` to the study." if "" in cases else suggest(case, cases)
            raise KeyProblem(key, f"there is no case {case!r}. {fix}")
        keys = tuple(key for key in cases[case][0].params if key in cell.params)
        with inside(f"case {cell.case}"):
            try:
                return _partner(spec, cell, by_point(case, keys).get(_point(cell, keys), []))
            except ValueError as error:
                raise KeyProblem(key, f"{str(error).rstrip('.')}.") from None

    def completed(cell: CellSpec) -> CellSpec:
        bounds = {n: spec for n, spec in cell.bounds.items() if spec.other_case() != cell.case}
        partners = {
            name: partner(spec, cell, case)
            for name, spec in bounds.items()
            if (case := spec.other_case())
        }
        return replace(cell, bounds=bounds, partners=partners)

    return [completed(cell) for cell in cells]
