"""Gives a user's estimator the table's own columns, if it was written for them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from transferbounds.data.names import find_column
from transferbounds.data.table_columns import TableColumns, UsableRows
from transferbounds.data.target import Target
from transferbounds.evaluation.candidate import Candidate
from transferbounds.features.own_columns import ColumnType, OwnColumns
from transferbounds.learners.estimator import EstimatorLearner, check_estimator
from transferbounds.learners.estimator_parts import is_estimator, wants_own_columns
from transferbounds.learners.protocols import Learner


def with_own_columns(
    candidates: Sequence[Candidate],
    model: object,
    frame: pd.DataFrame,
    columns: TableColumns,
    *,
    named: Sequence[str] | None,
    from_file: bool,
) -> list[Candidate]:
    """The candidates, of which the forms of such an estimator now read the table's own columns.

    Args:
        candidates: All that the run tries.
        model: What the user gave as `model`, or None.
        frame: The checked table, with its columns in the user's order.
        columns: What each column is for.
        named: The features as the user listed them. Their order replaces the table's.
        from_file: Whether the table came from a file, in which numbers may be text.
    """
    features = {*(columns.features or ()), *columns.media}
    if not (features and is_estimator(model) and wants_own_columns(model)):
        return list(candidates)
    in_order = dict.fromkeys([*(find_column(name, frame) for name in named or ()), *frame])
    rows, not_numbers = UsableRows.of(frame, columns).frame, {*columns.categorical, *columns.media}
    types = [
        ColumnType.of(rows[name], may_hold_numbers=from_file and name not in not_numbers)
        for name in in_order
        if name in features
    ]
    own_columns = OwnColumns.of(rows, types)

    def learner(target: Target) -> Learner:
        check_estimator(model, target)
        return EstimatorLearner(model, target, own_columns)

    return [
        each if each.own is None else replace(each, own=learner, own_columns=own_columns)
        for each in candidates
    ]
