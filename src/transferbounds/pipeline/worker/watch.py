"""Keeps a job true to its key: the data and the code that it uses are those that were planned."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.util import cache_from_source
from pathlib import Path

from transferbounds.core.contents import content_digest, files_in
from transferbounds.core.errors import InputError
from transferbounds.pipeline.planner.modules import is_ours, user_module_paths
from transferbounds.pipeline.planner.syntax import PACKAGE, sha, summarise
from transferbounds.pipeline.worker.description import JobDescription

UNKEYED = "Edits will rerun nothing in "


class EditedDuringRun(InputError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} changed while the run was under way, so this job stored nothing. Run again, "
            "and leave the file alone meanwhile. If the job writes there, make the setting a `str`."
        )


def users_code(description: JobDescription) -> set[str]:
    """The job's Python files that lie outside this package."""
    return {path for path, *_ in description["code_files"] if not is_ours(Path(path))}


@contextmanager
def refusing_edits(description: JobDescription) -> Iterator[None]:
    """Raises `EditedDuringRun` if a file is not as it was planned, before the block or after it.

    That error takes the place of any that the block raised, since the edit may have caused it.
    """
    # Times show an edit that was undone before the job ended.
    times_before = {path: _modification_times(path) for path in description["data"]}
    _compare_with_plan(description)
    for path in users_code(description):
        # Python's bytecode cache misses an edit that keeps the file's size and second.
        with suppress(OSError):
            Path(cache_from_source(path)).unlink()
    try:
        yield
    finally:
        _compare_with_plan(description)
        for path, times in times_before.items():
            if _modification_times(path) != times:
                raise EditedDuringRun(path)


def _modification_times(path: str) -> list[int]:
    return [file.stat().st_mtime_ns for file in files_in(Path(path))]


def _compare_with_plan(description: JobDescription) -> None:
    for path, digest in description["data"].items():
        if content_digest(Path(path)) != digest:
            raise EditedDuringRun(path)
    for path, kind, bytes_digest, syntax_digest in description["code_files"]:
        if not _is_same_code(Path(path), kind, bytes_digest, syntax_digest):
            raise EditedDuringRun(path)


def _is_same_code(path: Path, kind: str, bytes_digest: str, syntax_digest: str) -> bool:
    """Whether the file is unchanged, but perhaps for comments and docstrings."""
    try:
        source = path.read_bytes()
        return sha(source) == bytes_digest or summarise(path, source, "", kind)[0] == syntax_digest
    except (OSError, InputError):
        return False


def unkeyed_imports_warning(description: JobDescription, modules_before: Collection[str]) -> str:
    """Names the modules that the job imported in a way that the planner cannot follow, if any."""
    keyed_files = {Path(path).resolve() for path, *_ in description["code_files"]}
    plugin_folders = [
        Path(file).parent
        for entry in description["specs"]
        for file in (entry["plugin"], *entry["users_files"])
        if file
    ]
    new_modules = sys.modules.keys() - modules_before
    packages_to_key = {PACKAGE}
    for package in {name.partition(".")[0] for name in new_modules}:
        if any(user_module_paths(package, folder) for folder in plugin_folders):
            packages_to_key.add(package)
    missed = set()
    for name in new_modules:
        if name.partition(".")[0] in packages_to_key:
            file = getattr(sys.modules.get(name), "__file__", None)
            if file and Path(file).resolve() not in keyed_files:
                missed.add(file)
    if not missed:
        return ""
    return f"{UNKEYED}{', '.join(sorted(missed))}. Import it with an `import` statement."
