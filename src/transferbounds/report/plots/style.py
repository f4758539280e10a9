"""The look that all figures share. A word keeps its colour in every figure."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

RC: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#ececec",
    "axes.axisbelow": True,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    # Users' words are drawn as typed, dollar signs included.
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
}
GUESS = "#8c8c8c"
MARKERS = "so^DvPX<>*"
# Okabe and Ito's colours, and then Paul Tol's muted ones: both sets are colour-blind safe.
MEANINGS = {
    "truth": "#000000",
    "guess": GUESS,
    "sound": "#0072B2",
    "printed": "#D55E00",
    "invalid": "#CC79A7",
    "frozen": "#009E73",
    "partial": "#56B4E9",
    "full": "#332288",
    "scratch": "#E69F00",
    "pooled": "#882255",
    "random_features": "#999933",
    "teacher_features": "#555555",
}
# For groups that have no fixed meaning; the legend names them.
_SPARE = ("#44AA99", "#AA4499", "#117733", "#CC6677", "#6699CC", "#997700", "#661100", "#BBBB44")

AXIS_WORDS = {
    "labels": "labels of the new task, n",
    "tasks": "source tasks, k",
    "factory.tasks": "source tasks, k",
    "samples": "samples of each source task, m",
    "factory.samples": "samples of each source task, m",
    "risk": "error on a new task",
}


def colours(keys: Iterable[Mapping[str, Any]]) -> list[str]:
    """A colour for each key: of a word in it that has one, along a ramp for numbers, or spare."""
    keys = list(keys)
    found = [next((MEANINGS[v] for v in key.values() if v in MEANINGS), None) for key in keys]
    leading = [next(iter(key.values()), "") for key in keys]
    open_values = list(dict.fromkeys(v for v, c in zip(leading, found, strict=True) if c is None))
    numbers = sorted(value for value in open_values if isinstance(value, Real) and value == value)
    ramp = colormaps["viridis"](np.linspace(0.05, 0.85, len(numbers)))
    given: dict[Any, str] = {
        value: to_hex(colour) for value, colour in zip(numbers, ramp, strict=True)
    }
    words = [str(value) for value in open_values if value not in given]
    return [
        colour or given.get(value) or _SPARE[words.index(str(value)) % len(_SPARE)]
        for colour, value in zip(found, leading, strict=True)
    ]
