"""From a table and the options to what will be fitted. All refusals come here, before any job."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from transferbounds.certification.media import checked_values, encoders_for
from transferbounds.certification.options import CertifyOptions
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.data.cells import as_names
from transferbounds.data.doubts import doubts
from transferbounds.data.identity import task_names
from transferbounds.data.missing import blank_codes
from transferbounds.data.names import fold
from transferbounds.data.read import check_frame, read_table
from transferbounds.data.table_columns import TableColumns, UsableRows
from transferbounds.data.target import Target
from transferbounds.evaluation.losses import NUMERIC, LossName
from transferbounds.evaluation.prepare import Prepared, prepare
from transferbounds.learners.catalogue import OURS
from transferbounds.learners.estimator import EstimatorLearner, check_estimator
from transferbounds.learners.own import OwnLearner
from transferbounds.pipeline.kinds.table.at_hand import OwnModel
from transferbounds.tasks.splitting import ROLES, Split

Location = str | PathLike[str]
# With no labels, these have nothing to say, or repeat `pooled`.
_NEED_LABELS = (
    "target_only",
    "pooled_intercept",
    "weighted_source",
    "self_taught",
    "dictionary",
    "joint_erm",
)


@dataclass(frozen=True)
class Intake:
    options: CertifyOptions
    frame: pd.DataFrame
    """The columns in use."""
    columns: TableColumns
    split: Split
    data: Prepared
    loss: LossName
    own: OwnModel | None
    doubts: list[str]
    encoders: dict[str, list[Pretrained]]
    """For each medium, the models to try. `data` lacks their columns until one is `chosen`."""
    chosen: dict[str, Pretrained] = field(default_factory=dict)
    choosing_tasks: int = 0

    @property
    def value_files(self) -> dict[str, str]:
        """For each column of texts or images, the file in the run's folder that lists them."""
        return {name: f"values/{place}.parquet" for place, name in enumerate(self.columns.media)}

    @property
    def trains(self) -> bool:
        return self.split.rule != "none"

    @property
    def scorable_tasks(self) -> int:
        """How many have rows beyond their labels."""
        roles = self.data.tasks.values()
        return sum(int((tasks.sizes > self.options.labels).sum()) for tasks in roles)

    @property
    def ours(self) -> list[str]:
        if not self.trains:
            return ["guess"]
        unfit = ("guess_median", *(() if self.options.labels else _NEED_LABELS))
        return [name for name in OURS if name not in unfit]

    @property
    def users(self) -> list[str]:
        """The forms of the user's model. If there are any, only they can be chosen."""
        if self.own is not None and not self.options.is_estimator:
            return ["own_learner"]
        if self.own is None and self.columns.predictions is None:
            return []
        name = "predictions" if self.own is None else "estimator"
        return [name, f"{name}_corrected"] if self.options.labels else [name]

    def column_of(self, case: str) -> str | None:
        """The column of predictions that this case reads."""
        own = self.columns.predictions if case.startswith("predictions") else None
        return self.columns.against if case == "against" else own

    def holdout_only(self, case: str) -> bool:
        """Whether the other tasks' predictions play no part, so that they may be absent."""
        return bool(self.split.holdout) and (case == "against" or not self.options.labels)

    def data_of(self, case: str) -> Prepared:
        if (column := self.column_of(case)) is None:
            return self.data
        return self.data.with_scores(column, ROLES[-1:] if self.holdout_only(case) else ROLES)


def read_given(table: pd.DataFrame | Location, expect: list[str]) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return check_frame(table, "The table")
    if not isinstance(table, str | PathLike):
        raise InputError(f"Give a DataFrame or a file's path, not a {type(table).__name__}.")
    return read_table(Path(table).expanduser(), expect)


def folder_of(table: pd.DataFrame | Location) -> Path:
    """Where the paths of its images start."""
    return Path() if isinstance(table, pd.DataFrame) else Path(table).expanduser().parent


def take_in(table: pd.DataFrame | Location, options: CertifyOptions) -> Intake:
    o = options
    frame = read_given(table, [*o.task, o.target])
    columns = TableColumns(
        *(o.task, o.target, o.features, o.ignore, o.categorical, o.target_type, o.target_range),
        *(o.order, o.predictions, o.against, o.text, o.image),
    ).resolve(frame)
    split = Split(o.seed, o.labels + 1, "adaptive", _holdout(o.holdout, frame, columns))
    others = set(task_names(frame, columns.task)) - {"", *split.holdout} if split.holdout else ()
    if columns.predictions is not None and not o.labels and len(others) < 2:
        split = replace(split, rule="none")
        columns = replace(columns, features=[], categorical=[], text=[], image=[])
    frame = blank_codes(frame, o.missing, [*columns.task, *columns.media])
    found = doubts(frame, columns.task, columns.target, columns.features or [], columns.categorical)
    for name, medium in columns.media.items():
        used = UsableRows.of(frame, columns).frame[name]
        values = checked_values(used, medium, folder_of(table))
        frame = frame.assign(**{name: values.reindex(frame.index, fill_value="")})
    data = prepare(frame[columns.used], columns, split)
    own = _own(o, data.outcome)
    loss = _loss(o.loss, data)
    encoders = encoders_for(columns.media, o.encoder if columns.media else ())
    intake = Intake(o, frame[columns.used], columns, split, data, loss, own, found, encoders)
    return checked(intake)


def checked(intake: Intake) -> Intake:
    """Refuses what is wrong with the rows of each role."""
    o, columns, data = intake.options, intake.columns, intake.data
    for case in ("predictions", "against"):
        intake.data_of(case)
    if columns.order is not None and o.labels:
        _refuse_ties(data, columns.order, o.labels)
    return intake


def _own(o: CertifyOptions, outcome: Target) -> OwnModel | None:
    if not o.is_estimator:
        return None if o.model is None else lambda outcome: OwnLearner(o.model)
    check_estimator(o.model, outcome)
    return partial(EstimatorLearner, o.model, fits=[])


def _loss(wanted: LossName | None, data: Prepared) -> LossName:
    name, classes = data.outcome.name, len(data.outcome.classes)
    if wanted is None or (wanted == "absolute" and classes):
        return "error" if classes else "absolute"
    if classes and wanted == "squared":
        raise InputError(
            f"{name!r} was read as classes, which have no squared loss. If it is a quantity, set "
            "the target type to number; the squared error of probabilities is the loss brier."
        )
    if not classes and wanted not in NUMERIC:
        raise InputError(
            f"{name!r} was read as a number, and the loss {wanted} is for classes. Choose absolute "
            "or squared, or set the target type to classes."
        )
    if wanted == "auc" and classes > 2:
        raise InputError(
            f"The AUC needs two classes, and {name!r} has {classes}. Merge some, name those that "
            "are no answer in --missing, or choose the loss balanced, brier or log."
        )
    return wanted


def _holdout(given: Any, frame: pd.DataFrame, columns: TableColumns) -> list[str]:
    """The tasks that are listed, or that a file lists."""
    if given is None:
        return []
    names: Iterable[object] = given
    if isinstance(given, str) and (task_names(frame, columns.task) == given).any():
        names = [given]
    elif isinstance(given, PathLike) or (isinstance(given, str) and isfile(given)):  # noqa: PTH113
        names = _listed(Path(given), columns)
    elif isinstance(given, str):
        names = next(csv.reader([given], skipinitialspace=True), [])
    names = list(names)
    if names and all(isinstance(n, tuple | list) and len(n) == len(columns.task) for n in names):
        names = list(task_names(pd.DataFrame(names, columns=list(columns.task)), columns.task))
    found = as_names(pd.Series(names, dtype=object))
    if not (found != "").any():
        raise InputError("holdout lists no task. Name some, or leave it out.")
    return sorted(set(found) - {""})


def _listed(path: Path, columns: TableColumns) -> Iterable[object]:
    """A task on each line, with its parts in cells. The task column's name may stand above them."""
    try:
        lines = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise InputError(
            f"holdout: cannot read {path} ({error}). List one task on each line, as UTF-8 text."
        ) from None
    lines = [cells for cells in lines if [*map(fold, cells)] != [*map(fold, columns.task)]]
    if len(columns.task) > 1 and {*map(len, lines)} - {0} == {len(columns.task)}:
        return filter(None, lines)
    return [cell for cells in lines for cell in cells]


def _refuse_ties(data: Prepared, name: str, labels: int) -> None:
    """Only a tie between a task's last label and its next row leaves the labels in doubt."""
    for role, tasks in data.tasks.items():
        after = tasks.starts[:-1][tasks.sizes > labels] + labels
        last, following = (data.places[role][entries] for entries in (after - 1, after))
        if (tied := np.flatnonzero(data.rows.times[last] == data.rows.times[following])).size:
            rows = data.rows.frame.index[sorted([last[tied[0]], following[tied[0]]])]
            raise InputError(
                f"Column {name!r} has a tie: {rows.name or 'row'}s {rows[0]} and {rows[1]} of the "
                f"task {data.rows.ids[rows[0]]!r} have the same value, so it does not say which "
                f"{labels:,} rows come first. Order by a column without ties, such as a finer "
                "time or a running number."
            )
