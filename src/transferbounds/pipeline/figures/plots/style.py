"""The style that all figures share. A series named in `LOOKS` looks the same in each of them."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

# In inches: a column of a paper, and its whole width.
WIDTHS = {"one": 3.25, "two": 6.75}
DPI = 240
RC: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 7.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.labelspacing": 0.3,
    "legend.columnspacing": 1.5,
    "legend.handlelength": 2.6,
    "legend.handletextpad": 0.5,
    "axes.labelpad": 2.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#ececec",
    "grid.linewidth": 0.5,
    "axes.axisbelow": True,
    **{f"{axis}tick.major.{key}": v for axis in "xy" for key, v in (("size", 2.5), ("pad", 2))},
    "lines.linewidth": 1.1,
    "lines.markersize": 4.3,
    "lines.markeredgewidth": 0.8,
    # TrueType, embedded. Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    # Users' words are drawn as typed, dollar signs included.
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    # Whatever a user's matplotlibrc says, a figure keeps its size.
    "savefig.bbox": "standard",
    "savefig.dpi": "figure",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


class Look(NamedTuple):
    """How a series is drawn."""

    colour: str
    # Tells series apart in greyscale print.
    marker: str


# The grey of the chance-level baseline and of unlabelled reference lines.
GUESS = "#8c8c8c"
MARKERS = "os^vPXD<>*pdh"
# Okabe and Ito's colours, and then Paul Tol's muted ones: both sets are colour-blind safe.
LOOKS = {
    "truth": Look("#000000", "o"),
    "guess": Look(GUESS, "X"),
    "sound": Look("#0072B2", "s"),
    "printed": Look("#D55E00", "^"),
    "invalid": Look("#CC79A7", "X"),
    "frozen": Look("#009E73", "D"),
    "partial": Look("#56B4E9", "<"),
    "full": Look("#332288", "P"),
    "scratch": Look("#E69F00", "v"),
    "pooled": Look("#882255", ">"),
    "random_features": Look("#999933", "p"),
    "teacher_features": Look("#555555", "*"),
    # The bounds of other authors.
    "pentina_lampert": Look("#DDAA33", "v"),
    "amit_meir": Look("#AA4499", "d"),
    "pacoh": Look("#117733", "P"),
    "guan_lu": Look("#33BBEE", "<"),
    "zakerinia": Look("#663300", ">"),
    "nested_kl": Look("#EE6677", "h"),
}
# What `certify` calls learning from scratch.
LOOKS["target_only"] = LOOKS["scratch"]
LOOKS["pac_bayes_network"] = LOOKS["sound"]
# The colours alone, by series name.
MEANINGS = {word: look.colour for word, look in LOOKS.items()}
# For words that have no fixed meaning; the legend names them. Each is far from those before it and
# from the colours above, under simulated red and green blindness too.
_SPARE = (
    Look("#8888FF", "d"),
    Look("#774422", "o"),
    Look("#44CCDD", "s"),
    Look("#990077", "^"),
    Look("#88CC66", "v"),
    Look("#DD4455", "P"),
    Look("#BBBB99", "<"),
    Look("#6633AA", "X"),
)


def number_looks(numbers: Iterable[Any]) -> dict[Any, Look]:
    """A look for each number, spaced by rank along viridis, so the order shows in greyscale."""
    ordered = sorted(set(numbers))
    ramp = colormaps["viridis"](np.linspace(0.05, 0.85, len(ordered)))
    return {
        number: Look(to_hex(colour), marker)
        for number, colour, marker in zip(ordered, ramp, cycle(MARKERS), strict=False)
    }


def spare_look(word: str, taken: list[str]) -> Look:
    """A look for a name not in `LOOKS`. Adds it to `taken`, the figure's list of such names."""
    if word not in taken:
        taken.append(word)
    return _SPARE[taken.index(word) % len(_SPARE)]
