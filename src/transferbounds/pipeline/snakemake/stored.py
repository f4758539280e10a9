"""Which jobs a folder of results still lacks. A damaged file counts as none."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from transferbounds.core.artifacts import checksums
from transferbounds.core.atomic import PARTIAL, replacing
from transferbounds.core.errors import InputError
from transferbounds.core.paths import FIGURE_FILES, STAGES, artifact_path
from transferbounds.pipeline.planner.jobs import PlannedJob, ancestry


def remove_partial_files(root: Path) -> None:
    """Removes what a killed run was writing. The caller holds the folder's lock."""
    stages = (folder / stage for folder in (root, root / "logs") for stage in STAGES)
    for folder in (root, root / "figures", root / "tables", *stages):
        for path in folder.glob(f".*{PARTIAL}"):
            path.unlink(missing_ok=True)


class Stored:
    """Verifies the stored results of jobs.

    Reading every byte would make an idle run slow, so a file that passed is remembered. It is read
    again once its size or times change, and whenever a job is about to use it.
    """

    def __init__(self, root: Path) -> None:
        self._root, self._memory = root, root / ".verified.json"
        self._before: dict[str, object] = {}
        with suppress(OSError, ValueError, TypeError):
            self._before = dict(json.loads(self._memory.read_bytes()))
        self._passed = dict(self._before)

    def files(self, job: PlannedJob) -> list[Path]:
        table = artifact_path(job.stage, job.key, self._root)
        return [*map(table.with_suffix, FIGURE_FILES)] if job.stage == "figure" else [table]

    def _state(self, job: PlannedJob) -> list[int]:
        """The sizes and times of the job's files."""
        stats = (path.stat() for path in self.files(job))
        return [n for stat in stats for n in (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)]

    def _pictures_match(self, table: Path) -> bool:
        from transferbounds.core.artifacts.files import read_record

        pictures = read_record(table)["pictures"].items()
        return all(
            checksums.checksum(table.with_suffix(end)) == written for end, written in pictures
        )

    def is_whole(self, job: PlannedJob, will_be_read: bool = True) -> bool:
        tables = [path for path in self.files(job) if path.suffix == ".parquet"]
        try:
            state = self._state(job)
            passed_before = self._passed.get(job.key) == state
            must_verify = will_be_read or not passed_before
            if must_verify and not all(checksums.matches(table, rows=True) for table in tables):
                return False
            if job.stage == "figure" and not passed_before and not self._pictures_match(tables[0]):
                return False
        except FileNotFoundError:
            return False
        except OSError as error:
            raise InputError(
                f"Cannot read the result {error.filename}: {error.strerror}. Move away what "
                "stands in that path, or mend its permissions."
            ) from None
        self._passed[job.key] = state
        return True

    def lacking(self, wanted: Sequence[PlannedJob]) -> list[PlannedJob]:
        """Of these jobs and all that they are made from, those to run, each after its inputs."""
        will_be_read, found = set(wanted), []
        for job in reversed(ancestry(wanted)):
            if not self.is_whole(job, job in will_be_read):
                found.append(job)
                will_be_read.update(job.inputs.values())
        return found[::-1]

    def remember(self, made: Iterable[PlannedJob] = ()) -> None:
        """Saves what has passed, with the jobs that this run has just made."""
        for job in made:
            with suppress(OSError):
                self._passed[job.key] = self._state(job)
        if self._passed != self._before:
            with suppress(OSError), replacing(self._memory) as temporary:
                temporary.write_text(json.dumps(self._passed))
