"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which takes the name `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Unique, since the jobs of a killed run may outlive it and meet those of the next.
    temporary = path.with_name(f".{os.urandom(6).hex()}{PARTIAL}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
