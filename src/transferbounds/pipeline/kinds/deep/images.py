"""Reads the data sets of handwritten characters, as 8-bit pixels."""

import gzip
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from PIL import Image

from transferbounds.core.errors import InputError
from transferbounds.data.example_arrays import shipped_images

BRIGHTEST = 255
_SIDE = 28
_IDX_TYPES = {0x08: "u1", 0x0C: ">i4"}
# The columns of QMNIST's labels that hold the digit and the writer.
_DIGIT, _WRITER = 0, 2


class Images(NamedTuple):
    x: np.ndarray
    """(rows, height, width)"""
    y: np.ndarray
    writer: np.ndarray | None = None

    def subset(self, rows: np.ndarray) -> "Images":
        return Images(self.x[rows], self.y[rows])


def shipped(name: str) -> Images:
    pixels, classes = shipped_images(name)
    return Images(np.round(BRIGHTEST * pixels).astype(np.uint8), classes)


def _packed(path: Path, names: Sequence[str]) -> list[np.ndarray]:
    try:
        with np.load(path) as arrays:
            return [arrays[name] for name in names]
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Cannot read the arrays {', '.join(names)} from {path} ({error}). Move the file out "
            "of the folder `data`, so that the data set is downloaded."
        ) from None


def _idx(path: Path) -> np.ndarray:
    """A gzipped IDX file: two zero bytes, a type, a number of axes, their sizes, and the values."""
    content = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
    return np.frombuffer(content, _IDX_TYPES[content[2]], offset=4 + 4 * len(shape)).reshape(shape)


def mnist(files: Sequence[Path], test: bool) -> Images:
    """MNIST's training or test images, from one packed file or from the published ones."""
    if len(files) == 1:
        suffix = "_test" if test else ""
        x, y, writer = _packed(files[0], [name + suffix for name in ("x", "y", "writer")])
        return Images(x, y.astype(np.int64), writer.astype(np.int64))
    x, labels = map(_idx, files[2:] if test else files[:2])
    # QMNIST lists MNIST's images first and in MNIST's order, and then further test images.
    labels = labels[: len(x)].astype(np.int64)
    return Images(x, labels[:, _DIGIT], labels[:, _WRITER])


def omniglot(files: Sequence[Path]) -> Images:
    """All characters, light on dark at 28 by 28, from one packed file or the published two."""
    if len(files) == 1:
        x, y = _packed(files[0], ["x", "y"])
        return Images(x, y.astype(np.int64))
    drawings, characters = [], []
    for file in files:
        with zipfile.ZipFile(file) as archive:
            for name in sorted(name for name in archive.namelist() if name.endswith(".png")):
                with archive.open(name) as content, Image.open(content) as image:
                    small = image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)
                drawings.append(BRIGHTEST - np.asarray(small))
                characters.append(str(PurePosixPath(name).parent))
    return Images(np.stack(drawings), np.unique(characters, return_inverse=True)[1])
