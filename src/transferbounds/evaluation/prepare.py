"""From a user's table to encoded tasks, split into source, validation and certificate sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.streams import stream
from transferbounds.data import limits
from transferbounds.data.table_columns import TableColumns, UsableRows
from transferbounds.data.target import Target, fit_outcome
from transferbounds.evaluation.losses import Ruler
from transferbounds.evaluation.scoring import score
from transferbounds.features.columns import Encoding, fit_encoding
from transferbounds.features.effects import Effects, fit_effects
from transferbounds.features.embedded import EmbeddedValues, Projection, fit_projection
from transferbounds.features.given import GivenScores
from transferbounds.features.joined import Joined
from transferbounds.learners.ridge.model import RidgeModel
from transferbounds.learners.ridge.pooling import PooledRows
from transferbounds.tasks.rows import Tasks
from transferbounds.tasks.splitting import Roles, Split, split_tasks

# For each split: how many roles fix the encoding, the classes and the range, and how many levels
# of a column are few.
_RULES = {"fixed": (1, 1_000), "adaptive": (2, 64), "none": (3, 64)}


@dataclass(frozen=True)
class Prepared:
    encoding: Encoding
    effects: list[Effects]
    outcome: Target
    ids: Roles
    tasks: dict[str, Tasks]
    compact: np.ndarray
    """The pool's rows as `Encoding.compact` gives them, and then each embedded value's number."""
    rows: UsableRows
    places: dict[str, np.ndarray]
    """For each role, the place in `rows` of each of its entries."""
    embedded: Sequence[EmbeddedValues]
    projections: list[Projection]
    """One for each of `embedded`."""

    def with_scores(self, column: str, roles: Sequence[str]) -> "Prepared":
        """With a column's predictions after the other features. Other roles get zeros there."""
        encoder, tasks = GivenScores(column, self.outcome), {}
        scores = np.zeros((len(self.rows.frame), encoder.compact_width), np.float32)
        needed = np.sort(np.concatenate([self.places[role] for role in roles]))
        scores[needed] = encoder.compact(encoder.for_scoring(self.rows.frame.iloc[needed]))
        places = np.concatenate(list(self.places.values()))
        old = np.concatenate([each.rows for each in self.tasks.values()])
        rows, firsts = distinct_rows(np.c_[old, scores[places]])
        pool = np.hstack([self.tasks["certificate"].pool[old[firsts]], scores[places[firsts]]])
        for role, each in self.tasks.items():
            own, rows = np.split(rows, [len(each.rows)])
            tasks[role] = replace(each, pool=pool, rows=own)
        return replace(self, tasks=tasks, compact=self.compact[old[firsts]])


def prepare(
    frame: pd.DataFrame,
    columns: TableColumns,
    split: Split,
    embedded: Sequence[EmbeddedValues] = (),
) -> Prepared:
    """Split and encode a table. Neither depends on a certificate task's cells.

    Where every task is to certify, the encoding is fitted to them all, and nothing may be trained.
    """
    columns = columns.resolve(frame)
    rows = UsableRows.of(frame, columns)
    probe = partial(_probe, rows, columns, split, embedded)
    roles = split_tasks(rows.ids.value_counts(), split, probe, bool(embedded))
    data = _encode(rows, columns, roles, split, embedded)
    for category in data.encoding.categories:
        _check_levels(frame[category.name])
    return data


def first_tasks(
    rows: UsableRows, columns: TableColumns, split: Split, embedded: Sequence[EmbeddedValues]
) -> Tasks:
    """The tasks that train whatever the features are. So they may choose the features."""
    roles = split_tasks(rows.ids.value_counts(), split, None)
    names = [*roles["source"], *roles["validation"]]
    alone = {"source": names, "validation": [], "certificate": []}
    return _encode(rows.only(names), columns, alone, split, embedded).tasks["source"]


def _check_levels(column: pd.Series) -> None:
    if column.nunique() > limits.CATEGORIES:
        raise InputError(
            f"Column {column.name!r} has more than {limits.CATEGORIES:,} categories, the limit. "
            "Leave it out if it holds ids, name it in --text if it is free text, or merge its "
            "rare values."
        )


def _encode(
    rows: UsableRows,
    columns: TableColumns,
    roles: Roles,
    split: Split,
    embedded: Sequence[EmbeddedValues],
) -> Prepared:
    seen, few = _RULES[split.rule]
    frame, ends = rows.frame, np.cumsum([len(names) for names in roles.values()])
    task = pd.Index(list(chain(*roles.values()))).get_indexer(rows.ids)
    trains = task < ends[seen - 1]
    training = frame[trains]
    outcome = fit_outcome(training, columns.target, columns.target_type, columns.target_range)
    encoding = fit_encoding(
        training, task[trains], columns.features or [], columns.categorical, few
    )
    y, classes = outcome.encode(frame), len(outcome.classes)
    projections = [fit_projection(each, training) for each in embedded]
    reduced = [project(each) for project, each in zip(projections, embedded, strict=True)]
    unsupervised = Joined([encoding, *reduced])
    compact, effects = [unsupervised.compact(frame)], []
    for name in (each.name for each in encoding.categories if each.many):
        fitted, own = fit_effects(training[name], task[trains], y[trains], classes)
        effects.append(fitted)
        compact.append(fitted.compact(frame))
        compact[-1][trains] = own

    # Source rows come first, so that their places in the pool ignore the other tasks too.
    order = np.lexsort((_shuffle_keys(task, split.seed), rows.times, task))
    entries, firsts = distinct_rows(np.hstack(compact)[order])
    encoder = Joined([unsupervised, *effects])
    if len(firsts) * (width := len(encoder.feature_columns)) > limits.ENCODED_CELLS:
        raise InputError(
            f"The table has {len(firsts):,} distinct rows of {width:,} inputs, with one "
            f"for each category; the limit is {limits.ENCODED_CELLS:,} cells. Leave out the "
            "columns with the most categories, or keep fewer rows of each task."
        )
    compact = [each[order[firsts]] for each in compact]
    whole = Tasks.from_rows(
        encoder.expand(np.hstack(compact)), task[order], entries, y[order], classes
    )
    borrowed = sum(each.compact_width for each in effects)
    whole = replace(whole, ordered=columns.order is not None, borrowed=borrowed)
    spans = dict(zip(roles, zip([0, *ends[:-1]], ends, strict=True), strict=True))
    tasks = {role: whole.select(np.arange(*span)) for role, span in spans.items()}
    places = {role: order[whole.starts[a] : whole.starts[b]] for role, (a, b) in spans.items()}
    return Prepared(
        encoding, effects, outcome, roles, tasks, compact[0], rows, places, embedded, projections
    )


def _probe(
    rows: UsableRows,
    columns: TableColumns,
    split: Split,
    embedded: Sequence[EmbeddedValues],
    fit: Sequence[str],
    check: Sequence[str],
) -> tuple[np.ndarray, float]:
    """The loss of a pooled linear model with its intercept refitted, encoding and all."""
    roles = {"source": list(fit), "validation": [], "certificate": list(check)}
    data = _encode(rows.only([*fit, *check]), columns, roles, split, embedded)
    source, _, held = data.tasks.values()
    blank = RidgeModel.blank(source.pool.shape[1], source.classes)
    model = replace(blank, mean=PooledRows.of(source).fit(10.0), scales=np.array([0, 0, 0.4]))
    episodes = held.episodes(min(10, held.sizes.min() // 2), 4, stream(split.seed, "probe"), 256)
    quantity = "squared_risk" if source.classes else "risk"
    ruler = Ruler(source.classes, data.outcome.limits)
    losses = score(model, held, episodes, ruler, quantity)[quantity].mean
    return losses, data.outcome.high - data.outcome.low


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number among the distinct rows, in order of appearance, and their first places."""
    if not values.shape[1]:
        return np.zeros(len(values), int), np.zeros(1, int)
    rows, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values), index=False))
    return rows, np.unique(rows, return_index=True)[1]


def _shuffle_keys(task: np.ndarray, seed: int) -> np.ndarray:
    """A random key for each row, from its task and its place in that task alone."""
    places = pd.Series(task).groupby(task).cumcount().to_numpy()
    return pd.util.hash_array(pd.util.hash_array(task + (seed << 32) % 2**62) + places.astype("u8"))
