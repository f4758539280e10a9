"""What `predict` tells the user about a table. These notes may quote cells, as none is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from transferbounds.core.words import counted, listed
from transferbounds.data.cells import as_labels, cell_at, missing_option
from transferbounds.data.checks import Checks
from transferbounds.evaluation.new_tasks.shift import FEWEST_TASKS, Verdict
from transferbounds.evaluation.new_tasks.units import Mismatch, TaskCells
from transferbounds.results.tables.model import CertifiedModel
from transferbounds.results.tables.new_table import NewTable

_MOST_NAMED = 5


@dataclass(frozen=True)
class Notes:
    saved: CertifiedModel
    table: NewTable
    cells: TaskCells
    has_coverage: bool

    def _tasks(self, chosen: np.ndarray) -> str:
        names = self.table.names[chosen].tolist()
        return f"{counted(len(names), 'task')} ({listed(names, _MOST_NAMED)})"

    def _cell(self, column: str, row: int | np.intp) -> str:
        cells = self.table.cells[column]
        return cell_at(cells, cells.index[row])

    def of_mismatches(self, mismatches: Sequence[Mismatch], allowed: Checks) -> Iterator[str]:
        answer = "set" if self.saved.facts.outcome.classes else "interval"
        for mismatch in mismatches:
            finding, fix = self._finding_and_fix(mismatch)
            if allowed.allows(mismatch.check):
                yield f"{finding} You allowed that, but no guarantee holds there."
            elif self.has_coverage:
                yield (
                    f"{finding} The predictions there may be far off, so no {answer} is given. "
                    f"{fix} If the data is right as it is, --allow {mismatch.check} gives "
                    f"{answer}s with no guarantee."
                )
            else:
                yield f"{finding} The predictions there may be far off. {fix}"

    def _finding_and_fix(self, mismatch: Mismatch) -> tuple[str, str]:
        column, tasks = mismatch.column, self._tasks(mismatch.tasks)
        example = self._cell(column, mismatch.row)
        if mismatch.cause == "size":
            ratio = max(mismatch.factor, 1 / mismatch.factor)
            direction = "larger" if mismatch.factor > 1 else "smaller"
            beside = " tasks whose labels are of a like size" if mismatch.beside_labels else ""
            either = " or the target" if mismatch.beside_labels else ""
            return (
                f"Column {column!r} seems to have other units in {tasks}. {example} belongs to a "
                f"task in which this column is about {float(f'{ratio:.2g}'):,g} times "
                f"{direction} than in training{beside}.",
                f"Convert the column{either} to the certified units.",
            )
        if mismatch.cause == "gap_code":
            code = f"{self.cells.numbers[column][mismatch.row]:.9g}"
            return (
                f"{example} looks like a code for a gap, which training never saw. Such codes are "
                f"in {tasks}.",
                f"Empty those cells, or certify with {missing_option(code)}.",
            )
        if mismatch.cause == "empty":
            return (
                f"Column {column!r} is mostly empty in {tasks}, and was so in no training task.",
                "Fill it in, or certify a model without it.",
            )
        known = listed(self.saved.facts.read_columns.levels[column], _MOST_NAMED)
        return (
            f"Column {column!r} seems to have other codes in {tasks}, where the model knows few "
            f"of its values. {example} is one of the others.",
            f"Use the certified values, such as {known}.",
        )

    def of_labels(self) -> Iterator[str]:
        table, target = self.table, self.saved.facts.outcome
        certified = self.saved.facts.certificate["labels"]
        if certified and target.name not in table.cells:
            yield f"The table has no column {target.name!r}, so no row has a label."
        if certified:
            yield from self._of_label_counts(certified)
        if count := int(table.has_unseen_class.sum()):
            yield (
                f"{self._cell(target.name, table.has_unseen_class.argmax())} is a class that "
                f"training never saw. Such labels are ignored: {count:,} in all."
            )
        if target.range and (count := int(target.outside(table.y).sum())):
            yield (
                f"Outside the certified range, {target.range[0]:,.9g} to {target.range[1]:,.9g}: "
                f"{counted(count, 'label')}. Predictions stay inside it."
            )
        units = self.saved.facts.units
        if units is not None and (is_far := units.label_offsets(self.cells) != 0).any():
            yield (
                f"The labels of {self._tasks(is_far)} are of a size that no training task came "
                "near. That is no fault if such tasks are just large or small. If the target has "
                "other units there, convert it."
            )
        if count := int((table.names == "")[table.task].sum()):
            yield f"Predicted without labels: {counted(count, 'row')} with no task."
        if self.has_coverage and any("|" in name for name in target.classes):
            yield "A class has | in its name, which also joins the classes of a set."

    def _of_label_counts(self, certified: int) -> Iterator[str]:
        counts, named = self.table.label_counts, self.table.names != ""

        def tasks_have(chosen: np.ndarray) -> str:
            return f"{self._tasks(chosen)} {'has' if chosen.sum() == 1 else 'have'}"

        if (none := named & (counts == 0)).any():
            model = "pooled" if self.saved.fallback else "shared"
            yield (
                f"{tasks_have(none)} no labels, fewer than the {certified} that were certified. "
                f"The {model} model alone predicts there, with no guarantee."
            )
        if (fewer := (counts > 0) & (counts < certified)).any():
            yield (
                f"{tasks_have(fewer)} fewer labels than the {certified} that were certified, so "
                "the guarantee does not apply there."
            )
        if (more := counts > certified).any():
            yield (
                f"{tasks_have(more)} more labels than the {certified} that were certified. All are "
                f"used; that usually helps, but the guarantee is for {certified}."
            )

    def of_categories(self) -> Iterator[str]:
        for column, is_unseen in self.cells.unseen.items():
            if not is_unseen.any():
                continue
            values = as_labels(self.table.cells[column][is_unseen]).unique().tolist()
            note = (
                f"{self._cell(column, is_unseen.argmax())} is an unseen category, which no two "
                f"training tasks had. The column has such a value in "
                f"{counted(int(is_unseen.sum()), 'row')}"
            )
            if len(values) > 1:
                note += f" ({listed([value[:60] for value in values], _MOST_NAMED)})"
            if self.saved.facts.own_columns:
                yield f"{note}; there your estimator's own encoding decides."
            else:
                yield f"{note}; there the other columns decide."

    def of_shifts(self, verdicts: Sequence[Verdict], columns: Sequence[str]) -> Iterator[str]:
        facts, names = self.saved.facts, self.table.names
        if facts.shift_detectors == [] and facts.units is None:
            yield (
                "Whether these tasks are like the certified ones was not tested: that takes a run "
                f"with tasks to train on and at least {FEWEST_TASKS} to certify on."
            )
        judged = [each for each in verdicts if names[each.task]]
        shifted = [
            f"{names[each.task]!r} (most in {columns[each.shifted_input]!r})"
            for each in judged
            if each.shifted_input is not None
        ]
        if not shifted:
            return
        if len(shifted) > 2 * _MOST_NAMED:
            shifted[_MOST_NAMED:] = [f"and {len(shifted) - _MOST_NAMED:,} more"]
        note = (
            f"Unlike nearly all the certified tasks: {', '.join(shifted)}. The guarantee is an "
            "average over tasks, and the model may do worse on such a one."
        )
        if facts.embedded:
            note += " Check for texts or images of another sort."
        if facts.units is None:
            note += " Check for other units or codes."
        yield (
            f"{note} Of {counted(len(judged), 'task')} like the certified ones, chance alone "
            f"would name about {sum(each.chance for each in judged):.2g}."
        )
