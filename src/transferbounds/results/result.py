"""What the results of all commands have in common: sentences, JSON, and a view for notebooks."""

from copy import deepcopy
from dataclasses import dataclass, field, fields
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from transferbounds.results.wording import wrapped


@dataclass(frozen=True)
class Summary:
    """What a command prints: the answer in a few lines, and then paragraphs of sentences."""

    headline: list[str] = field(default_factory=list)
    paragraphs: list[list[str]] = field(default_factory=list)

    def as_text(self) -> str:
        """Each line of the headline stays one line, so that it can be quoted whole."""
        return "\n\n".join(filter(None, ["\n".join(self.headline), wrapped(self.paragraphs)]))

    def as_html(self) -> str:
        box = "border-left: 4px solid #0072b2; padding: 0.1em 1em; margin-bottom: 1em"
        lines = "".join(f"<p>{escape(line)}</p>" for line in self.headline)
        rest = "".join(f"<p>{escape(' '.join(each))}</p>" for each in self.paragraphs if each)
        # These classes keep Jupyter from reading a column's dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 50em">'
            f'<div style="{box}"><strong>{lines}</strong></div>{rest}</div>'
        )


@dataclass(frozen=True)
class RunResult:
    """A subclass has the field `out`. Its fields with no leading underscore make a JSON object."""

    _summary: Summary = field(default_factory=Summary, repr=False, compare=False, kw_only=True)

    if TYPE_CHECKING:

        @property
        def out(self) -> Path | None: ...

    def shared_fields(self) -> dict[str, Any]:
        """What a run's files hold. The folder is left out: it may move, and its name is private."""
        names = [each.name for each in fields(self) if not each.name.startswith("_")]
        return {name: deepcopy(getattr(self, name)) for name in names if name != "out"}

    def to_json(self) -> dict[str, Any]:
        """The public fields, as values that `json.dumps` takes."""
        return self.shared_fields() | {"out": None if self.out is None else str(self.out)}

    def __str__(self) -> str:
        return self._summary.as_text()

    def _repr_html_(self) -> str:
        return self._summary.as_html()
