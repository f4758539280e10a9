"""Which classes a model learns from, which choose it, and which are held out to certify it.

The split depends on the seed and on the classes' sizes alone, never on their examples.
"""

from dataclasses import dataclass

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.streams import stream
from transferbounds.tasks.episodes import Classes

HELD_OUT, VALIDATION = 1 / 3, 1 / 6
ROLES = ("source", "validation", "certificate")


def split_classes(
    usable: np.ndarray,
    ways: int,
    seed: int,
    held_out: float = HELD_OUT,
    validation: float = VALIDATION,
) -> dict[str, np.ndarray]:
    """Deals classes out to the roles.

    Args:
        usable: The classes that have enough examples.
        ways: The classes of a task. The held-out ones make whole groups of so many, since the
            bound for new classes counts groups.
        seed: Fixes the split.
        held_out: The share of certificate classes. At 1 all are held out, for a model that learns
            nothing from them and was not chosen on them.
        validation: The share of validation classes. Unless it is 0, they are at least `ways`.

    Returns:
        The classes of each of `ROLES`, in ascending order.

    Raises:
        InputError: If some role would have too few classes for one task.
    """
    count = len(usable)
    if held_out == 1:
        if count < ways:
            raise InputError(
                f"{count} usable classes are too few for {ways} ways. Add classes, or lower `ways`."
            )
        return {"source": usable[:0], "validation": usable[:0], "certificate": np.sort(usable)}
    held = ways * max(1, int(held_out * count + 1e-9) // ways)
    choosing = max(ways, round(validation * count)) if validation else 0
    if count - held - choosing < ways:
        parts = (
            "learn from, to choose on and to test on" if validation else "learn from and to test on"
        )
        raise InputError(
            f"{count} usable classes are too few for {ways} ways: it takes {ways} each to {parts}, "
            f"and {held + choosing} are set aside. Add classes, or lower `ways`."
        )
    shuffled = stream(seed, "classes").permutation(usable)
    certificate, validating, source = map(np.sort, np.split(shuffled, [held, held + choosing]))
    return {"source": source, "validation": validating, "certificate": certificate}


def rows_of(labels: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that belong to these ascending classes, and each row's place among the classes."""
    rows = np.flatnonzero(np.isin(labels, classes))
    return rows, np.searchsorted(classes, labels[rows])


def joined(first: Classes, second: Classes) -> Classes:
    """One pool of both, in which the second's classes are numbered after the first's."""
    offset = first.y.max(initial=-1) + 1
    return Classes(np.r_[first.x, second.x], np.r_[first.y, second.y + offset], first.image)


@dataclass(frozen=True)
class ClassSplit:
    """The examples of each role, as one encoder sees them."""

    source: Classes
    validation: Classes
    certificate: Classes

    @classmethod
    def of(cls, pool: Classes, roles: dict[str, np.ndarray]) -> "ClassSplit":
        """`roles` is what `split_classes` returns. Rows of other classes are left out."""
        parts = []
        for role in ROLES:
            rows, y = rows_of(pool.y, roles[role])
            parts.append(Classes(pool.x[rows], y, pool.image))
        return cls(*parts)

    @property
    def known(self) -> Classes:
        """The classes that taught or chose the model."""
        return joined(self.source, self.validation)
