"""The scales on which a learner may see a numeric target and its features.

`Tasks` hold standardised values. An *amount* is such a value measured from the true zero, and so
is proportional to the user's own number.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np

from transferbounds.features.columns import taper, untaper
from transferbounds.tasks.rows import Tasks

ScaleKind = Literal["plain", "log", "own"]
_KINDS: tuple[ScaleKind, ...] = get_args(ScaleKind)
_LARGEST_EXPONENT = 60.0
_MOST_VALUES = 2_000_000


def log_unit(amounts: np.ndarray, zero: float) -> float:
    """The amount below which the log scale turns into a straight line.

    The scale is asinh(amount / unit), which is the logarithm well above the unit and is defined
    for zero and below too. If the amounts hold no zero, the unit lies far below them all.
    `zero` is the standardised value of 0, and tells how exact the amounts are.
    """
    sizes = np.abs(amounts)
    nonzero = sizes > 1e-6 * abs(zero)
    if not nonzero.any():
        return 1.0
    logs = np.log(sizes[nonzero])
    if nonzero.all() and (amounts > 0).all():
        unit = np.exp(logs.mean() - 2 * logs.std()) / 10
    else:
        unit = np.exp(logs.mean() - logs.std()) / 2
    # It is rounded, since it would give away an amount that is the only one besides 0.
    return float(2 ** np.round(np.log2(unit)))


@dataclass(frozen=True)
class TargetScale:
    """Leads from the standardised target to what a learner sees, and back.

    The kind `log` takes the logarithm of the amounts, and `own` divides them by the mean size of
    their task's labels. The result is standardised again.
    """

    kind: ScaleKind = "plain"
    zero: float = 0.0
    """The standardised value of 0."""
    unit: float = 1.0
    """A small amount; see `log_unit`."""
    usual_size: float = 1.0
    """The size of a task that has no labels."""
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, kind: ScaleKind, tasks: Tasks, zero: float) -> Self:
        """The scale for these training tasks, not yet standardised."""
        amounts = tasks.y - zero
        usual_size = float(np.exp(np.log(tasks.means(np.abs(amounts)) + 1e-12).mean()))
        unit = log_unit(amounts, zero)
        return cls(kind, zero, unit, usual_size + unit)

    def standardised_on(self, tasks: Tasks) -> Self:
        """With the centre and spread that give these tasks mean 0 and deviation 1."""
        seen = replace(self, centre=0.0, spread=1.0).of_tasks(tasks)
        return replace(self, centre=float(seen.mean()), spread=float(seen.std()) or 1.0)

    def sizes(self, labels: np.ndarray) -> np.ndarray:
        """The size (tasks, 1) of each task with these labels (tasks, labels)."""
        if not labels.shape[1]:
            return np.full((len(labels), 1), self.usual_size)
        return np.asarray(np.abs(labels - self.zero).mean(1, keepdims=True) + self.unit)

    def of_tasks(self, tasks: Tasks) -> np.ndarray:
        """The targets of training tasks on this scale. All of a task's rows give its size."""
        sizes = tasks.means(np.abs(tasks.y - self.zero)) + self.unit
        return self.forward(tasks.y, sizes[tasks.task])

    def forward(self, y: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        if self.kind == "log":
            y = np.arcsinh((y - self.zero) / self.unit)
        elif self.kind == "own":
            y = (y - self.zero) / sizes
        return (y - self.centre) / self.spread

    def backward(self, scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        values = scores * self.spread + self.centre
        if self.kind == "log":
            exponents = np.clip(values, -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
            return np.asarray(self.zero + self.unit * np.sinh(exponents))
        return self.zero + sizes * values if self.kind == "own" else values

    def array(self) -> np.ndarray:
        numbers = [self.zero, self.unit, self.usual_size, self.centre, self.spread]
        return np.array([_KINDS.index(self.kind), *numbers])

    @classmethod
    def restore(cls, array: np.ndarray) -> Self:
        return cls(_KINDS[int(array[0])], *array[1:].tolist())


@dataclass(frozen=True)
class LogInputs:
    """Puts some inputs on a log scale, and leaves the others. Each array has one entry for each."""

    places: np.ndarray
    zeros: np.ndarray
    units: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, int), *np.zeros((4, 0)))

    @classmethod
    def of(cls, tasks: Tasks) -> Self:
        """For all the inputs of these training tasks that are amounts."""
        if not tasks.amounts:
            return cls.none()
        places = np.array([place for place, _ in tasks.amounts])
        zeros = np.array([zero for _, zero in tasks.amounts])
        sample = tasks.rows[:: 1 + len(tasks.rows) * len(places) // _MOST_VALUES]
        amounts = untaper(tasks.pool[np.ix_(sample, places)].astype(float)) - zeros
        units = np.array([log_unit(*pair) for pair in zip(amounts.T, zeros, strict=True)])
        logs = np.arcsinh(amounts / units)
        spreads = logs.std(0)
        return cls(places, zeros, units, logs.mean(0), np.where(spreads > 1e-6, spreads, 1.0))

    def apply(self, x: np.ndarray) -> np.ndarray:
        if not len(self.places):
            return x
        changed = x.copy()
        for part in np.array_split(changed, 1 + len(x) * len(self.places) // _MOST_VALUES):
            amounts = untaper(part[:, self.places].astype(float)) - self.zeros
            logs = np.arcsinh(amounts / self.units)
            part[:, self.places] = taper((logs - self.centres) / self.spreads)
        return changed

    def arrays(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(**arrays)
