"""The bounds kind `network_rates`: the data that the formulas ask for on large networks.

Nothing is trained, so the networks can be far larger than any that could be run here.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import prod

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.sign_networks.bound_rows import Row
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import NetworkRates
from transferbounds.theory import uniform
from transferbounds.theory.rates import baxter_rates, galanti_rates
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer


def cheapest(formula: Callable[..., Bound], level: float) -> tuple[int, int]:
    """The (tasks, samples) with the least product that bring a formula down to `level`.

    The number of samples is searched on a grid whose steps are 19% apart.
    """

    def tasks_needed(samples: int) -> int:
        return least_integer(lambda k: formula(tasks=k, samples=samples).value <= level, start=2)

    # With endless tasks only the samples' term is left. It must leave a tenth for the tasks' term.
    fewest = least_integer(lambda m: formula(tasks=10**40, samples=m).value < 0.9 * level)
    grid = sorted({round(fewest * 2 ** (step / 4)) for step in range(16)})
    return min(((tasks_needed(samples), samples) for samples in grid), key=prod)


def run(job: Job[NetworkRates]) -> Iterator[Row]:
    """The rows of every dense network with one of the spec's depths and widths."""
    spec = job.spec
    for depth, width in product(spec.depths, spec.widths):
        shared_weights = width * (spec.inputs + 1) + (depth - 1) * width * (width + 1)
        head_weights = width + 1
        network = {"form": "heuristic", "depth": depth, "width": width}
        for row in _rates(shared_weights, head_weights, depth * width, spec.epsilon):
            yield network | row
        for row in _total_samples(shared_weights, head_weights, spec):
            yield network | row


def _rates(shared_weights: int, head_weights: int, units: int, epsilon: float) -> Iterator[Row]:
    """The rates of Galanti et al. and of Baxter for one network with this many hidden units."""
    galanti = galanti_rates(
        shared_weights=shared_weights, head_weights=head_weights, epsilon=epsilon
    )
    baxter = baxter_rates(
        hidden_units=units, weights=shared_weights + head_weights, epsilon=epsilon
    )
    for quantity, rate in galanti.items():
        row = {"variant": "printed", "quantity": quantity}
        yield {**row, "bound": "baxter_rate", "value": baxter[quantity]}
        terms = {"over_baxter": rate / baxter[quantity]}
        yield {**row, "bound": "galanti_rate", "value": rate, "terms": terms}


def _total_samples(shared_weights: int, head_weights: int, spec: NetworkRates) -> Iterator[Row]:
    """The fewest samples in all that bring Theorem 11 and Equation 6 down to ε, for one network."""
    formulas: dict[tuple[str, str], Callable[..., Bound]] = {
        ("galanti_thm11_expected_gap", "printed"): uniform.thm11_expected_gap_printed,
        ("galanti_thm11_expected_gap", "sound"): uniform.thm11_expected_gap_sound,
        ("galanti_eq6_excess", "printed"): partial(uniform.eq6_excess_printed, delta=spec.delta),
        ("galanti_eq6_excess", "sound"): partial(uniform.eq6_excess_sound, delta=spec.delta),
    }
    for (name, variant), formula in formulas.items():
        for_network = partial(formula, shared_weights=shared_weights, head_weights=head_weights)
        tasks, samples = cheapest(for_network, spec.epsilon)
        yield {
            "bound": name,
            "variant": variant,
            "quantity": "total_samples",
            "value": float(tasks * samples),
            "terms": {
                "tasks": float(tasks),
                "samples": float(samples),
                "weights": shared_weights + head_weights,
            },
        }
