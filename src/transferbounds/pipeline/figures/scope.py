"""What a page of results covers, besides its studies."""

from collections.abc import Sequence
from typing import NamedTuple


class Scope(NamedTuple):
    scale: str
    # Studies with no current result: those that need a download, and the others.
    skipped: Sequence[str] = ()
    not_run: Sequence[str] = ()
