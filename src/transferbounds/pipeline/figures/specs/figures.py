"""Panels. A panel's function is `draw(spec, data, axes)` and returns the numbers that it drew."""

from typing import Literal

from pydantic import Field

from transferbounds.core.specs import Number, Settings, Several, Spec
from transferbounds.pipeline.figures.specs.selection import Selection

Scale = Literal["auto", "linear", "log", "symlog"]


class PanelSpec(Spec):
    """The settings that every panel has."""

    stage = "figure"

    title: str = ""
    """Stands above the panel."""
    facet: Several[str] | None = None
    """One panel for each value of these columns."""


class Series(Selection):
    """A selection, and how to draw it."""

    label: str | None = None
    """Its name in the legend, before the values that tell its groups apart; "" leaves it out."""
    style: Literal["solid", "dashed", "dotted"] | None = None
    """By default dashed for a bound's value, and otherwise solid."""
    colour: str | None = None
    """A word whose colour it takes, such as `truth`, `sound`, `printed` or a learner."""


class Line(Settings):
    """A level to draw across a panel."""

    at: Number
    """Its value."""
    label: str = ""
    """Its name in the legend."""


class PlotSpec(PanelSpec):
    """A panel that draws series against two axes."""

    series: Several[Series] = ()
    """What to draw. By default, each learner's true risk with one kind of certificate."""
    xlabel: str = ""
    """Words for the horizontal axis."""
    ylabel: str = ""
    """Words for the vertical axis."""
    xscale: Scale = "auto"
    """`auto` is logarithmic for positive values that span a wide range."""
    yscale: Scale = "auto"
    """The same for the vertical axis."""
    lines: Several[Line] = ()
    """Reference levels."""
    guess: bool = True
    """Draw the level of a trivial guess, where the rows have one."""
    spread: Literal["range", "mean", "binomial"] = "range"
    """Over replicates: their range, or a 95% interval for their mean or for a share."""


class Curves(PlotSpec):
    """Means over replicates against one column, with their spread as a band.

    With no `series`, it has a panel for each value of the swept keys that are not `x`.
    """

    kind = "curves"
    run = "transferbounds.pipeline.figures.plots.charts:curves"

    x: str
    """The column along the horizontal axis."""


class Intervals(PlotSpec):
    """One row for each group: its mean, and its spread as a bar."""

    kind = "intervals"
    run = "transferbounds.pipeline.figures.plots.charts:intervals"

    rows: Several[str] = ()
    """Columns that name a row, which several series then share. By default each group is one."""


class Scatter(PlotSpec):
    """Every replicate as a point."""

    kind = "scatter"
    run = "transferbounds.pipeline.figures.plots.charts:scatter"

    x: str
    """The column along the horizontal axis, such as `truth` or `against`."""
    diagonal: bool = False
    """Draw the line on which both are equal."""


class Heatmap(PanelSpec):
    """The mean over replicates on a grid of two columns."""

    kind = "heatmap"
    run = "transferbounds.pipeline.figures.plots.charts:heatmap"

    x: str
    """The column across."""
    y: str
    """The column upwards."""
    of: Selection = Field(default_factory=Selection)
    """The numbers. They must form one group at each point."""
    xlabel: str = ""
    """Words for the horizontal axis."""
    ylabel: str = ""
    """Words for the vertical axis."""
    label: str = ""
    """Words for the colour bar."""
    log: bool = False
    """Colour by the logarithm."""


class Schematic(PanelSpec):
    """Draws the network or the factory of the study's first cell. It needs no other stage to run.

    The network is the source's, or else the factory's teacher. Wide layers are abridged.
    """

    kind = "schematic"
    run = "transferbounds.pipeline.figures.plots.schematic:draw"

    of: Literal["neuron", "network", "sharing", "factory"]
    """`neuron`: one unit of the first layer. `sharing`: the network, coloured by what is shared."""
