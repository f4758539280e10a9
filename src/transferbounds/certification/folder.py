"""Writes files with fixed names, but never over one that was written by someone else."""

import atexit
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError

LEDGER = ".transferbounds.json"
TABLE, MODEL, TASKS = "table.parquet", "model.parquet", "tasks.parquet"
REPORT, SUMMARY = "report.html", "certificate.json"
CONFIG, STUDY = "config/config.yaml", "config/studies/certify.yaml"
CROSS_VALIDATION = "cross_validation"
FILES = (TABLE, MODEL, TASKS, REPORT, SUMMARY, CONFIG)


def study_file(name: str) -> str:
    return f"config/studies/{name}.yaml"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


class Folder:
    """The folder of a run. Its ledger holds the digests of the files that each command wrote."""

    def __init__(self, path: Path, command: str = "certify") -> None:
        self.path, self.command = path, command

    @classmethod
    def for_run(cls, out: Path | None, command: str) -> "Folder":
        """`out`, if a run would replace nothing of the user's there, or else a temporary one."""
        if out is None:
            out = Path(tempfile.mkdtemp(prefix="transferbounds-"))
            atexit.register(shutil.rmtree, out, ignore_errors=True)
        folder = cls(out.expanduser(), command)
        folder.check_free()
        return folder

    def _written(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.path / LEDGER).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _remember(self, content: str) -> None:
        known = self._written() | {content: self.command}
        with replacing(self.path / LEDGER) as temporary:
            temporary.write_text(json.dumps(known))

    def check(self, path: Path) -> None:
        if os.path.lexists(path) and not (
            path.is_file() and self._written().get(digest(path)) == self.command
        ):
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

    def check_free(self) -> None:
        """Refuse a folder in which a run would replace anything of the user's."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder to write to.")
        files = (*FILES, study := study_file(self.command))
        ours = (self.path / study).is_file() or (self.path / TABLE).is_file()
        for name in files if ours else (*files, "config", "results", CROSS_VALIDATION):
            self.check(self.path / name)
