"""The names of the checks, and the record of which ones a user allows."""

from collections.abc import Iterable

from transferbounds.core.errors import InputError, suggest

CHECKS = {
    "repeated_rows": "rows or examples are repeated more often than chance explains",
    "copied_tasks": "one task, or one class, stands under two names",
    "target_copy": "a feature is a copy of the target",
    "row_counter": "a feature numbers the rows, and the rows are sorted by the target",
    "gap_codes": "a value such as -999 or Unknown seems to stand for a gap",
    "spellings": "values differ only in capitals, spaces or a final stop",
    "rounded_names": "task names were stored as rounded numbers, so tasks may have merged",
    "mixed_numbers": "a column of numbers also holds words",
    "several_values": "cells list several labels or choices",
    "nested_folders": "class folders hold further folders, so either level may be the classes",
    "skipped_files": "class folders hold images in a format that cannot be read",
    "drift": "a task's first rows are worse labels than random rows are",
    "label_order": "a new task's labels are not its first rows, as they were when certified",
    "units": "a new task's column seems to have other units or codes than in training",
}
"""Each check's name, and what it finds."""


class Checks:
    """The checks that a user allows, and the notes that the checks leave.

    Args:
        allow: Names from `CHECKS`, in any letter case and with `-` or `_`. A string may list
            several, with commas between them.

    Attributes:
        allowed: The allowed checks, in the order of `CHECKS`.
        notes: Sentences to store with the result. They hold column names and counts, and never a
            cell, since users share what is stored.

    Raises:
        InputError: If a name is not that of a check.

    Example:
        >>> checks = Checks(["Repeated-Rows"])
        >>> checks.fail("repeated_rows", "Lines 2 and 3 are equal.")
        >>> checks.allowed
        ['repeated_rows']
    """

    def __init__(self, allow: str | Iterable[str] | None = ()) -> None:
        entries = [allow] if isinstance(allow, str) else allow or ()
        typed = [part.strip() for entry in entries for part in str(entry).split(",")]
        names = {_known_name(name) for name in typed if name}
        self.allowed = [name for name in CHECKS if name in names]
        self.notes: list[str] = []

    def allows(self, name: str) -> bool:
        """Whether the user allows the check called `name`."""
        return name in self.allowed

    def fail(self, name: str, message: str) -> None:
        """Stops the run, or leaves a note if the check is allowed.

        Args:
            name: The check that failed.
            message: The lines, the cause and the fix. It may quote cells, as it is never stored.

        Raises:
            InputError: Unless the check is allowed.
        """
        finding = CHECKS[name]
        if not self.allows(name):
            raise InputError(
                f"{message} If the data is right as it is, --allow {name} goes on past this check."
            )
        self.note(f"The check {name} failed and was allowed: {finding}.")

    def note(self, sentence: str) -> None:
        """Keeps a `sentence`, which must quote no cell, once."""
        if sentence not in self.notes:
            self.notes.append(sentence)


def _known_name(typed: str) -> str:
    name = typed.casefold().replace("-", "_")
    if name not in CHECKS:
        raise InputError(f"--allow: there is no check {typed!r}. {suggest(name, CHECKS)}")
    return name
