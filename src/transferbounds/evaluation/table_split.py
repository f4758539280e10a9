"""From a user's table to encoded tasks, split into source, validation and certificate sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import cast

import numpy as np
import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.words import counted
from transferbounds.data import limits
from transferbounds.data.cells import cell_at
from transferbounds.data.table_columns import TableColumns, UsableRows
from transferbounds.data.target import Target, fit_target
from transferbounds.evaluation.loss_names import AMOUNTS, LossName
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.training_gain import outlook
from transferbounds.features.columns import Encoding, fit_encoding
from transferbounds.features.effects import Effects, fit_effects
from transferbounds.features.embedded import EmbeddedValues, Projection, fit_projection
from transferbounds.features.given import GivenScores
from transferbounds.features.joined import Joined
from transferbounds.features.protocol import Encoder
from transferbounds.tasks.rows import Tasks
from transferbounds.tasks.splitting import ROLES, Outlook, Roles, Split, SplitRule, split_tasks

# Under each rule, the roles whose rows fix the encoding and the classes.
_ENCODING_ROLES = {"fixed": ROLES[:1], "adaptive": ROLES[:2], "none": ROLES}
# Under each rule, the most values of a column that all get an input of their own.
_FEW_LEVELS = {"fixed": 1_000, "adaptive": 64, "none": 64}


@dataclass(frozen=True)
class TableSplit(Split):
    """A table's tasks, with how its cells became their features."""

    names: Roles
    """The names of each role's tasks."""
    rows: UsableRows
    places: dict[str, np.ndarray]
    """For each role, the place in `rows` of each of its entries."""
    encoding: Encoding
    effects: list[Effects]
    projections: list[Projection]
    """One for each column of texts or images."""
    encoder: Joined
    """All of those together, which turn rows into the features of `pool`."""
    loss: str | None = None
    """The loss that the user asked for, if any."""

    def with_predictions(
        self, column: str | None, certificate_only: bool = False, rival: bool = False
    ) -> "TableSplit":
        """With a column's predictions after the other features, if a column is named.

        With `certificate_only`, the other tasks need no predictions, and get zeros there. A
        `rival` gets the credit for rightly naming a class that training never saw.
        """
        if column is None:
            return self
        encoder = GivenScores(column, self.target)
        places = np.concatenate([self.places[role] for role in ROLES])
        needed = np.sort(self.places["certificate"] if certificate_only else places)
        frame = self.rows.frame.iloc[needed]
        exact = encoder.compact(encoder.for_scoring(frame))
        scores = np.zeros((len(self.rows.frame), encoder.compact_width), np.float32)
        scores[needed] = encoder.expand(exact)
        if self.loss in AMOUNTS:
            loss = Loss(cast("LossName", self.loss), self.target)
            _check_rounding(frame[column], loss, exact, scores[needed], self.target.encode(frame))
        split = self._crediting_unseen_classes(encoder, scores) if rival else self
        return split._with_inputs(Joined([self.encoder, encoder]), scores)

    def _crediting_unseen_classes(self, given: GivenScores, scores: np.ndarray) -> "TableSplit":
        """Where `given` rightly names an unseen class, both it and the target become a seen one.

        No score can stand for an unseen class, and counting those rows as mistakes would overstate
        the gain over a rival. This changes `scores` in place. An AUC leaves such rows out anyway.
        """
        tasks, places = self.certificate, self.places["certificate"]
        if not tasks.classes or self.loss == "auc":
            return self
        frame = self.rows.frame.iloc[places]
        right = given.rightly_names_unseen(frame)
        if not right.any():
            return self
        if self.loss == "balanced":
            raise InputError(
                f"{cell_at(frame[given.name], frame.index[right.argmax()])} rightly names a class "
                "that no training task has, so the balanced error of this column cannot be "
                "compared fairly. Choose the loss error, merge the rare classes, or leave out "
                "--against."
            )
        seen = pd.DataFrame(dict.fromkeys([given.name, self.target.name], self.target.classes[:1]))
        scores[places[right]] = given.compact(seen)
        y = np.where(right, self.target.encode(seen), tasks.y)
        return replace(self, certificate=replace(tasks, y=y))

    def with_own_columns(self, encoder: Encoder | None) -> "TableSplit":
        """With the inputs of this encoder after the other features, if one is given."""
        if encoder is None:
            return self
        inputs = encoder.expand(encoder.compact(self.rows.frame))
        return self._with_inputs(Joined([self.encoder, encoder]), inputs)

    def with_more_training(self, moved: np.ndarray) -> "TableSplit":
        """With the certificate tasks of this mask among the source tasks.

        The encoding stays, so that tuned learners can be fitted again. Only the effects of
        categories are learned anew. The result is for scoring, and its `encoder` is out of date.
        """
        whole = self.certificate
        places = replace(whole, rows=self.places["certificate"])
        joins, stays = np.flatnonzero(moved), np.flatnonzero(~moved)
        names = np.array(self.names["certificate"], object)
        split = replace(
            self,
            source=self.source.plus(whole.select(joins)),
            certificate=whole.select(stays),
            names=self.names
            | {"source": [*self.names["source"], *names[joins]], "certificate": [*names[stays]]},
            places=self.places
            | {
                "source": np.r_[self.places["source"], places.select(joins).rows],
                "certificate": places.select(stays).rows,
            },
        )
        return split._with_new_effects() if self.effects else split

    def _with_new_effects(self) -> "TableSplit":
        frame, training = self.rows.frame, self.training
        trains, parts = np.r_[self.places["source"], self.places["validation"]], []
        for name in (each.name for each in self.effects):
            cells = frame[name].iloc[trains]
            effects, out_of_fold = fit_effects(cells, training.task, training.y, training.classes)
            parts.append(effects.compact(frame).astype(np.float32))
            parts[-1][trains] = out_of_fold
        return self._with_inputs(self.encoder, np.hstack(parts), replacing=training.borrowed)

    def _with_inputs(self, encoder: Joined, inputs: np.ndarray, replacing: int = 0) -> "TableSplit":
        """`inputs` has a line for each of `rows`, and replaces so many of the last features."""
        places = np.concatenate([self.places[role] for role in ROLES])
        old_rows = np.concatenate([self.of_role(role).rows for role in ROLES])
        rows, firsts = distinct_rows(np.c_[old_rows, inputs[places]])
        kept = self.certificate.pool[:, : self.certificate.pool.shape[1] - replacing]
        pool = np.hstack([kept[old_rows[firsts]], inputs[places[firsts]]])
        source, validation, certificate = np.split(
            rows, np.cumsum([len(self.source.rows), len(self.validation.rows)])
        )
        return replace(
            self,
            source=replace(self.source, pool=pool, rows=source),
            validation=replace(self.validation, pool=pool, rows=validation),
            certificate=replace(self.certificate, pool=pool, rows=certificate),
            encoder=encoder,
        )

    def with_less_training(
        self, source: np.ndarray, validation: np.ndarray, most_rows: int | None = None
    ) -> "TableSplit":
        """With only these training tasks, each cut to `most_rows`. The encoding stays."""
        tasks, places = {}, dict(self.places)
        for role, kept in (("source", source), ("validation", validation)):
            whole = self.of_role(role)
            tasks[role] = whole.select(kept, most_rows)
            places[role] = replace(whole, rows=self.places[role]).select(kept, most_rows).rows
        return replace(self, source=tasks["source"], validation=tasks["validation"], places=places)


def split_table(
    frame: pd.DataFrame,
    columns: TableColumns,
    rule: SplitRule,
    embedded: Sequence[EmbeddedValues] = (),
) -> TableSplit:
    """Splits and encodes a table. Neither step depends on a certificate task's cells.

    Where every task is to certify, the encoding is fitted to them all, and nothing may be trained.

    Args:
        frame: The checked table.
        columns: What each column is for.
        rule: How tasks are dealt to the roles.
        embedded: The pretrained features of each column of texts or images.

    Returns:
        The tasks of each role, and the encoder that gave their features.

    Raises:
        InputError: If there are too few tasks, or a cell or a column cannot be used.
    """
    columns = columns.resolve(frame)
    rows = UsableRows.of(frame, columns)
    probe = partial(_probe, rows, columns, rule, embedded)
    roles = split_tasks(rows.ids.value_counts(), rule, probe)
    split = encode_roles(rows, columns, roles, rule, embedded)
    for category in split.encoding.categories:
        _check_levels(frame[category.name])
    return split


def first_tasks(
    rows: UsableRows, columns: TableColumns, rule: SplitRule, embedded: Sequence[EmbeddedValues]
) -> Tasks:
    """The tasks that train whatever the features are. So they may choose the features."""
    roles = split_tasks(rows.ids.value_counts(), rule, None)
    names = [*roles["source"], *roles["validation"]]
    return _as_source(rows, columns, rule, embedded, names).source


def encode_roles(
    rows: UsableRows,
    columns: TableColumns,
    roles: Roles,
    rule: SplitRule,
    embedded: Sequence[EmbeddedValues],
    with_effects: bool = True,
) -> TableSplit:
    """The tasks of these roles, which together hold every task of `rows`.

    With `with_effects`, a column of very many categories also gives the effect of each.
    """
    frame = rows.frame
    task = pd.Index(list(chain(*roles.values()))).get_indexer(rows.ids)
    trains = task < sum(len(roles[role]) for role in _ENCODING_ROLES[rule.rule])
    training = frame[trains]
    # A few small counts would be read as classes, but a loss of amounts says what they are.
    is_amount = columns.target_type == "auto" and rule.loss in AMOUNTS
    target_type = "number" if is_amount else columns.target_type
    target = fit_target(training, columns.target, target_type, columns.target_range)
    y, classes = target.encode(frame), len(target.classes)
    _check_range(frame[target.name], target, y)
    if rule.loss in AMOUNTS and not classes:
        _check_amounts(frame[target.name], Loss(cast("LossName", rule.loss), target), y)

    features, few_levels = columns.features or [], _FEW_LEVELS[rule.rule]
    encoding = fit_encoding(training, task[trains], features, columns.categorical, few_levels)
    projections = [fit_projection(each, training) for each in embedded]
    projected = [project(each) for project, each in zip(projections, embedded, strict=True)]
    unsupervised = Joined([encoding, *projected])
    parts, effects = [unsupervised.compact(frame)], []
    for name in (each.name for each in encoding.categories if each.many and with_effects):
        fitted, out_of_fold = fit_effects(training[name], task[trains], y[trains], classes)
        effects.append(fitted)
        parts.append(fitted.compact(frame))
        parts[-1][trains] = out_of_fold
    encoder, compact = Joined([unsupervised, *effects]), np.hstack(parts)

    # Source rows come first, so that their places in the pool ignore the other tasks too.
    order = np.lexsort((_shuffle_keys(task, rule.seed), rows.times, task))
    entries, firsts = distinct_rows(compact[order])
    _check_size(len(firsts), len(encoder.feature_columns))
    pool = encoder.expand(compact[order[firsts]])
    whole = replace(
        Tasks.from_rows(pool, task[order], entries, y[order], classes),
        ordered=columns.order is not None,
        borrowed=sum(each.compact_width for each in effects),
        amounts=encoding.amounts,
    )
    tasks, places, start = {}, {}, 0
    for role in ROLES:
        end = start + len(roles[role])
        tasks[role] = whole.select(np.arange(start, end))
        places[role] = order[whole.starts[start] : whole.starts[end]]
        start = end
    return TableSplit(
        source=tasks["source"],
        validation=tasks["validation"],
        certificate=tasks["certificate"],
        target=target,
        names=roles,
        rows=rows,
        places=places,
        encoding=encoding,
        effects=effects,
        projections=projections,
        encoder=encoder,
        loss=rule.loss,
    )


def _check_range(column: pd.Series, target: Target, y: np.ndarray) -> None:
    outside = target.outside(y)
    if target.range is not None and outside.any():
        low, high = target.range
        raise InputError(
            f"{cell_at(column, column.index[outside.argmax()])} lies outside the declared range, "
            f"{low:,.9g} to {high:,.9g}; {counted(int(outside.sum()), 'target')} in all do so. "
            "Correct them, name a code for a gap in --missing, or declare a range that holds "
            "every possible value. If there is no such range, leave out --target-range."
        )


def _check_amounts(column: pd.Series, loss: Loss, y: np.ndarray) -> None:
    undefined = loss.undefined_for(y - loss.target.zero)
    if undefined.any():
        other = "poisson, tweedie or absolute" if loss.name == "relative" else "absolute or squared"
        raise InputError(
            f"{cell_at(column, column.index[undefined.argmax()])} cannot be scored, since "
            f"{loss.domain}; that is so for {counted(int(undefined.sum()), 'target')} in all. "
            f"Name a code for a gap in --missing, or choose the loss {other}."
        )


def _check_rounding(
    column: pd.Series, loss: Loss, exact: np.ndarray, rounded: np.ndarray, y: np.ndarray
) -> None:
    """Predictions are held in single precision, which is too coarse for the tiniest of amounts."""
    true_losses = loss.of_rows(exact, y)
    changes = np.abs(loss.of_rows(rounded, y) - true_losses)
    # The last term lets perfect predictions through, whose losses are all rounding.
    spoiled = changes > 0.01 * (true_losses + true_losses.mean()) + 1e-4
    if spoiled.any():
        raise InputError(
            f"{cell_at(column, column.index[spoiled.argmax()])} is so small beside the mean of "
            f"{loss.target.name!r} that rounding would change its loss by more than 1%. Certify "
            "tasks of such different sizes apart, or score each task yourself and use "
            "`transferbounds certify-scores`."
        )


def _check_levels(column: pd.Series) -> None:
    if column.nunique() > limits.CATEGORIES:
        raise InputError(
            f"Column {column.name!r} has more than {limits.CATEGORIES:,} categories, the limit. "
            "Leave it out if it holds ids, name it in --text if it is free text, or merge its "
            "rare values."
        )


def _check_size(rows: int, inputs: int) -> None:
    if rows * inputs > limits.ENCODED_CELLS:
        raise InputError(
            f"The table has {rows:,} distinct rows of {inputs:,} inputs, with one "
            f"for each category; the limit is {limits.ENCODED_CELLS:,} cells. Leave out the "
            "columns with the most categories, or keep fewer rows of each task."
        )


def _probe(
    rows: UsableRows,
    columns: TableColumns,
    rule: SplitRule,
    embedded: Sequence[EmbeddedValues],
    names: Sequence[str],
) -> Outlook:
    # The effects of many categories are slow to fit, and the outlook would not show their gain.
    split = _as_source(rows, columns, rule, embedded, names, with_effects=False)
    has_effects = any(category.many for category in split.encoding.categories)
    return outlook(
        split.source,
        Loss.for_target(cast("LossName | None", rule.loss), split.target),
        labels=rule.min_rows - 1,
        seed=rule.seed,
        many_weights=bool(embedded) or has_effects,
    )


def _as_source(
    rows: UsableRows,
    columns: TableColumns,
    rule: SplitRule,
    embedded: Sequence[EmbeddedValues],
    names: Sequence[str],
    with_effects: bool = True,
) -> TableSplit:
    """Only the named tasks, encoded as if the table had no others."""
    roles = {"source": list(names), "validation": [], "certificate": []}
    return encode_roles(rows.only(names), columns, roles, rule, embedded, with_effects)


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number among the distinct rows, in order of appearance, and their first places."""
    if not values.shape[1]:
        return np.zeros(len(values), int), np.zeros(1, int)
    rows, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values), index=False))
    return rows, np.unique(rows, return_index=True)[1]


def _shuffle_keys(task: np.ndarray, seed: int) -> np.ndarray:
    """A random key for each row, from the seed, its task and its place in that task alone."""
    places = pd.Series(task).groupby(task).cumcount().to_numpy()
    of_tasks = pd.util.hash_array(task + (seed << 32) % 2**62)
    return pd.util.hash_array(of_tasks + places.astype("u8"))
