"""Two checksums in a parquet file's own footer, which between them cover every byte of it.

One is of the rows and one of the footer, so metadata can be trusted without reading the rows.
Parquet's own checksums leave out the footer and the page headers. Any reader can open such a file.
"""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

_OPENING = b"transferbounds-crc32:"
_DIGITS = 8
# What a writer puts in the footer's key-value metadata, for `write_checksums` to fill in.
BLANK = {"checksums": (_OPENING + b"0" * 2 * _DIGITS).decode()}


def _crc(file: BinaryIO, length: int) -> bytes:
    file.seek(0)
    value = 0
    while length and (block := file.read(min(length, 1 << 20))):
        value, length = zlib.crc32(block, value), length - len(block)
    return b"%08x" % value


def checksum(path: Path) -> str:
    """The checksum of a whole file of any type."""
    with path.open("rb") as file:
        return _crc(file, file.seek(0, os.SEEK_END)).decode()


def _footer(file: BinaryIO) -> tuple[int, bytes]:
    """Where the footer starts, and its bytes. A parquet file ends with their count and PAR1."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 8, 0))
    ending = file.read()
    start = size - 8 - int.from_bytes(ending[:4], "little")
    if start < 0 or ending[4:] != b"PAR1":
        return 0, b""
    file.seek(start)
    return start, file.read()


def _footer_crc(footer: bytes, place: int) -> bytes:
    return b"%08x" % zlib.crc32(footer[:place] + footer[place + _DIGITS :])


def write_checksums(path: Path) -> None:
    """Fills in the `BLANK` of a file that has just been written."""
    with path.open("r+b") as file:
        start, footer = _footer(file)
        # The last, since a user's text may stand earlier in the footer.
        place = footer.rindex(_OPENING) + len(_OPENING)
        rows = _crc(file, start)
        footer = footer[:place] + rows + footer[place + _DIGITS :]
        file.seek(start + place)
        file.write(rows + _footer_crc(footer, place + _DIGITS))


def matches(path: Path, *, rows: bool) -> bool | None:
    """Whether the footer, and with `rows` the rest too, is as written; None if there is no sum."""
    with path.open("rb") as file:
        start, footer = _footer(file)
        if _OPENING not in footer:
            return None
        place = footer.rindex(_OPENING) + len(_OPENING)
        of_rows, of_footer = (footer[at : at + _DIGITS] for at in (place, place + _DIGITS))
        return of_footer == _footer_crc(footer, place + _DIGITS) and (
            not rows or of_rows == _crc(file, start)
        )
