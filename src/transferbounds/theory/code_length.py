"""Bounds for a network that a short string of bits describes.

The code must be prefix-free and fixed before the scored rows are seen. Each bound then holds with
probability 1−δ for all networks at once, so the string may be searched for in any way. The rows
must be independent, and need not be alike. docs/background/code-length.md has the proofs.
"""

from math import log

import numpy as np
from numpy.typing import ArrayLike

from transferbounds.theory.concentration import kl_upper
from transferbounds.theory.pac_bayes_networks import log_form
from transferbounds.theory.result import Bound


def coded_error(*, errors: int, n: int, bits: int, delta: float) -> Bound:
    """The error of a network of so many `bits` that made `errors` mistakes on n rows.

    With 0 bits this is a held-out bound, for one network that was fixed beforehand.
    """
    budget = (bits * log(2) - log(delta)) / n
    return Bound(kl_upper(errors / n, budget), {"emp": errors / n, "bits": bits, "budget": budget})


def coded_gain(*, baseline_losses: ArrayLike, losses: ArrayLike, bits: int, delta: float) -> Bound:
    """A lower bound on how much less that network errs than a baseline that was fixed beforehand.

    Both lists hold the losses in [0, 1] of the same rows. Rows on which the two agree add no
    spread, so this is much tighter than the difference of two separate bounds.
    """
    gains = np.asarray(baseline_losses, dtype=float) - np.asarray(losses, dtype=float)
    halved = log_form(losses=(1 - gains) / 2, kl=bits * log(2), delta=delta)
    terms = {"emp": float(gains.mean()), "bits": bits, "budget": halved.terms["budget"]}
    return Bound(1 - 2 * halved.value, terms)
