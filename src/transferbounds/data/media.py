"""Texts and images, checked against the limits. An image is opened only when it is asked for."""

import os
import struct
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype
from PIL import ExifTags, Image

from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.cells import as_text

SHORTER_SIDE = 1024
"""Larger images are shrunk to this as they are opened. Encoders read far fewer pixels."""

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What sets an image upright, by the value of its EXIF orientation."""


@cache
def image_formats() -> dict[str, str]:
    """Pillow's name of the format for each file ending that it reads as an image.

    That leaves out the films, documents and PostScript programs that Pillow also knows.
    """
    return {
        ending: name
        for ending, name in Image.registered_extensions().items()
        if name in Image.OPEN and Image.MIME.get(name, "").startswith("image/")
    }


def image_endings() -> tuple[str, ...]:
    """The endings of image files, such as `.png`, in lower case."""
    return tuple(image_formats())


class StoredFile(NamedTuple):
    """A file on disk or in an archive."""

    name: str
    size: int
    read: Callable[[], bytes]

    @classmethod
    def at(cls, path: Path) -> "StoredFile":
        return cls(str(path), path.stat().st_size, path.read_bytes)

    def content(self) -> bytes:
        if self.size > limits.FILE_BYTES:
            raise InputError(
                f"{self.name} has more than {limits.FILE_BYTES:,} bytes, the limit. "
                "Shrink or remove it."
            )
        return self.read()


class Lazy(Sequence[Any]):
    """Items that are made when they are asked for, and not kept."""

    def __init__(self, sources: Sequence[Any] | np.ndarray, make: Callable[[Any], Any]) -> None:
        self._sources, self._make = sources, make

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, index: Any) -> Any:
        found = self._sources[index]
        return [*map(self._make, found)] if isinstance(index, slice) else self._make(found)


def checked_text(text: str, place: str) -> str:
    """The trimmed `text`. An empty or overlong one is refused, by its `place` in the data."""
    if not text.strip():
        raise InputError(f"{place} is empty. Fill in its text, or remove it.")
    if len(text) > limits.TEXT_CHARACTERS:
        raise InputError(
            f"{place} has more than {limits.TEXT_CHARACTERS:,} characters, the limit. Shorten it."
        )
    return text.strip()


def _places(column: pd.Series) -> Iterator[str]:
    word = str(column.index.name or "row").capitalize()
    return (f"{word} {line}, column {column.name!r}," for line in column.index)


def strings(column: pd.Series) -> pd.Series:
    """As `as_text`, but it refuses what would be read as its description, such as `b'...'`."""
    kinds = {type(cell) for cell in column} if is_string_dtype(column.dtype) else set()
    if any(issubclass(kind, bytes | dict | np.ndarray | Image.Image) for kind in kinds):
        raise InputError(
            f"Column {column.name!r} holds bytes, arrays or objects. Give texts as strings, and "
            "save images to files and give their paths."
        )
    return as_text(column)


def texts_in(column: pd.Series) -> list[str]:
    """Each cell of a column of texts, trimmed and checked."""
    return [*map(checked_text, strings(column), _places(column))]


def image_paths(column: pd.Series, folder: Path) -> list[Path]:
    """The files that a column names. Its paths start at `folder`."""
    paths = []
    for cell, place in zip(strings(column), _places(column), strict=True):
        if not cell:
            raise InputError(f"{place} is empty. Name an image file, or remove the row.")
        paths.append(folder / cell.replace("\\", "/"))
        if not os.path.isfile(paths[-1]):  # noqa: PTH113 (never raises)
            raise InputError(
                f"{place} names {cell[:200]!r}, but there is no such file. "
                f"Paths start at {folder.absolute()}."
            )
    return paths


@contextmanager
def _opened(file: StoredFile) -> Iterator[Image.Image]:
    large = f"{file.name} has more than {limits.IMAGE_PIXELS:,} pixels, the limit. Shrink it."
    content, formats = BytesIO(file.content()), sorted(set(image_formats().values()))
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(content, "r", formats) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise Image.DecompressionBombError
            if image.mode == "F" or (image.mode == "I" and image.format != "PPM"):
                raise InputError(
                    f"{file.name} has 32-bit pixels of no fixed range. Save it as PNG."
                )
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(large) from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{file.name} is damaged, or is no image. Replace or remove it.") from None


def check_image(file: StoredFile) -> None:
    """Finds damage before a long job does. A JPEG is decoded at an eighth of its size."""
    with _opened(file) as image:
        image.draft(None, (1, 1))
        image.load()


def open_image(file: StoredFile) -> Image.Image:
    """The image upright and in RGB, on white where it is transparent, and shrunk if it is large."""
    with _opened(file) as stored:
        shrink = min(1, SHORTER_SIDE / min(stored.size))
        size = round(stored.width * shrink), round(stored.height * shrink)
        # A large JPEG is decoded at a fraction of its size.
        stored.draft(None, size)
        stored.load()
        turn = _turn_to_upright(stored)
        image = _with_8_bits(stored) if stored.mode.startswith("I") else stored
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        if image.mode != "RGB":
            image = image.convert("RGB")
        if shrink < 1:
            image = image.resize(size, Image.Resampling.LANCZOS)
        return image.copy() if turn is None else image.transpose(turn)


def _turn_to_upright(image: Image.Image) -> Image.Transpose | None:
    """From the camera's tag alone: `ImageOps.exif_transpose` fails if any other tag is mistyped."""
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (OSError, SyntaxError, ValueError, TypeError, struct.error):
        return None


def _with_8_bits(image: Image.Image) -> Image.Image:
    """Cameras store 8 to 16 bits in a 16-bit file. This takes the fewest that hold its pixels."""
    pixels = np.asarray(image)
    bits = next(bits for bits in (8, 10, 12, 14, 16) if pixels.max() < 2**bits)
    return Image.fromarray((pixels >> (bits - 8)).astype(np.uint8))
