"""A report as one page that works offline. Its templates extend `templates/page.html`."""

import io
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from transferbounds import __version__

# Okabe and Ito's colours, which colour-blind readers can tell apart.
MODEL_COLOUR, LIMIT_COLOUR, GUESS_COLOUR = "#009E73", "#0072B2", "#8c8c8c"
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#ececec",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    # Users' words are drawn as typed, dollar signs included.
    "text.parse_math": False,
    # So that the same numbers give the same bytes.
    "svg.hashsalt": "report",
}


def render_page(template: str, **values: object) -> str:
    """The template filled in, with every value escaped."""
    loader = PackageLoader("transferbounds.results", "templates")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(version=__version__, **values)


def chart(draw: Callable[[Axes], None]) -> str:
    """What `draw` draws, with its legend above it, as the `src` of an image."""
    with mpl.rc_context(_STYLE):
        # Small, so that its letters are large on a phone.
        figure = Figure((4.0, 2.9), layout="constrained")
        axes = figure.subplots()
        draw(axes)
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside upper left", ncols=2)
        return f"data:image/svg+xml;base64,{b64encode(as_svg(figure)).decode()}"


def as_svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()
