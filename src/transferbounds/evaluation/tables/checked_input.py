"""Reads a table for `certify`, checks it, and settles what is to be fitted."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from transferbounds.core.contents import content_digest
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.data.cells import as_labels, as_names, as_text, parse_numbers
from transferbounds.data.checks import Checks, check_table
from transferbounds.data.dates import date_columns
from transferbounds.data.given import Location, folder_of, read_given
from transferbounds.data.missing import blank_codes
from transferbounds.data.table_columns import TableColumns, UsableRows, task_names
from transferbounds.evaluation.candidate import Candidate
from transferbounds.evaluation.loss_names import LossName
from transferbounds.evaluation.tables.holdout import Holdout, holdout_names
from transferbounds.evaluation.tables.lineup import lineup
from transferbounds.evaluation.tables.media import checked_values, encoders_for
from transferbounds.evaluation.tables.privacy import codes_to_store
from transferbounds.evaluation.tables.users_model import with_own_columns
from transferbounds.tasks.splitting import SplitRule


@dataclass(frozen=True)
class Settings:
    """The options that decide what is fitted and measured. δ is not among them."""

    columns: TableColumns
    labels: int
    loss: LossName | None = None
    missing: Sequence[str] = ()
    holdout: Sequence[str] = ()
    train_share: float | None = None
    learners: Sequence[str] = ()
    encoders: Sequence[str] = ()
    allow: Sequence[str] = ()
    seed: int = 0


@dataclass(frozen=True)
class CheckedInput:
    """A table that has passed the checks on its cells, and what to do with it."""

    settings: Settings
    """With the columns and the holdout in the table's own spelling."""
    frame: pd.DataFrame
    """The columns in use."""
    path: Path | None
    """The table's file, if it came from one."""
    dates: dict[str, pd.Series]
    """The times in each column of dates, used or not, if labels are taken to be random."""
    rule: SplitRule
    candidates: list[Candidate]
    encoders: dict[str, list[Pretrained]]
    """For texts and for images, the pretrained models to try."""
    checks: Checks
    codes_to_store: list[str]
    """Those of `settings.missing` that a shared model may hold."""

    @property
    def columns(self) -> TableColumns:
        return self.settings.columns

    @property
    def has_own_model(self) -> bool:
        """Whether a Python object of the user's is certified, which no file can describe."""
        return any(candidate.own is not None for candidate in self.candidates)

    def digest(self) -> str:
        """Stands for the cells in use, images included, whatever file they were saved in."""
        columns, digest = self.columns, hashlib.sha256()
        not_numbers = {*columns.task, *columns.categorical, *columns.media}
        for name in columns.used:
            cells = self.frame[name]
            if name in columns.image:
                files = {path: content_digest(Path(path)) for path in set(cells) - {""}}
                values = cells.map(files)
            elif name in not_numbers:
                values = as_text(cells) if name in columns.text else as_names(cells)
            else:
                values = _numbers_or_labels(self.frame, name)
            digest.update(name.encode(errors="backslashreplace"))
            digest.update(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())
        return digest.hexdigest()[:32]


def check_input(
    table: pd.DataFrame | Location,
    settings: Settings,
    *,
    holdout: Holdout | None = None,
    model: object = None,
) -> CheckedInput:
    """Reads and checks the table. `holdout`, as the user wrote it, replaces the settings' own."""
    checks = Checks(settings.allow)
    frame = read_given(table, [*settings.columns.task, settings.columns.target])
    columns = settings.columns.resolve(frame)
    if settings.encoders and not columns.media:
        raise InputError(
            "An encoder reads texts or images, but no column of those is named. Add --text COLS "
            "or --image COLS."
        )
    if holdout is not None and settings.train_share is not None:
        raise InputError("Give holdout or train_share, not both: each decides the split.")
    if holdout is not None:
        settings = replace(settings, holdout=holdout_names(holdout, frame, columns.task))
    _check_for_scores(frame, columns, settings.labels, checks)
    rule = _split_rule(frame, columns, settings)
    if rule.rule == "none":
        columns = replace(columns, features=[], categorical=[], text=[], image=[])
    candidates = lineup(columns, rule, settings.labels, settings.learners, model)

    codes = codes_to_store(frame, settings.missing, columns.task)
    frame = blank_codes(frame, settings.missing, [*columns.task, *columns.media])
    for name, medium in columns.media.items():
        used = UsableRows.of(frame, columns).frame[name]
        values = checked_values(used, medium, folder_of(table))
        frame = frame.assign(**{name: values.reindex(frame.index, fill_value="")})
    frame = check_table(frame, columns, checks)
    if settings.holdout:
        # The checks may have merged spellings of a task's name.
        settings = replace(settings, holdout=holdout_names(settings.holdout, frame, columns.task))
        rule = replace(rule, holdout=settings.holdout)
    candidates = with_own_columns(
        candidates,
        model,
        frame,
        columns,
        named=settings.columns.features,
        from_file=not isinstance(table, pd.DataFrame),
    )
    labels_are_random = settings.labels > 0 and columns.order is None
    dates = date_columns(frame) if labels_are_random else {}
    return CheckedInput(
        settings=replace(settings, columns=columns),
        frame=frame[columns.used],
        path=None if isinstance(table, pd.DataFrame) else Path(table).expanduser().resolve(),
        dates={name: pd.Series(times, frame.index) for name, times in dates.items()},
        rule=rule,
        candidates=candidates,
        encoders=encoders_for(columns.media, settings.encoders if columns.media else ()),
        checks=checks,
        codes_to_store=codes,
    )


def _check_for_scores(
    frame: pd.DataFrame, columns: TableColumns, labels: int, checks: Checks
) -> None:
    """A table with one row for each task most likely holds scores, and no rows to learn from."""
    names = task_names(frame, columns.task)
    if columns.predictions is not None or len(names) < 3 or not names[names != ""].is_unique:
        return
    advice = (
        "Each task has one row. If a row holds a task's score, use `transferbounds "
        "certify-scores`. Otherwise check that the task column is the right one."
    )
    if labels or not (columns.features or columns.media):
        raise InputError(advice)
    checks.note(advice)


def _split_rule(frame: pd.DataFrame, columns: TableColumns, settings: Settings) -> SplitRule:
    """Predictions that take no labels need no training, so every task may certify them."""
    rule = SplitRule(
        settings.seed,
        min_rows=settings.labels + 1,
        rule="adaptive",
        holdout=settings.holdout,
        train_share=settings.train_share,
        loss=settings.loss,
    )
    if columns.predictions is None or settings.labels or settings.train_share:
        return rule
    others = set(task_names(frame, columns.task)) - {"", *settings.holdout}
    trains_baselines = bool(settings.holdout) and len(others) >= 2
    return rule if trains_baselines else replace(rule, rule="none")


def _numbers_or_labels(frame: pd.DataFrame, name: str) -> pd.Series:
    try:
        numbers = parse_numbers(frame, only=[name]).get(name)
    except InputError:
        # If such a column is used as numbers, the encoding refuses it with the same words.
        numbers = None
    if numbers is None:
        return as_labels(frame[name])
    # A number that was written as text and read again may differ in its last bits.
    fraction, exponent = np.frexp(numbers)
    return pd.Series(np.nan_to_num(np.ldexp(np.round(fraction * 2**42), exponent), nan=np.inf))
