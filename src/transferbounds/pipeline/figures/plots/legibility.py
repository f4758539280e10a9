"""Finds the labels of a drawn figure that collide, or that its edge cuts off."""

from collections.abc import Iterator
from itertools import islice

from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from transferbounds.pipeline.figures.plots.lettering import tick_labels

# In pixels, across and up. Words need a space between them, and a line's box exceeds its ink.
_MARGINS = (3, -1)
_MOST = 3


def _texts(figure: Figure) -> Iterator[Text]:
    yield from figure.texts
    for axes in figure.axes:
        yield from (axes.title, *axes.texts)
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                yield from (axis.label, axis.get_offset_text(), *tick_labels(axis).values())


def _box(text: Text) -> Bbox:
    """With its frame, and without an annotation's arrow."""
    frame = text.get_bbox_patch()
    return frame.get_window_extent() if frame else Text.get_window_extent(text)


def _faults(figure: Figure) -> Iterator[str]:
    boxes = [
        (repr(" ".join(text.get_text().split())), _box(text))
        for text in _texts(figure)
        if text.get_visible() and text.get_text().strip()
    ]
    boxes += [("A legend", legend.get_window_extent()) for legend in figure.legends]
    padded = [box.padded(*_MARGINS) for _, box in boxes]
    page = figure.bbox.padded(1)
    for index, (name, box) in enumerate(boxes):
        if page.count_contains(box.corners()) < 4:
            yield f"{name} is cut off."
        for (other, _), there in zip(boxes[:index], padded, strict=False):
            if there.overlaps(padded[index]):
                yield f"{other} touches {name}."


def faults(figure: Figure) -> list[str]:
    """A sentence for each of the first few. Labels have their places once a figure is drawn."""
    return list(islice(_faults(figure), _MOST))
