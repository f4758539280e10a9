"""The cheapest sizes at which a bound reaches a level."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from transferbounds.theory.roots import least_integer


class Sizes(NamedTuple):
    tasks: int
    samples: int
    labels: int


@dataclass(frozen=True)
class Costs:
    task: float
    sample: float
    label: float

    def of(self, sizes: Sizes) -> float:
        return sizes.tasks * (self.task + sizes.samples * self.sample) + sizes.labels * self.label


Span = tuple[int, int]
Upper = Callable[[Sizes], float]


def grid(span: Span, points: int) -> list[int]:
    if span[0] == span[1]:
        return [span[0]]
    return sorted({round(value) for value in np.geomspace(*span, points)})


def cheapest_of(
    upper: Upper, level: float, costs: Costs, tasks: Span, others: Iterable[tuple[int, int]]
) -> Sizes | None:
    """Among these (samples, labels), each with its fewest tasks. `upper` must fall with tasks."""
    best, least = None, (math.inf, math.inf)
    for samples, labels in others:

        def enough(count: int, samples: int = samples, labels: int = labels) -> bool:
            return count > tasks[1] or upper(Sizes(count, samples, labels)) <= level

        most = tasks[1]
        if (each := costs.task + samples * costs.sample) > 0 and best:
            most = min(most, math.ceil((least[0] - labels * costs.label) / each))
        if most >= tasks[0] and enough(most):
            sizes = Sizes(least_integer(enough, tasks[0]), samples, labels)
            # Where something is free, the smaller of equally cheap plans wins.
            if (price := (costs.of(sizes), Costs(1, 1, 1).of(sizes))) < least:
                best, least = sizes, price
    return best


def cheapest(
    upper: Upper, level: float, costs: Costs, tasks: Span, samples: Span, labels: Span
) -> Sizes | None:
    """The same over whole ranges, on a grid that closes in on its best point."""
    limits = samples, labels
    best = cheapest_of(upper, level, costs, tasks, product(grid(samples, 17), grid(labels, 17)))
    reach = [(high / low) ** (1 / 8) for low, high in limits]
    for _ in range(16):
        if best is None:
            break
        near = [
            grid((max(low, math.floor(size / step)), min(high, math.ceil(size * step))), 5)
            for size, step, (low, high) in zip(best[1:], reach, limits, strict=True)
        ]
        best = cheapest_of(upper, level, costs, tasks, [best[1:], *product(near[0], near[1])])
        reach = [step**0.65 for step in reach]
    return best
