"""How many patterns a network of sign units can make: Galanti et al.'s Lemmas 6 and 7.

Weights are counted with their intercepts. Nothing here covers ReLU or tanh units.
"""

from collections.abc import Sequence
from math import log

from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer


def network_log_growth(weights: int, points: int) -> float:
    """W·ln(eN): at least ln τ(N) of a sign network with W weights, and ln τ(2N) if N ≥ 2."""
    return weights * (1 + log(points))


def unit_log_growth(fan_in: int, points: int) -> float:
    """Sauer's bound on ln τ(N) of one sign unit, or of a linear head, with `fan_in` weights."""
    return fan_in * (1 + log(points / fan_in)) if fan_in <= points else points * log(2)


def lemma6_log_growth_printed(*, tasks: int, samples: int, shared_weights: int) -> Bound:
    """ln of the number of ways that whole shared sign layers can encode k·m points."""
    return Bound(network_log_growth(shared_weights, tasks * samples))


def lemma6_log_growth_sound(*, tasks: int, samples: int, layers: Sequence[Sequence[int]]) -> Bound:
    """The same count unit by unit; `layers` lists [units, fan-in]."""
    return Bound(sum(units * unit_log_growth(fan_in, tasks * samples) for units, fan_in in layers))


def lemma7_vc_upper(*, head_weights: int) -> Bound:
    """The VC dimension of sign-network heads with J weights: the largest v with 2^v ≤ (ev)^J."""
    too_many = least_integer(lambda v: v * log(2) > network_log_growth(head_weights, v))
    return Bound(too_many - 1)
