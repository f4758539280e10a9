"""The proof of Gaffke's bound in docs/background/proofs.md, step by step and in exact fractions."""

import random
from fractions import Fraction
from functools import cache
from itertools import accumulate, product
from math import prod

import pytest


@cache
def race(ups, downs):
    """The chance that a sum of exponentials with the means `ups` outlasts one with `downs`."""
    if not ups or not downs:
        return Fraction(bool(ups))
    up, down = ups[0], downs[0]
    return (up * race(ups, downs[1:]) + down * race(ups[1:], downs)) / (up + down)


def k_of(high, variables):
    ups = [gamma for index, (gamma, _) in enumerate(variables) if index not in high]
    return race((Fraction(1), *ups), tuple(variables[index][1] for index in sorted(high)))


def two_valued(rng, count):
    """Pairs (γ, β), with γ falling."""
    pairs = [
        (Fraction(rng.randint(1, 8), 8), Fraction(rng.randint(1, 30), rng.randint(1, 12)))
        for _ in range(count)
    ]
    return sorted(pairs, reverse=True)


@pytest.mark.parametrize("n", range(1, 7))
def test_steps_three_to_five(n):
    rng = random.Random(n)
    for _ in range(15):
        variables = two_valued(rng, n)
        (c, d), order = variables[-1], rng.sample(range(n - 1), n - 1)
        chain = [set(order[:j]) for j in range(n)]
        f = [k_of(high, variables[:-1]) for high in chain] + [0]
        low = [k_of(high, variables) for high in chain] + [0]
        top = [k_of(high | {n - 1}, variables) for high in chain] + [0]
        theta = [(f[j] - top[j]) / (low[j] - top[j]) for j in range(n)] + [0]
        assert theta[0] == 1
        assert theta == sorted(theta, reverse=True)

        # The average of the chains' laws, from the definition of a chain's law.
        without, with_last = [0] * n, [0] * n
        for place in range(n):
            values, chance = low[: place + 1] + top[place:], theta[place] - theta[place + 1]
            for j in range(place + 1):
                without[j] += chance * (values[j] - values[j + 1])
            for j in range(place, n):
                with_last[j] += chance * (values[j + 1] - values[j + 2])

        for j in range(n):
            assert without[j] + with_last[j] == f[j] - f[j + 1]
            moved = with_last[j] - c / (c + d) * (f[j] - f[j + 1])
            if j < n - 1:
                g = (theta[j] - theta[j + 1]) * (low[j] - top[j])
                assert moved == (variables[order[j]][0] - c) * g / (c + d) >= 0
            else:
                assert moved == f[j] * (1 / (1 + d) - c / (c + d)) >= 0


@pytest.mark.parametrize("n", range(1, 6))
def test_the_theorem_at_every_level(n):
    rng = random.Random(n)
    for _ in range(15):
        variables, outcomes = two_valued(rng, n), []
        for highs in product([False, True], repeat=n):
            chance = prod(
                (gamma if high else beta) / (gamma + beta)
                for high, (gamma, beta) in zip(highs, variables, strict=True)
            )
            outcomes.append((k_of({i for i in range(n) if highs[i]}, variables), chance))
        levels, chances = zip(*sorted(outcomes), strict=True)
        assert all(mass <= level for mass, level in zip(accumulate(chances), levels, strict=True))
