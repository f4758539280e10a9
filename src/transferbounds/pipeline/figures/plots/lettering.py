"""Makes words fit their room, by the width that they will have in print."""

from collections.abc import Iterator
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, NullFormatter

from transferbounds.pipeline.figures.plots.style import DPI

# Between neighbouring labels, in inches.
_GAP = 0.05


def inches(words: str, font: FontProperties) -> float:
    ruler = RendererAgg(1, 1, DPI)
    lines = words.split("\n")
    return max(ruler.get_text_width_height_descent(line, font, False)[0] for line in lines) / DPI


def _pieces(word: str, font: FontProperties, room: float) -> Iterator[str]:
    """A word that is wider than a line is cut."""
    width = inches(word, font)
    letters = len(word) if width <= room else max(1, int(0.9 * len(word) * room / width))
    return (word[start : start + letters] for start in range(0, len(word), letters))


def filled(words: str, font: FontProperties, room: float) -> str:
    if inches(words, font) <= room:
        return words
    lines: list[str] = []
    for piece in (piece for word in words.split() for piece in _pieces(word, font, room)):
        if lines and inches(f"{lines[-1]} {piece}", font) <= room:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return "\n".join(lines)


def wrap(text: Text, room: float) -> None:
    text.set_text(filled(text.get_text(), text.get_fontproperties(), room))


def tick_labels(axis: Axis) -> dict[float, Text]:
    """Those that are drawn, by their places."""
    if not (axis.get_visible() and axis.axes.axison):
        return {}
    low, high = sorted(axis.get_view_interval())
    slack = 1e-10 * min(high - low, abs(low) or high - low)
    ticks = {
        **dict(zip(axis.get_minorticklocs(), axis.get_minorticklabels(), strict=False)),
        **dict(zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)),
    }
    return {
        at: label
        for at, label in sorted(ticks.items())
        if low - slack <= at <= high + abs(high) * 1e-10 and label.get_text()
    }


def fit_rows(axes: Axes, room: float) -> float:
    """Wraps the names of a panel's rows, if it has such. Returns the height that they need."""
    if not isinstance(axes.yaxis.get_major_locator(), FixedLocator):
        return 0
    if not (labels := tick_labels(axes.yaxis)):
        return 0
    names = [filled(each.get_text(), each.get_fontproperties(), room) for each in labels.values()]
    axes.set_yticks([*labels], names)
    return len(names) * (0.16 + 0.115 * max(name.count("\n") for name in names))


def fit_ticks(axis: Axis) -> None:
    """Where labels would touch, numbers are thinned out and names are turned upright."""
    labels, along = tick_labels(axis), "xy".index(axis.axis_name)  # type: ignore[attr-defined]
    spans = {at: label.get_window_extent().get_points()[:, along] for at, label in labels.items()}
    order = sorted(spans, key=lambda at: spans[at][0])
    gap = _GAP * DPI if along == 0 else 0

    def apart(places: list[float]) -> bool:
        return all(spans[b][0] - spans[a][1] >= gap for a, b in pairwise(places))

    if apart(order):
        return
    if any(
        letter.isalpha() for each in labels.values() for letter in each.get_text().replace("e", "")
    ):
        if along == 0:
            axis.set_tick_params(labelrotation=90)
        return
    step = next(step for step in range(2, len(order) + 1) if apart(order[::step]))
    kept = {at: labels[at].get_text() for at in order[::step]}
    axis.set_ticks([*labels], [kept.get(at, "") for at in labels])
    axis.set_minor_formatter(NullFormatter())
