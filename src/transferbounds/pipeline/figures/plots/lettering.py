"""Makes a figure's words fit their room, and finds those that still collide or are cut off."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise

from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, NullFormatter
from matplotlib.transforms import Bbox

from transferbounds.pipeline.figures.plots.style import DPI

# The least gap between neighbouring tick labels, in inches.
_TICK_GAP = 0.05
# In pixels, across and up. Words need a space between them, and a line's box exceeds its ink.
_TEXT_MARGINS = (3, -1)
_MOST_FAULTS = 3
# No line breaks within "Theorem 11" or "k = 64".
_WORD = re.compile(r"(?:[A-Z]\w+ (?=\d))?\S+(?: = \S+)?")


@cache
def _renderer() -> RendererAgg:
    return RendererAgg(1, 1, DPI)


def text_width(words: str, font: FontProperties) -> float:
    """The width of these words in this font, in inches."""
    measure = _renderer().get_text_width_height_descent
    return max(measure(line, font, False)[0] for line in words.split("\n")) / DPI


def _pieces(words: str, font: FontProperties, room: float) -> Iterator[str]:
    """The single words. One that is wider than a line is cut."""
    for word in _WORD.findall(words):
        width = text_width(word, font)
        letters = len(word) if width <= room else max(1, int(0.9 * len(word) * room / width))
        yield from (word[start : start + letters] for start in range(0, len(word), letters))


def _lines(pieces: list[str], font: FontProperties, room: float) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if lines and text_width(f"{lines[-1]} {piece}", font) <= room:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return lines


def wrapped(words: str, font: FontProperties, room: float) -> str:
    """These words, broken into lines that take at most `room` inches in this font."""
    if text_width(words, font) <= room:
        return words
    pieces = list(_pieces(words, font, room))
    # The narrowest of the shortest ways, so that no word is left alone on the last line.
    ways = [_lines(pieces, font, share * room) for share in (0.6, 0.8, 1)]
    shortest = min(ways, key=len)
    return "\n".join(shortest)


def wrap(text: Text, room: float) -> None:
    """Breaks a label into lines of at most `room` inches."""
    text.set_text(wrapped(text.get_text(), text.get_fontproperties(), room))


def _tick_labels(axis: Axis) -> dict[float, Text]:
    """The tick labels that are drawn, by their places."""
    if not (axis.get_visible() and axis.axes.axison):
        return {}
    low, high = sorted(axis.get_view_interval())
    # A tick at the very end of the axis is drawn despite rounding.
    low -= 1e-10 * min(high - low, abs(low) or high - low)
    high += 1e-10 * abs(high)
    ticks = {
        **dict(zip(axis.get_minorticklocs(), axis.get_minorticklabels(), strict=False)),
        **dict(zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)),
    }
    return {at: ticks[at] for at in sorted(ticks) if low <= at <= high and ticks[at].get_text()}


def fit_row_names(axes: Axes, room: float) -> float:
    """Wraps the names of a panel's rows to `room` inches, and returns the height that they need."""
    if not isinstance(axes.yaxis.get_major_locator(), FixedLocator):
        return 0
    if not (labels := _tick_labels(axes.yaxis)):
        return 0
    names = [wrapped(each.get_text(), each.get_fontproperties(), room) for each in labels.values()]
    axes.set_yticks([*labels], names)
    return len(names) * (0.17 + 0.115 * max(name.count("\n") for name in names))


def fit_ticks(axis: Axis) -> None:
    """Where the labels of this axis would touch, thins out numbers or turns names upright."""
    labels, is_across = _tick_labels(axis), isinstance(axis, XAxis)
    boxes = {at: label.get_window_extent() for at, label in labels.items()}
    spans = {at: box.intervalx if is_across else box.intervaly for at, box in boxes.items()}
    order = sorted(spans, key=lambda at: spans[at][0])
    gap = _TICK_GAP * DPI if is_across else 0

    def are_apart(places: list[float]) -> bool:
        return all(spans[b][0] - spans[a][1] >= gap for a, b in pairwise(places))

    if are_apart(order):
        return
    letters = "".join(label.get_text() for label in labels.values())
    # The "e" of 1e-9 does not make it a name.
    if any(letter.isalpha() and letter != "e" for letter in letters):
        if is_across:
            axis.set_tick_params(labelrotation=90)
        return
    step = next(step for step in range(2, len(order) + 1) if are_apart(order[::step]))
    kept = {at: labels[at].get_text() for at in order[::step]}
    axis.set_ticks([*labels], [kept.get(at, "") for at in labels])
    axis.set_minor_formatter(NullFormatter())


def _texts(figure: Figure) -> Iterator[Text]:
    yield from figure.texts
    for axes in figure.axes:
        yield from (axes.title, *axes.texts)
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                yield from (axis.label, axis.get_offset_text(), *_tick_labels(axis).values())


def _box(text: Text) -> Bbox:
    """Where a text lies, with its frame and without an annotation's arrow."""
    frame = text.get_bbox_patch()
    return frame.get_window_extent() if frame else Text.get_window_extent(text)


def _faults(figure: Figure) -> Iterator[str]:
    boxes = [
        (repr(" ".join(text.get_text().split())), _box(text))
        for text in _texts(figure)
        if text.get_visible() and text.get_text().strip()
    ]
    boxes += [("A legend", legend.get_window_extent()) for legend in figure.legends]
    padded = [box.padded(*_TEXT_MARGINS) for _, box in boxes]
    page = figure.bbox.padded(1)
    for index, (name, box) in enumerate(boxes):
        if page.count_contains(box.corners()) < 4:
            yield f"{name} is cut off."
        for (other, _), other_box in zip(boxes[:index], padded, strict=False):
            if other_box.overlaps(padded[index]):
                yield f"{other} touches {name}."


def faults(figure: Figure) -> list[str]:
    """A sentence for each of the first few labels of a drawn figure that collide or are cut off."""
    return list(islice(_faults(figure), _MOST_FAULTS))
