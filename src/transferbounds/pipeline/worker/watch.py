"""Keeps a job to its key: the data and the code that it uses are those that were planned."""

import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from transferbounds.core.contents import content_digest, files_in
from transferbounds.core.errors import InputError
from transferbounds.pipeline.planner.modules import is_ours, users_stems
from transferbounds.pipeline.planner.syntax import PACKAGE, sha, summarise

UNKEYED = "Edits will rerun nothing in "


class Edited(InputError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} changed while the run was under way, so this job stored nothing. Run again, "
            "and leave the file alone meanwhile. If the job writes there, make the setting a `str`."
        )


def users_code(order: Mapping[str, Any]) -> set[str]:
    return {path for path, *_ in order["code_files"] if not is_ours(Path(path))}


def _means_the_same(path: Path, kind: str, content: str, meaning: str) -> bool:
    try:
        source = path.read_bytes()
        return sha(source) == content or summarise(path, source, "", kind)[0] == meaning
    except (OSError, InputError):
        return False


def _compare(order: Mapping[str, Any]) -> None:
    for path, digest in order["data"].items():
        if content_digest(Path(path)) != digest:
            raise Edited(path)
    for path, *planned in order["code_files"]:
        if not _means_the_same(Path(path), *planned):
            raise Edited(path)


def _times(path: str) -> list[int]:
    return [file.stat().st_mtime_ns for file in files_in(Path(path))]


@contextmanager
def as_planned(order: Mapping[str, Any]) -> Iterator[None]:
    """Raises `Edited` before the block or after it, even in place of an error that it raised."""
    # Times show an edit that was undone before the job ended.
    times = {path: _times(path) for path in order["data"]}
    _compare(order)
    for path in users_code(order):
        # Python's cache misses an edit that keeps the size and the second.
        with suppress(OSError):
            Path(cache_from_source(path)).unlink()
    try:
        yield
    finally:
        _compare(order)
        for path, before in times.items():
            if _times(path) != before:
                raise Edited(path)


def unkeyed(order: Mapping[str, Any], loaded_before: Collection[str]) -> str:
    """A warning of the modules that the job imported in a way that the planner cannot follow."""
    keyed = {Path(path).resolve() for path, *_ in order["code_files"]}
    named = (file for entry in order["specs"] for file in (entry["plugin"], *entry["users_files"]))
    folders = [Path(file).parent for file in named if file]
    new = sys.modules.keys() - loaded_before
    tops = {name.partition(".")[0] for name in new}
    own = {PACKAGE} | {top for top in tops if any(users_stems(top, each) for each in folders)}
    modules = (sys.modules.get(name) for name in new if name.partition(".")[0] in own)
    files = (getattr(module, "__file__", None) for module in modules)
    if missed := sorted({file for file in files if file and Path(file).resolve() not in keyed}):
        return f"{UNKEYED}{', '.join(missed)}. Import it with an `import` statement."
    return ""
