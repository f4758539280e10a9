"""PAC-Bayes bounds for one network drawn from a posterior, all made from one inequality.

docs/background/deep-certificates.md has the proofs. Each bound holds with probability 1−δ. For
one drawn network, `kl` is what `drawn_kl` returns and the losses are that network's own. The same
formulas bound the mean over a posterior, given its KL and its exact mean losses.
"""

from collections.abc import Sequence
from math import e, expm1, log

import numpy as np
from numpy.typing import ArrayLike, NDArray

from transferbounds.theory.result import Bound
from transferbounds.theory.roots import MARGIN

# The values of a in the log form. The small ones serve where the KL is tiny beside the count.
SLOPES = (*(1 - 2 ** (-j / 2) for j in range(1, 17)), *(2 ** (-j / 2) for j in range(4, 16)))
# The values of γ/m in the bound for a new task's learned head.
HEAD_RATES = tuple(2 ** (j / 2) for j in range(-6, 6))
_LEAST_PRICE, _BISECTIONS = 1e-8, 40


def drawn_kl(nats: float) -> float:
    """What one drawn network pays in place of KL(Q‖P).

    `nats` is ln(dQ/dP) at its weights, plus the logarithm of the number of draws, priors and
    architectures that it was chosen from. Unlike a KL, that can be negative.
    """
    # NaN must not become 0, as it would under max(0.0, ...).
    return float(np.maximum(0.0, nats))


def _checked(losses: ArrayLike, kl: float) -> NDArray[np.float64]:
    values = np.asarray(losses, dtype=float)
    if values.ndim != 1 or not values.size or not (values.min() >= 0 and values.max() <= 1):
        raise ValueError("a PAC-Bayes bound needs a list of losses in [0, 1]")
    if not kl >= 0:
        raise ValueError(f"a PAC-Bayes bound needs a KL of 0 or more, got {kl}")
    return values


def log_form(
    *, losses: ArrayLike, kl: float, delta: float, slopes: Sequence[float] = SLOPES
) -> Bound:
    """The average mean of losses in [0, 1] that are independent for each fixed network.

    They need not be alike. On losses of 0 or 1 this is Catoni's bound. On fractional losses it is
    tighter, because it sees their spread.
    """
    values = _checked(losses, kl)
    budget = (kl + log(len(slopes)) - log(delta)) / len(values)

    def bound_at(slope: float) -> float:
        return -expm1(float(np.log1p(-slope * values).mean()) - budget) / slope

    best = min(slopes, key=bound_at)
    terms = {"emp": float(values.mean()), "budget": budget, "slope": best}
    return Bound(bound_at(best) * (1 + MARGIN), terms)


def seen_tasks(*, errors: ArrayLike, rows: ArrayLike, kl: float, delta: float) -> Bound:
    """The mean error of these very tasks, each counted once, whatever its size.

    `errors` is each task's share of mistakes on its `rows` scored rows, which are i.i.d. within
    the task. The tasks themselves are arbitrary. `kl` includes that of any learned heads. For
    tasks of one size, this is the log form on all their rows.
    """
    values, all_sizes = _checked(errors, kl), np.asarray(rows, dtype=float)
    sizes, tasks = np.unique(all_sizes, return_counts=True)
    # Arrays are (slopes, sizes). A smaller task gets a steeper slope, so that all weigh the same.
    weight = -np.log1p(-np.array(SLOPES))[:, None] * all_sizes.mean()
    slope = -np.expm1(-weight / sizes)
    # The true errors R satisfy Σ −rows·ln(1 − slope·R) ≤ budget.
    budget = weight * values.sum() + kl + log(len(SLOPES)) - log(delta)

    def at_price(price: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The sum of the errors that maximise it less price · cost, and the budget left over."""
        worst = np.clip(1 / slope - price * sizes, 0, 1)
        cost = -sizes * np.log1p(-slope * worst)
        return (worst @ tasks)[:, None], budget - (cost @ tasks)[:, None]

    # By weak duality every price gives a valid bound. The least one just spends the budget.
    high = (1 / (slope * sizes)).max(axis=1, keepdims=True)
    low = high * _LEAST_PRICE
    for _ in range(_BISECTIONS):
        price = np.sqrt(low * high)
        is_affordable = at_price(price)[1] >= 0
        low, high = np.where(is_affordable, low, price), np.where(is_affordable, price, high)
    total, left = at_price(high)
    bounds = (total + high * left).ravel() / len(values)
    terms = {"emp": float(values.mean()), "slope": SLOPES[int(bounds.argmin())]}
    return Bound(float(bounds.min()) * (1 + 100 * MARGIN), terms)


def new_task(*, errors: ArrayLike, kl: float, delta: float) -> Bound:
    """The mean error on a new task of the head that is built from its support.

    `errors` is the error of each of k i.i.d. tasks on its own queries. The sample size is k,
    however many queries a task has.
    """
    return log_form(losses=errors, kl=kl, delta=delta)


def new_task_learned_head(
    *, errors: ArrayLike, head_log_ratios: ArrayLike, rows: int, kl: float, delta: float
) -> Bound:
    """The mean error on a new task of a head that a fixed rule learns from `rows` of its rows.

    This is the sound, tight form of Galanti et al.'s Theorems 9 and 13: the shared `kl` is paid
    once, over the tasks, and a head's over its own rows. Both arrays are (tasks, draws). They hold
    the training error and ln(dq/dπ) of heads drawn from what the rule learned on each task.
    """
    error, ratio = np.asarray(errors, dtype=float), np.asarray(head_log_ratios, dtype=float)

    def bound_at(rate: float) -> Bound:
        gamma = rate * rows
        free_energies = np.clip(error + ratio / gamma, 0, 1).mean(axis=1)
        outer = new_task(errors=free_energies, kl=kl, delta=delta / len(HEAD_RATES))
        # The last term pays for clipping at 1: the true error exceeds a clipped free energy by no
        # more than the positive part of what it exceeds the whole one by, whose mean is that small.
        upper = outer.value + 1 / (e * gamma)
        terms = {"emp": float(error.mean()), "F": outer.terms["emp"], "F_upper": upper}
        return Bound(expm1(-rate * upper) / expm1(-rate), {**terms, "gamma": gamma})

    return min(map(bound_at, HEAD_RATES), key=float)
