"""Drawings of a study's own settings."""

from typing import Literal

from transferbounds.pipeline.figures.specs.figures import PanelSpec


class Schematic(PanelSpec):
    """Draws the network or the factory of the study's first cell. It needs no other stage to run.

    The network is the source's, or else the factory's teacher. Wide layers are abridged.
    """

    kind = "schematic"
    run = "transferbounds.pipeline.figures.plots.schematic:draw"

    of: Literal["neuron", "network", "sharing", "factory"]
    """`neuron`: one unit of the first layer. `sharing`: the network, coloured by what is shared."""
