"""How many ways a network of sign units can label a set of points: Galanti et al.'s Lemmas 6 and 7.

Weights are counted with their intercepts. Nothing here holds for ReLU or tanh units.
"""

from collections.abc import Sequence
from math import log

from transferbounds.theory.result import Bound
from transferbounds.theory.roots import least_integer


def network_log_growth(weights: int, points: int) -> float:
    """W·ln(eN): an upper bound on ln τ(N), for a sign network with W weights on N points.

    If N ≥ 2, it also bounds ln τ(2N).
    """
    return weights * (1 + log(points))


def unit_log_growth(fan_in: int, points: int) -> float:
    """Sauer's upper bound on ln τ(points), for a sign unit or linear head of `fan_in` weights."""
    return fan_in * (1 + log(points / fan_in)) if fan_in <= points else points * log(2)


def lemma6_log_growth_printed(*, tasks: int, samples: int, shared_weights: int) -> Bound:
    """Lemma 6: a bound on ln of the number of ways shared sign layers can encode k·m points."""
    return Bound(network_log_growth(shared_weights, tasks * samples))


def lemma6_log_growth_sound(*, tasks: int, samples: int, layers: Sequence[Sequence[int]]) -> Bound:
    """A bound on ln of the number of ways that shared sign layers can encode k·m points.

    It is tighter than Lemma 6, because it counts one unit at a time. `layers` lists [units,
    fan-in].
    """
    return Bound(sum(units * unit_log_growth(fan_in, tasks * samples) for units, fan_in in layers))


def lemma7_vc_upper(*, head_weights: int) -> Bound:
    """Lemma 7: a bound on the VC dimension of heads of sign units that have J weights.

    The paper gives only its order of growth. This is the largest v with 2^v ≤ (ev)^J.
    """
    too_many = least_integer(lambda v: v * log(2) > network_log_growth(head_weights, v))
    return Bound(too_many - 1)
