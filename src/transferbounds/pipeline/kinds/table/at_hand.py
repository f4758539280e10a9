"""What `certify` lends to the jobs that run in its own process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from transferbounds.data.target import Target
from transferbounds.evaluation.prepare import Prepared
from transferbounds.learners.protocols import Learner


@dataclass
class AtHand:
    data: Prepared
    """The table under the certified split, so that no job reads or encodes it again."""
    folds: dict[tuple[int, int], Prepared] = field(default_factory=dict)
    """The fold of a cross-validation that was encoded last."""


TABLES: dict[Path, AtHand] = {}
OwnModel = Callable[[Target], Learner]
"""A user's object, which no study's file can hold, as a learner of the target so encoded."""
MODELS: dict[str, OwnModel] = {}


@contextmanager
def lending(path: Path, data: Prepared, models: dict[str, OwnModel]) -> Iterator[None]:
    TABLES[path] = AtHand(data)
    MODELS.update(models)
    try:
        yield
    finally:
        del TABLES[path]
        for name in models:
            del MODELS[name]
