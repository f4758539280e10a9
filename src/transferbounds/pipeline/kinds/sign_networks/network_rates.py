"""What the formulas ask for on networks too large to run."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import NetworkRates
from transferbounds.theory import uniform
from transferbounds.theory.rates import baxter_rates, galanti_rates
from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer


def cheapest(formula: Callable[..., Bound], level: float) -> tuple[int, int]:
    """The (tasks, samples) with the least product that reach the level; m goes in steps of 19%."""

    def tasks_for(samples: int) -> int:
        return least_integer(lambda k: formula(tasks=k, samples=samples).value <= level, 2)

    # The term in m must leave room for the term in k.
    fewest = least_integer(lambda m: formula(tasks=10**40, samples=m).value < 0.9 * level)
    choices = {round(fewest * 2 ** (step / 4)) for step in range(16)}
    return min(((tasks_for(m), m) for m in sorted(choices)), key=lambda pair: pair[0] * pair[1])


def run(job: Job[NetworkRates]) -> Iterator[dict[str, Any]]:
    spec = job.spec
    for depth, width in product(spec.depths, spec.widths):
        shared, head = width * (spec.inputs + 1) + (depth - 1) * width * (width + 1), width + 1
        row = {"form": "heuristic", "variant": "printed", "depth": depth, "width": width}
        ours = galanti_rates(shared_weights=shared, head_weights=head, epsilon=spec.epsilon)
        his = baxter_rates(hidden_units=depth * width, weights=shared + head, epsilon=spec.epsilon)
        for quantity, rate in ours.items():
            row["quantity"] = quantity
            yield row | {"bound": "baxter_rate", "value": his[quantity]}
            ratio = {"over_baxter": rate / his[quantity]}
            yield row | {"bound": "galanti_rate", "value": rate, "terms": ratio}
        formulas: dict[tuple[str, str], Callable[..., Bound]] = {
            ("galanti_thm11_expected_gap", "printed"): uniform.thm11_expected_gap_printed,
            ("galanti_thm11_expected_gap", "sound"): uniform.thm11_expected_gap_sound,
            ("galanti_eq6_excess", "printed"): partial(
                uniform.eq6_excess_printed, delta=spec.delta
            ),
            ("galanti_eq6_excess", "sound"): partial(uniform.eq6_excess_sound, delta=spec.delta),
        }
        for (name, variant), formula in formulas.items():
            sized = partial(formula, shared_weights=shared, head_weights=head)
            tasks, samples = cheapest(sized, spec.epsilon)
            yield row | {
                "bound": name,
                "variant": variant,
                "quantity": "total_samples",
                "value": float(tasks * samples),
                "terms": {
                    "tasks": float(tasks),
                    "samples": float(samples),
                    "weights": shared + head,
                },
            }
