"""What the page of results covers, and in which order. The planner imports this too."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_HEADLINES = 5
# The page lists studies under their `subject`. Any other subject comes between these two lists.
FIRST_SUBJECTS = (
    "When does transfer help?",
    "What can be guaranteed for a deep network?",
    "What do the bounds give on small networks?",
    "How many tasks, samples and labels are needed?",
    "How stable is learning with a source?",
    "Do the general bounds hold?",
    "What can transfer do against an adversary?",
)
LAST_SUBJECTS = (
    "Do the certificates keep their promise?",
    "Checks of assumptions and formulas",
    "Schematics",
)


class Scope(NamedTuple):
    """The scale of a run, and the studies of which it has no current result."""

    scale: str
    # Those that need a download, and the others.
    skipped: Sequence[str] = ()
    not_run: Sequence[str] = ()


def headlines(studies: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The studies whose findings open the page, the most important first.

    Args:
        studies: The `params` of each study's figure job, by the study's name.
    """
    ranks = {
        name: params["finding"]["rank"]
        for name, params in studies.items()
        if params["finding"] and params["finding"]["title"]
    }
    return sorted(ranks, key=lambda name: ranks[name])[:_HEADLINES]


def subject_order(subject: str) -> tuple[int, str]:
    """A key that sorts subjects as the page lists them."""
    if subject in FIRST_SUBJECTS:
        return FIRST_SUBJECTS.index(subject), ""
    if subject in LAST_SUBJECTS:
        return len(FIRST_SUBJECTS) + 2 + LAST_SUBJECTS.index(subject), ""
    # Studies that name no subject follow those of the user's own subjects.
    return len(FIRST_SUBJECTS) + (0 if subject else 1), subject.casefold()
