"""Drawings of a neuron, a network and a factory, from the settings that experiments run on."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.layout import Layout, layout_of
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.plots.style import GUESS, MEANINGS
from transferbounds.pipeline.figures.specs.figures import Schematic

Point = tuple[float, float]
_MOST_DRAWN = 6
_SHARED, _SPECIFIC = MEANINGS["frozen"], MEANINGS["scratch"]


def _layout(cell: Cell) -> Layout:
    network = cell.source_meta.get("network") or cell.factory.get("network")
    if network is None:
        raise InputError("This schematic needs a network. Add a source, or a `teacher` factory.")
    layout = layout_of(Network.model_validate(network), {**cell.factory, **cell.factory_meta})
    if any(layer.image for layer in layout.layers):
        raise InputError("A schematic draws dense layers only. Remove network.channels.")
    return layout


def _node(axes: Axes, at: Point, text: str, shape: str = "circle", edge: str = "black") -> None:
    box = {"boxstyle": f"{shape},pad=0.4", "facecolor": "white", "edgecolor": edge}
    axes.text(*at, text, ha="center", va="center", bbox=box, zorder=3)


def _arrow(axes: Axes, start: Point, end: Point, gaps: Point = (13, 13)) -> None:
    style = {"arrowstyle": "-|>", "color": "#444444", "shrinkA": gaps[0], "shrinkB": gaps[1]}
    axes.annotate("", end, start, arrowprops=style)


def _shown(count: int, most: int = _MOST_DRAWN) -> list[int | None]:
    """The members to draw; None stands for those left out."""
    return [*range(count)] if count <= most else [*range(most - 2), None, count - 1]


def _subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def _neuron(axes: Axes, layout: Layout) -> dict[str, int]:
    inputs = layout.layers[0].fan_in
    members = [*_shown(inputs), inputs]
    for index, y in zip(members, np.linspace(1, -1, len(members)), strict=True):
        if index is None:
            axes.text(0, y, "⋮", ha="center", va="center")
            continue
        _node(axes, (0, y), " 1 " if index == inputs else f"x{_subscript(index + 1)}")
        _arrow(axes, (0, y), (1.5, 0))
        axes.text(0.6, 0.6 * y + 0.07, f"w{_subscript(index + 1)}", ha="center")
    _node(axes, (1.5, 0), " Σ ")
    _arrow(axes, (1.5, 0), (2.3, 0), (13, 17))
    _node(axes, (2.3, 0), layout.activation, "round")
    _arrow(axes, (2.3, 0), (3, 0), (17, 2))
    axes.text(3.02, 0, f"{layout.activation}(⟨w, x⟩)", va="center")
    axes.set(xlim=(-0.3, 3.7), ylim=(-1.25, 1.25))
    return {"weights": inputs + 1}


def _network(axes: Axes, layout: Layout, sharing: bool) -> dict[str, int]:
    sizes = [layout.layers[0].fan_in, *(layer.units for layer in layout.layers)]
    columns: list[dict[int, Point]] = []
    for x, size in enumerate(sizes):
        is_output = x == len(sizes) - 1
        members = [*_shown(size), *([] if is_output else [size])]
        columns.append({})
        for place, index in enumerate(members):
            at = (float(x), (len(members) - 1) / 2 - place)
            if index is None:
                axes.text(*at, "⋮", ha="center", va="center")
                continue
            columns[-1][index] = at
            is_constant = index == size
            axes.plot(*at, "s" if is_constant else "o", color="white", mec="black", ms=16, zorder=3)
            if is_constant or is_output or x == 0:
                name = "1" if is_constant else "y" if is_output else f"x{_subscript(index + 1)}"
                axes.text(*at, name, ha="center", va="center", zorder=4)
        if is_output:
            words = "output"
        else:
            words = f"{size} {layout.activation}\nunits" if x else f"{size}\ninputs"
        axes.annotate(words, (x, 0), xycoords=("data", "axes fraction"), ha="center", va="bottom")
    for layer, (starts, ends) in zip(layout.layers, pairwise(columns), strict=True):
        for start, here in starts.items():
            for unit, there in ends.items():
                if unit < layer.units:
                    style = (
                        _edge(layer.shared[start, unit]) if sharing else {"color": GUESS, "lw": 0.8}
                    )
                    axes.plot(*zip(here, there, strict=True), **style)
    if sharing:
        axes.plot(
            [], [], **_edge(True), label=f"shared by all tasks: I = {layout.shared_weights} weights"
        )
        axes.plot(
            [], [], **_edge(False), label=f"specific to a task: J = {layout.head_weights} weights"
        )
    reach = max(abs(y) for column in columns for _, y in column.values())
    axes.set(xlim=(-0.3, len(sizes) - 0.7), ylim=(-reach - 1.3, reach + 0.8))
    if sharing and layout.whole_layers:
        parts = {"transfer": (0, layout.trunk), "specific": (layout.trunk, len(layout.layers))}
        for name, (left, right) in parts.items():
            if left < right:
                axes.text(
                    (left + right) / 2, reach + 0.55, f"{name} network", ha="center", weight="bold"
                )
    return {"shared_weights": layout.shared_weights, "head_weights": layout.head_weights}


def _edge(shared: bool) -> dict[str, Any]:
    if shared:
        return {"color": _SHARED, "lw": 1.4, "zorder": 2}
    return {"color": _SPECIFIC, "lw": 0.9, "linestyle": "dashed", "zorder": 1}


def _factory(axes: Axes, cell: Cell) -> dict[str, int]:
    if not cell.factory:
        raise InputError("This schematic needs a factory. Add that section.")
    tasks, samples = cell.factory["tasks"], cell.factory["samples"]
    members = _shown(tasks, 4)
    new = len(members) + 0.3
    top = (new / 2, 2.0)
    _node(axes, top, "factory of tasks, D", "round")
    branches = [
        (float(x), f"d{_subscript(index + 1)}", f"s{_subscript(index + 1)}")
        for x, index in enumerate(members)
        if index is not None
    ]
    for x, task, sample in [*branches, (new, "dₜ", "sₜ")]:
        _arrow(axes, (top[0] + (x - top[0]) / 6, 1.88), (x, 1.16), (2, 2))
        _node(axes, (x, 1), task)
        _arrow(axes, (x, 1), (x, 0), (14, 11))
        _node(axes, (x, 0), sample, "round")
    if None in members:
        for y in (0.0, 1.0):
            axes.text(members.index(None), y, "⋯", ha="center", va="center")
    sources = f"k = {tasks:,} source tasks,\nm = {samples:,} samples each"
    for x, words in (((len(members) - 1) / 2, sources), (new, "new task,\nn labels")):
        axes.text(x, -0.27, words, ha="center", va="top")
    for y, words in ((1.5, "draw\ntasks"), (0.5, "draw\nsamples")):
        axes.text(-1.55, y, words, va="center", style="italic")
    axes.set(xlim=(-1.6, new + 0.7), ylim=(-0.65, 2.25))
    return {"tasks": tasks, "samples": samples}


def draw(spec: Schematic, data: StudyData, axes: Axes) -> pd.DataFrame:
    """Draws what `spec` names on the `axes`, from the first cell of `data`."""
    cell = data.cells[0]
    axes.set_axis_off()
    if spec.of == "factory":
        counts = _factory(axes, cell)
    elif spec.of == "neuron":
        counts = _neuron(axes, _layout(cell))
    else:
        counts = _network(axes, _layout(cell), spec.of == "sharing")
    return pd.DataFrame({"name": list(counts), "count": list(counts.values())})
