"""What a user says about a table's columns, and the rows that this leaves to use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Medium
from transferbounds.data.cells import as_names, cell_at, parse_numbers
from transferbounds.data.dates import read_dates
from transferbounds.data.names import find_column, fold, match_column, row_labels
from transferbounds.data.target import TargetType, target_text


@dataclass(frozen=True)
class TableColumns:
    """What each column of a table is for. Each field is an option of `certify`."""

    task: Sequence[str]
    target: str
    features: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    target_type: TargetType = "auto"
    target_range: tuple[float, float] | None = None
    order: str | None = None
    predictions: str | None = None
    against: str | None = None
    text: Sequence[str] = ()
    image: Sequence[str] = ()

    def resolve(self, frame: pd.DataFrame) -> "TableColumns":
        """The same columns, in the spelling of `frame` and with every feature listed.

        Raises:
            InputError: If a column is absent, or is given two roles.
        """
        columns = dict.fromkeys(frame)

        def find(name: str | None) -> str | None:
            return None if name is None else find_column(name, columns)

        def find_all(names: Sequence[str] | None) -> set[str]:
            return {find_column(name, columns) for name in names or ()}

        task, target = task_columns(self.task, frame), find_column(self.target, columns)
        order, predictions, against = find(self.order), find(self.predictions), find(self.against)
        roles = dict.fromkeys(task, "the task")
        _assign_role(roles, [target], "the target")
        _assign_role(roles, [predictions], "the predictions")
        _assign_role(roles, [against], "the rival")
        # The order may also be a feature, so it is not among the roles that exclude that.
        _assign_role(dict(roles), [order], "the order")

        ignored, categorical = find_all(self.ignore), find_all(self.categorical)
        text, image = find_all(self.text), find_all(self.image)
        taken = {} if order is None else {order: "the order"}
        taken |= dict.fromkeys(ignored, "ignored") | dict.fromkeys(categorical, "categorical")
        taken |= roles
        _assign_role(taken, sorted(text), "text")
        _assign_role(taken, sorted(image), "images")

        named = find_all(self.features)
        if clashes := named & roles.keys():
            name = min(clashes)
            raise InputError(f"Column {name!r} is {roles[name]}. Take it out of the features.")
        if self.features is None:
            named = columns.keys() - {*roles, *row_labels(columns), order}
        features = sorted(named - ignored - text - image, key=lambda name: (fold(name), name))
        categorical |= {name for name in features if frame[name].dtype == "category"}
        return replace(
            self,
            task=task,
            target=target,
            features=features,
            ignore=(),
            categorical=[name for name in features if name in categorical],
            order=order,
            predictions=predictions,
            against=against,
            text=sorted(text),
            image=sorted(image),
        )

    @property
    def given(self) -> list[str]:
        """The columns of predictions."""
        return [name for name in (self.predictions, self.against) if name is not None]

    @property
    def media(self) -> dict[str, Medium]:
        """The columns that a pretrained model reads, and what each holds."""
        return {**dict.fromkeys(self.text, "text"), **dict.fromkeys(self.image, "image")}

    @property
    def used(self) -> list[str]:
        """Every column that is read, each once."""
        features = [*(self.features or ()), *self.media]
        names = [*self.task, *features, self.target, *self.given, self.order]
        return [name for name in dict.fromkeys(names) if name is not None]


def _assign_role(roles: dict[str, str], names: Sequence[str | None], role: str) -> None:
    """Records the role of these columns, and refuses one that already has another."""
    for name in filter(None, names):
        if roles.setdefault(name, role) != role:
            raise InputError(f"Column {name!r} cannot be both {roles[name]} and {role}.")


@dataclass(frozen=True)
class UsableRows:
    """The rows that have a task and a target."""

    frame: pd.DataFrame
    ids: pd.Series
    """The name of each row's task."""
    times: np.ndarray
    """Each row's place in the order, or zeros."""
    unlabelled: int
    """How many rows were left out for having no target."""
    unnamed: int
    """How many rows were left out for having no task."""

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: TableColumns) -> "UsableRows":
        """The usable rows of `frame`, whose `columns` are resolved."""
        ids, labelled = task_names(frame, columns.task), target_text(frame[columns.target]) != ""
        named = ids != ""
        for name, filled in ((ids.name, named), (columns.target, labelled)):
            if not filled.any():
                raise InputError(f"Column {name!r} is empty. Check that it is the one you mean.")
        kept = named & labelled
        frame = frame if kept.all() else frame[kept]
        times = np.zeros(len(frame)) if columns.order is None else row_times(frame, columns.order)
        return cls(frame, ids[kept], times, int((named & ~labelled).sum()), int((~named).sum()))

    def only(self, names: Sequence[str]) -> "UsableRows":
        """The rows of the tasks with these `names`."""
        kept = self.ids.isin(names).to_numpy()
        return replace(self, frame=self.frame[kept], ids=self.ids[kept], times=self.times[kept])


def row_times(frame: pd.DataFrame, name: str) -> np.ndarray:
    """Each row's place in the order that the column `name` gives, by its numbers or its dates."""
    column = frame[name]
    is_dates = is_datetime64_any_dtype(column)
    times = None if is_dates else parse_numbers(frame, only=[name]).get(name)
    if times is None:
        times = read_dates(column)
    if (gaps := np.isnan(times)).any():
        raise InputError(
            f"{cell_at(column, frame.index[gaps.argmax()])} gives the row no place in the order. "
            "Every row needs a number there, or a date in the same format as the others, such as "
            "2024-12-31 or 2024-12-31 23:59."
        )
    return times


def task_columns(task: str | Sequence[str], frame: pd.DataFrame) -> list[str]:
    """The table's own spelling of the columns meant by `A,B` or a list. An exact name wins."""
    found = [
        find_column(part, frame)
        for entry in ([task] if isinstance(task, str) else task)
        for part in ([entry] if match_column(entry, frame) else entry.split(","))
    ]
    if not found:
        raise InputError("No task column is given. Name the column that tells the tasks apart.")
    return list(dict.fromkeys(found))


def task_names(frame: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """Each row's task as text, with `/` between its parts, and "" where a part is missing."""
    parts = [as_names(frame[name]) for name in columns]
    if len(parts) == 1:
        return parts[0]
    # Without escapes, (a/b, c) and (a, b/c) would be one task.
    first, *others = (part.str.replace(r"([/\\])", r"\\\1", regex=True) for part in parts)
    for other in others:
        first = (first + "/" + other).mask((first == "") | (other == ""), "")
    return first.rename(",".join(columns))
