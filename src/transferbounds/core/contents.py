"""Digests of data files, so that a key covers their content and not their path."""

import hashlib
import os
from pathlib import Path

from transferbounds.core.errors import InputError


def files_in(path: Path) -> list[Path]:
    """The file itself, all the files below a folder, or none if the path does not exist."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    walked = os.walk(path, followlinks=True)
    below = (Path(folder, name) for folder, _, names in walked for name in names)
    return sorted(file for file in below if file.is_file())


def content_digest(path: Path) -> str:
    """A digest of a file's bytes, or of the names and bytes in a folder."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()[:32]}"
        if not path.is_dir():
            return "absent"
        listing = [(str(file.relative_to(path)), content_digest(file)) for file in files_in(path)]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return f"sha256:{hashlib.sha256(ascii(listing).encode()).hexdigest()[:32]}"
