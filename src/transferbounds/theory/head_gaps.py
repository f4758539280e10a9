"""The term ε(m) of Galanti et al.'s Equation 2, for learners that choose among finitely many heads.

On any task, ε(m) bounds the expected distance between the true error of the best head and the
training error of the learned head, on m samples. Theorems 7 and 10 take it as an input.

With H heads, the expected largest gap between true and training error on j samples is at most
g(j) = √(ln(2H)/(2j)), by Hoeffding's lemma.
"""

from math import log, sqrt

# For a number of binary features, how many different linear heads there are.
LINEAR_HEADS = {0: 2, 1: 4, 2: 14, 3: 104, 4: 1882}


def erm_head_gap(*, heads: int, samples: int) -> float:
    """ε(m) = g(m), for the learner that picks the head with the least training error."""
    return sqrt(log(2 * heads) / (2 * samples))


def half_sample_head_gap(*, heads: int, samples: int) -> float:
    """ε(m) for a head with the least error on the first n = ⌈m/2⌉ of m ≥ 2 samples.

    On that part its error is within g(n) of the best true error. Its true error exceeds the best
    by at most g(n) in expectation, and its error on the second part is within g(m − n) of that.
    Weighting the two parts gives ε(m) = g(n) + g(m − n)·(m − n)/m.
    """
    second_half = samples // 2
    first_gap = erm_head_gap(heads=heads, samples=samples - second_half)
    second_gap = erm_head_gap(heads=heads, samples=second_half)
    return first_gap + second_gap * second_half / samples
