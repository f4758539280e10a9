"""A run's folder. Its files have fixed names, and none replaces a file that someone else wrote."""

import atexit
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError

LEDGER = ".transferbounds.json"
MODEL, REPORT, SUMMARY = "model.parquet", "report.html", "certificate.json"
"""The files that are meant to be shared."""
TASKS, EVALUATION = "tasks.parquet", "evaluation.parquet"
"""The tasks' losses, and all else that was measured. These name the tasks."""
FILES = (MODEL, REPORT, SUMMARY, TASKS, EVALUATION)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


class Folder:
    """The folder of a run. Its ledger holds the digests of the files that each command wrote."""

    def __init__(self, path: Path, command: str) -> None:
        self.path, self.command = path, command

    @classmethod
    def for_run(
        cls, out: Path | str | None, command: str, files: Iterable[str] = FILES
    ) -> "Folder":
        """`out`, if writing `files` there would replace nothing of the user's; or a temporary one.

        Nothing is created until a file is written.
        """
        if out is None:
            out = tempfile.mkdtemp(prefix="transferbounds-")
            atexit.register(shutil.rmtree, out, ignore_errors=True)
        folder = cls(Path(out).expanduser().absolute(), command)
        existing = next(path for path in (folder.path, *folder.path.parents) if path.exists())
        if not existing.is_dir():
            raise InputError(f"{existing} is a file. Name a folder to write to.")
        if not os.access(existing, os.W_OK):
            raise InputError(f"{existing} cannot be written to. Name another folder.")
        for name in files:
            folder.check(folder.path / name)
        return folder

    def wrote(self, path: Path) -> bool:
        """Whether this is a file that the command wrote, and that nobody has edited since."""
        return path.is_file() and self._ledger().get(digest(path)) == self.command

    def check(self, path: Path) -> None:
        if os.path.lexists(path) and not self.wrote(path):
            raise InputError(
                f"{path} exists, and is not as `{self.command}` wrote it, so it is left alone. "
                "Move it, or choose another place to write to."
            )

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Yields a temporary path, which replaces `path` if that is absent, ours or the same."""
        with replacing(path) as temporary:
            yield temporary
            new = digest(temporary)
            if not (path.is_file() and digest(path) == new):
                self.check(path)
            # Noted first, so that a crash cannot orphan it. A model's folder may be read-only.
            with suppress(OSError):
                self._remember(new)

    def write_text(self, name: str, text: str) -> None:
        with self.writing(self.path / name) as temporary:
            temporary.write_text(text, "utf-8")

    def write_json(self, name: str, value: object) -> None:
        self.write_text(name, json.dumps(value, indent=2) + "\n")

    def _ledger(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.path / LEDGER).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _remember(self, content: str) -> None:
        known = self._ledger() | {content: self.command}
        with replacing(self.path / LEDGER) as temporary:
            temporary.write_text(json.dumps(known))
