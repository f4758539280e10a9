"""Other authors' bounds on the error of a head learned on a new task, each derived again.

docs/background/rival-bounds.md has the derivations, and says which constants were seen in the
authors' code and which are ours. Amit and Meir's bound is in `pac_bayes.py`, with the same inputs.

All take k i.i.d. `tasks` with m independent `samples` each, and a loss in [0, 1]. `kl` is K, that
of the shared weights. `task_empirical` and `head_kl` are each task's training error and the KL of
its head, both as means over the posterior. The functions of this file read only the means of those
two lists. Each bound holds with probability 1−δ for all posteriors at once. It spends δ/2 on the
step from the km rows to their tasks, which pays D = K + Σ head KL, and δ/2 on the step from the k
tasks to a new one, which pays K.
"""

from collections.abc import Callable, Sequence
from math import expm1, log, log1p, sqrt
from statistics import fmean

from transferbounds.theory.concentration import pac_bayes_kl
from transferbounds.theory.pac_bayes import amit_meir
from transferbounds.theory.pac_bayes_networks import SLOPES
from transferbounds.theory.result import Bound, total
from transferbounds.theory.roots import MARGIN

# PACOH's λ/√k and β/√m are each chosen among these, and the bound pays for that.
PACOH_FACTORS = tuple(2 ** (j / 2) for j in range(16))


def _joint_kl(kl: float, head_kl: Sequence[float], tasks: int) -> float:
    """D: the KL of the shared weights and all tasks' heads together."""
    return kl + tasks * fmean(head_kl)


def _hoeffding_term(kl: float, items: int, temperature: float, delta: float) -> float:
    """The gap that Hoeffding's lemma allows, at a temperature that was fixed beforehand."""
    return (kl - log(delta)) / temperature + temperature / (8 * items)


def _kl_budget(kl: float, items: int, delta: float) -> float:
    """The right side of Maurer's inequality."""
    return (kl + log(2 * sqrt(items)) - log(delta)) / items


def _catoni(empirical: float, kl: float, items: int, delta: float) -> float:
    """Catoni's bound at the best of the slopes that our own bound has, and paid for alike."""
    budget = (kl + log(len(SLOPES)) - log(delta)) / items
    return min(-expm1(log1p(-slope) * empirical - budget) / slope for slope in SLOPES)


def pentina_lampert(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
) -> Bound:
    """A new task's error, after Pentina and Lampert (2014): Hoeffding's lemma at √k and k√m."""
    joint = _joint_kl(kl, head_kl, tasks)
    terms = {
        "emp": fmean(task_empirical),
        "sample": _hoeffding_term(joint, tasks * samples, tasks * sqrt(samples), delta / 2),
        "task": _hoeffding_term(kl, tasks, sqrt(tasks), delta / 2),
    }
    return total(terms)


def pacoh(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
) -> Bound:
    """A new task's error, after Rothfuss et al. (2021): Hoeffding's lemma at λ and kβ.

    Each of λ ≥ √k and β ≥ √m is the best of 16 values, and the bound pays for that choice.
    """
    share = delta / (2 * len(PACOH_FACTORS))

    def best(nats: float, items: int, least_temperature: float) -> float:
        return min(
            _hoeffding_term(nats, items, factor * least_temperature, share)
            for factor in PACOH_FACTORS
        )

    terms = {
        "emp": fmean(task_empirical),
        "sample": best(_joint_kl(kl, head_kl, tasks), tasks * samples, tasks * sqrt(samples)),
        "task": best(kl, tasks, sqrt(tasks)),
    }
    return total(terms)


def guan_lu(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
) -> Bound:
    """A new task's error, after Guan and Lu's (2022) kl bound: a fast rate in the rows."""
    empirical = fmean(task_empirical)
    budget = _kl_budget(_joint_kl(kl, head_kl, tasks), tasks * samples, delta / 2)
    terms = {
        "emp": empirical,
        "sample": sqrt(2 * empirical * budget) + 2 * budget,
        "task": sqrt(_kl_budget(kl, tasks, delta / 2) / 2),
    }
    return total(terms)


def guan_lu_catoni(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
) -> Bound:
    """A new task's error, after Guan and Lu's (2022) Catoni bound: a fast rate at both steps.

    Each step takes the best of 28 constants, pays for that, and keeps Catoni's exponential.
    """
    empirical = fmean(task_empirical)
    seen = _catoni(empirical, _joint_kl(kl, head_kl, tasks), tasks * samples, delta / 2)
    new = _catoni(seen, kl, tasks, delta / 2)
    return Bound(new * (1 + MARGIN), {"emp": empirical, "seen_upper": seen})


def zakerinia(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
) -> Bound:
    """A new task's error, after Zakerinia, Behjati and Lampert (2024): a square root for each step.

    One posterior serves as both of their hyper-posteriors, and its KL is counted once.
    """
    rows = tasks * samples
    nats = _joint_kl(kl, head_kl, tasks) + log(8 * rows) - log(delta) + 1
    terms = {
        "emp": fmean(task_empirical),
        "sample": sqrt(nats / (2 * rows)),
        "task": sqrt(_kl_budget(kl, tasks, delta / 2) / 2),
    }
    return total(terms)


def nested_kl(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
) -> Bound:
    """A new task's error, by Maurer's inequality over the rows and then over the tasks."""
    empirical = fmean(task_empirical)
    seen = pac_bayes_kl(empirical, _joint_kl(kl, head_kl, tasks), tasks * samples, delta / 2).value
    new = pac_bayes_kl(seen, kl, tasks, delta / 2).value
    return Bound(new, {"emp": empirical, "seen_upper": seen})


RIVALS: dict[str, Callable[..., Bound]] = {
    formula.__name__: formula
    for formula in (
        pentina_lampert,
        amit_meir,
        pacoh,
        guan_lu,
        guan_lu_catoni,
        zakerinia,
        nested_kl,
    )
}
