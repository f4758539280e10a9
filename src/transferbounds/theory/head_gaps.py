"""ε(m) of Galanti et al.'s Equation 2, for rules that choose among finitely many heads.

Each bounds E|best true error − the rule's training error| on every task; see docs/proofs.md.
"""

from math import log, sqrt

# The threshold functions of this many binary features.
LINEAR_HEADS = {0: 2, 1: 4, 2: 14, 3: 104, 4: 1882}


def erm_head_gap(*, heads: int, samples: int) -> float:
    """For the head with the least training error."""
    return sqrt(log(2 * heads) / (2 * samples))


def half_sample_head_gap(*, heads: int, samples: int) -> float:
    """For any head with the least error on the first ⌈m/2⌉ of m ≥ 2 samples."""
    rest = samples // 2
    first = erm_head_gap(heads=heads, samples=samples - rest)
    return first + erm_head_gap(heads=heads, samples=rest) * rest / samples
