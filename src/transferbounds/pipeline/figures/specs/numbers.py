"""A number that a study names, so that text can quote it."""

import re
from typing import Literal

from pydantic import Field

from transferbounds.pipeline.figures.specs.selection import Selection

# How a finding's words ask for one.
PLACEHOLDER = re.compile(r"\{([A-Za-z][\w-]*)\}")


class NamedNumber(Selection):
    """One entry of a study's `numbers`: a selection's mean over replicates.

    It is missing at a scale that lacks those rows.
    """

    groups: Literal["one", "greatest", "least"] = "one"
    """Whether the rows must form one group, or else which group's mean to take."""
    format: str = Field(default=".3g", pattern=r"^,?\.\d[feg%]$")
    """How it is written, as in Python: `.3g`, `.1%` or `,.0f`. Certificates round outwards."""
