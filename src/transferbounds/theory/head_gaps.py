"""ε(m) of Galanti et al.'s Equation 2, for rules that choose among finitely many heads.

Each bounds E|best true error − the rule's training error| on every task. With H heads, the
expected largest gap on j samples is at most g(j) = √(ln(2H)/(2j)), by Hoeffding's lemma.
"""

from math import log, sqrt

# The threshold functions of this many binary features.
LINEAR_HEADS = {0: 2, 1: 4, 2: 14, 3: 104, 4: 1882}


def erm_head_gap(*, heads: int, samples: int) -> float:
    """For the head with the least training error."""
    return sqrt(log(2 * heads) / (2 * samples))


def half_sample_head_gap(*, heads: int, samples: int) -> float:
    """For any head with the least error on the first n = ⌈m/2⌉ of m ≥ 2 samples.

    On that part its error is within g(n) of the best true error. Its true error exceeds the best
    by at most g(n) in expectation, and its error on the second part is within g(m − n) of that.
    Weighting the two parts gives ε(m) = g(n) + g(m − n)·(m − n)/m.
    """
    rest = samples // 2
    first = erm_head_gap(heads=heads, samples=samples - rest)
    return first + erm_head_gap(heads=heads, samples=rest) * rest / samples
