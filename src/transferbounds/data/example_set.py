"""Examples with their classes, whatever they were read from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from PIL import Image

from transferbounds.data.cells import as_labels
from transferbounds.data.media import Lazy, StoredFile, check_image, open_image
from transferbounds.data.names import fold

Shape = tuple[int, int, int]
ExampleMedium = Literal["text", "image", "numbers"]


@dataclass(frozen=True)
class ExampleSet:
    """Texts, images or rows of features, each with a class or with none."""

    medium: ExampleMedium
    stored: np.ndarray
    """Texts, image files, bytes (rows, height, width, channels), or features (rows, inputs)."""
    classes: np.ndarray
    """Places in `names`; -1 for an example with no class."""
    names: list[str]
    columns: tuple[str, ...] = ()
    """If they came from a table, its column of classes and then those of the examples."""
    origins: pd.Index | None = None
    """Each example's line in its table or path in its folder, for messages."""
    skipped: tuple[str, ...] = ()
    """The paths of the files in its folder that are no examples."""

    @classmethod
    def of(
        cls,
        medium: ExampleMedium,
        stored: np.ndarray | Sequence[str | StoredFile],
        labels: pd.Series | np.ndarray | Sequence[object],
        columns: Sequence[str] = (),
    ) -> "ExampleSet":
        """From each example's label, which is empty where it has none. See the fields."""
        cells = as_labels(pd.Series(labels, name=columns[0] if columns else "the classes"))
        classes, names = pd.factorize(cells.mask(cells == ""), sort=True)
        if not isinstance(stored, np.ndarray):
            stored = np.fromiter(stored, object, len(stored))
        origins = cells.index if cells.index.name else None
        return cls(medium, stored, classes, list(names), tuple(columns), origins)

    @property
    def row_index(self) -> pd.Index:
        """Where each example came from, or else its number from 1."""
        if self.origins is None or len(self.origins) != len(self.classes):
            return pd.RangeIndex(1, len(self.classes) + 1, name="example")
        return self.origins

    @property
    def from_folders(self) -> bool:
        return bool(self.row_index.name == "file")

    def place(self, row: int) -> str:
        """Where the example in this `row` came from, as in `line 7`."""
        return f"{self.row_index.name} {self.row_index[row]}"

    @property
    def in_files(self) -> bool:
        """Whether the examples are image files, and not arrays of pixels."""
        return self.medium == "image" and self.stored.dtype == object

    @property
    def sizes(self) -> np.ndarray:
        """How many examples each class has."""
        return np.bincount(self.classes[self.classes >= 0], minlength=len(self.names))

    @property
    def brightest(self) -> int | None:
        """The greatest pixel, if the images came as arrays, whose scale no file states."""
        return int(self.stored.max()) if self.medium == "image" and not self.in_files else None

    def first(self, count: int | None) -> "ExampleSet":
        """At most `count` examples of each class."""
        if count is None:
            return self
        kept = pd.Series(self.classes).groupby(self.classes).cumcount().to_numpy() < count
        origins = self.row_index[kept]
        return replace(self, stored=self.stored[kept], classes=self.classes[kept], origins=origins)

    def items(self, rows: Sequence[int] | np.ndarray | None = None) -> Sequence[Any]:
        """These `rows`, by default all, as strings or as RGB images that open when asked for."""
        stored = self.stored if rows is None else self.stored[np.asarray(rows, int)]
        if self.medium == "text":
            return list(stored)
        return Lazy(stored, open_image if self.in_files else _picture)

    def check_images(self) -> None:
        """Refuses a damaged or oversized image file, before any long work begins."""
        if self.in_files:
            for file in self.stored:
                check_image(file)

    def shape(self, side: int) -> Shape | None:
        """Channels, height and width of the pixels: arrays as they are, and files at `side`."""
        if self.medium != "image":
            return None
        height, width, channels = (side, side, 3) if self.in_files else self.stored.shape[1:]
        return channels, height, width

    def numbers(self, rows: np.ndarray, shape: Shape | None) -> np.ndarray:
        """Features (rows, inputs) without an encoder. Pixels lie in [0, 1], channel by channel."""
        if shape is None:
            return self.stored[rows].astype(np.float32)
        mode, size = "L" if shape[0] == 1 else "RGB", (shape[2], shape[1])
        pixels = np.stack(
            [np.atleast_3d(each.convert(mode).resize(size)) for each in self.items(rows)]
        )
        return pixels.transpose(0, 3, 1, 2).reshape(len(rows), -1).astype(np.float32) / 255

    def fingerprints(self, rows: np.ndarray) -> np.ndarray:
        """A number for each of these rows. Equal examples share one, whatever a text's capitals."""
        marks = np.array([_fingerprint(self.stored[row]) for row in rows], object)
        return np.asarray(pd.factorize(marks)[0])


def _picture(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).convert("RGB")


def _fingerprint(stored: str | StoredFile | np.ndarray) -> str:
    if isinstance(stored, str):
        return " ".join(fold(stored).split())
    content = stored.content() if isinstance(stored, StoredFile) else stored.tobytes()
    return hashlib.sha256(content).hexdigest()
