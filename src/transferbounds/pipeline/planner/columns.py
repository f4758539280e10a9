"""Refuses a figure or a claim that names a column which the study's tables cannot have."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from pydantic import BaseModel

from transferbounds.core.columns import COLUMNS, MEASURED, MEASURED_DEFAULTS, POPULATION
from transferbounds.core.errors import suggest
from transferbounds.pipeline.figures.specs.columns import DERIVED, OPEN_PREFIXES, cell_columns
from transferbounds.pipeline.figures.specs.selection import NamedNumber, Selection
from transferbounds.pipeline.planner.documents import KeyProblem
from transferbounds.pipeline.planner.modules import is_ours
from transferbounds.pipeline.planner.planned import PlannedJob

# The settings of panels and checks that name columns of whichever rows are selected.
_COLUMN_SETTINGS = ("x", "y", "rows", "facet")
_STANDARD = {
    "measured": {*MEASURED, *MEASURED_DEFAULTS, "learner", "trivial"} - {"task", "count"},
    "bounds": {*COLUMNS, *DERIVED, POPULATION},
}
_PRODUCING_STAGE = {"measured": "target", "bounds": "bounds"}
_SIMILARITY_OF_A_TYPO = 0.8


def _named(value: object) -> Iterator[tuple[Sequence[str], str]]:
    """Each column that is named, with the tables in which it may lie."""
    if isinstance(value, tuple):
        for item in value:
            yield from _named(item)
    if not isinstance(value, BaseModel):
        return
    tables = list(_STANDARD)
    if isinstance(value, Selection):
        tables = ["measured" if value.bounds is None else "bounds"]
        names = (*(value.measured or value.bounds or ()), value.y, *value.by, *value.over)
        yield from ((tables, name) for name in names)
    for field, item in value:
        if field in _COLUMN_SETTINGS and item:
            # `y` and `against` are what a selection calls its own numbers.
            names = (item,) if isinstance(item, str) else item
            yield from ((tables, name) for name in names if name not in ("y", "against"))
        yield from _named(item)


def possible_columns(figure: PlannedJob, table: str) -> set[str]:
    """All but those of plugins, and those that start with one of the `OPEN_PREFIXES`."""
    columns = set(_STANDARD[table])
    for cell in figure.params["cells"]:
        columns.update(cell_columns(cell["factory"], cell["source"], cell["case"], cell["params"]))
    for job in figure.inputs.values():
        if job.stage == _PRODUCING_STAGE[table]:
            columns.update(job.specs[0].extra_columns or ())
    return columns


def _may_come_from_plugin(name: str, known: set[str], producers: list[PlannedJob]) -> bool:
    """Whether a user's kind might return this column, which shows only when it runs.

    Any name might be its own, unless it is close to a known one and its code never mentions it.
    """
    if not (plugins := [job for job in producers if job.specs[0].extra_columns is None]):
        return False
    if not get_close_matches(name, known, cutoff=_SIMILARITY_OF_A_TYPO):
        return True
    # A bound may hand on the columns of a target, and any kind may name one after a setting.
    files = {file.path for job in producers for file in job.code.files}
    return any(name in str(job.params["settings"]) for job in plugins) or any(
        name.encode() in Path(path).read_bytes() for path in files if not is_ours(Path(path))
    )


def check_columns(figure: PlannedJob) -> None:
    # Its specs are the panels, every claim's checks in order, and then the finding's.
    keys = ["figure"] * len(figure.params["panels"])
    for name, claim in figure.params["claims"].items():
        keys += [f"claims.{name}"] * sum(len(v) for v in claim.values() if isinstance(v, list))
    keys += ["finding"] * len(figure.params["finding_checks"])
    named: list[tuple[str, BaseModel]] = [*zip(keys, figure.specs, strict=True)]
    for name, values in figure.params["numbers"].items():
        named.append((f"numbers.{name}", NamedNumber.model_validate(values)))
    possible = {table: possible_columns(figure, table) for table in _STANDARD}
    producers = [job for job in figure.inputs.values() if job.stage in _PRODUCING_STAGE.values()]
    for key, spec in named:
        for tables, name in _named(spec):
            known = set().union(*(possible[table] for table in tables))
            if name in known or name.startswith(OPEN_PREFIXES):
                continue
            if not _may_come_from_plugin(name, known, producers):
                where = f" among the `{tables[0]}` rows" if len(tables) == 1 else ""
                raise KeyProblem(key, f"there is no column {name!r}{where}. {suggest(name, known)}")
