"""How figures, checks and findings pick numbers from a study's tables."""

import re
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from transferbounds.core.specs import Settings, Several

# How a finding's words ask for a named number.
PLACEHOLDER = re.compile(r"\{([A-Za-z][\w-]*)\}")


class Selection(Settings):
    """Rows of one of the two tables, and a column of them.

    Both tables have `case`, `replicate`, `learner`, `labels`, `tasks`, `samples`, `quantity`, every
    setting by its dotted name (`factory.noise`, `source.network.hidden.0`) and the source's
    metadata (`model.shared_weights`). Rows that differ in more than `replicate` form separate
    groups.
    """

    measured: dict[str, Any] | None = None
    """Target rows, averaged over tasks, whose columns have these values (or one of a list)."""
    bounds: dict[str, Any] | None = None
    """Rows of bounds, likewise. They also have `terms.<name>`, `slack` and `missed`."""
    y: str = "value"
    """The column to take."""
    by: Several[str] = ()
    """Columns to group by, ahead of those that are found."""
    over: Several[str] = ()
    """Columns to average over within a replicate."""
    against: "Selection | None" = None
    """Other rows, whose `y` becomes the column `against` where the shared columns agree."""

    @model_validator(mode="after")
    def _one_table(self) -> Self:
        if self.measured is not None and self.bounds is not None:
            raise ValueError("Give `measured` or `bounds`, not both")
        return self


class NamedNumber(Selection):
    """One entry of a study's `numbers`: a selection's mean over replicates.

    It is missing at a scale that lacks those rows.
    """

    groups: Literal["one", "greatest", "least"] = "one"
    """Whether the rows must form one group, or else which group's mean to take."""
    format: str = Field(default=".3g", pattern=r"^,?\.\d[feg%]$")
    """How it is written, as in Python: `.3g`, `.1%` or `,.0f`. Certificates round outwards."""
