"""PAC-Bayes bounds over tasks: Galanti et al.'s Theorems 8, 9, 12 and 13, and two relatives.

Each holds with probability 1−δ over k i.i.d. tasks of m i.i.d. samples, for all posteriors Q
over biases at once. `kl` is KL(Q‖P) for a prior P that has not seen these tasks. Unless stated,
the bounded quantity is R(Q): the error of the *best* head on a new task, averaged over B ~ Q.
A list with an entry for each task may be shorter than k; each entry then stands for an equal share
of the tasks. `epsilon` is the paper's λδ.
"""

from collections.abc import Sequence
from math import expm1, log, sqrt
from statistics import fmean

from transferbounds.theory.concentration import mcallester_term, pac_bayes_kl, split_term
from transferbounds.theory.growth import network_log_growth
from transferbounds.theory.result import Bound, total
from transferbounds.theory.sizing import k_restriction_printed


def printed_transfer_bound(
    empirical: float, sample: float, kl: float, tasks: int, delta: float, epsilon: float
) -> Bound:
    """The shape that Theorems 5, 8, 9, 12 and 13 share, with their restriction on k."""
    task = mcallester_term(kl, tasks, delta / 2)
    least = k_restriction_printed(delta=delta, epsilon=epsilon).value
    terms = {"emp": empirical, "sample": sample, "task": task, "eps": epsilon}
    return Bound(
        sum(terms.values()),
        {**terms, "k_min": least, "k_ok": float(tasks >= least)},
        {f"tasks >= {least}": tasks >= least},
    )


def thm8_printed(
    *,
    empirical: float,
    kl: float,
    tasks: int,
    samples: int,
    log_growth: float,
    delta: float,
    epsilon: float,
) -> Bound:
    """R(Q) for binary labels, from the mean least training error within a bias.

    `log_growth` is ln τ(2m) of the whole hypothesis class.
    """
    sample = sqrt((log_growth + log(8 / epsilon)) / samples) + 1 / samples
    return printed_transfer_bound(empirical, sample, kl, tasks, delta, epsilon)


def thm8_sound(
    *, empirical: float, kl: float, tasks: int, samples: int, log_growth_bias: float, delta: float
) -> Bound:
    """R(Q) with no restriction on k, counting only ln τ(2m) of the largest bias."""
    return total(
        {
            "emp_and_task": pac_bayes_kl(empirical, kl, tasks, delta).value,
            "sample": split_term(samples, log_growth_bias),
        }
    )


def thm9_printed(
    *,
    task_empirical: Sequence[float],
    task_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
    epsilon: float,
) -> Bound:
    """R(Q) for any loss in [0, 1], from a posterior over the heads of each task.

    `task_kl` is the KL of each task's whole hypothesis. The paper's proof needs it to include the
    shared weights. The square root is taken for each task, and then averaged. Each task's posterior
    may be chosen to minimise its term, because the prior is fixed and the inequality for that task
    holds for all posteriors at once.

    The best ε depends on the learned KL, so fix ε beforehand, or use δ/G for a grid of G values.
    In Theorems 8 and 12 the terms with ε do not depend on the data, so there it may be optimised
    freely. The empirical term is a mean over the posterior, and not the error at its mean weights.
    If it is estimated from draws, replace it by `monte_carlo_upper`, and add that δ to this one.
    """
    sample = fmean(mcallester_term(each, samples, epsilon / 2) for each in task_kl)
    bound = printed_transfer_bound(fmean(task_empirical), sample, kl, tasks, delta, epsilon)
    return Bound(bound.value, bound.terms, {**bound.conditions, "samples >= 2": samples >= 2})


def thm9_sound(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    gamma: float,
    delta: float,
) -> Bound:
    """R(Q) in Catoni's form, which pays the shared KL once, over k, and never over m.

    γ and the head priors are fixed before the data; a choice among G values of γ costs δ/G.
    """
    pairs = zip(task_empirical, head_kl, strict=True)
    mean = fmean(min(1.0, error + each / gamma) for error, each in pairs)
    upper = pac_bayes_kl(mean, kl, tasks, delta).value
    value = expm1(-gamma * upper / samples) / expm1(-gamma / samples)
    return Bound(value, {"F": mean, "F_upper": upper})


def thm12_printed(
    *,
    empirical: float,
    shared_norm_sq: float,
    tasks: int,
    samples: int,
    shared_weights: int,
    head_weights: int,
    delta: float,
    epsilon: float,
) -> Bound:
    """Theorem 8 for sign networks whose shared weights are N(u, 1), with prior N(0, 1)."""
    return thm8_printed(
        empirical=empirical,
        kl=shared_norm_sq / 2,
        tasks=tasks,
        samples=samples,
        log_growth=network_log_growth(shared_weights + head_weights, 2 * samples),
        delta=delta,
        epsilon=epsilon,
    )


def thm12_sound(
    *,
    empirical: float,
    shared_norm_sq: float,
    tasks: int,
    samples: int,
    head_weights: int,
    delta: float,
) -> Bound:
    """The sound Theorem 8 for the same posterior; only the heads' weights cost samples."""
    bound = thm8_sound(
        empirical=empirical,
        kl=shared_norm_sq / 2,
        tasks=tasks,
        samples=samples,
        log_growth_bias=network_log_growth(head_weights, samples),
        delta=delta,
    )
    return total(bound.terms, {"samples >= 2": samples >= 2})


def thm13_printed(
    *,
    task_empirical: Sequence[float],
    head_norms_sq: Sequence[float],
    shared_norm_sq: float,
    tasks: int,
    samples: int,
    delta: float,
    epsilon: float,
) -> Bound:
    """Theorem 9 for networks with weights N((u, v_i), 1) on task i, and prior N(0, 1)."""
    return thm9_printed(
        task_empirical=task_empirical,
        task_kl=[(shared_norm_sq + each) / 2 for each in head_norms_sq],
        kl=shared_norm_sq / 2,
        tasks=tasks,
        samples=samples,
        delta=delta,
        epsilon=epsilon,
    )


def thm13_sound(
    *,
    task_empirical: Sequence[float],
    head_norms_sq: Sequence[float],
    shared_norm_sq: float,
    tasks: int,
    samples: int,
    gamma: float,
    delta: float,
) -> Bound:
    """The sound Theorem 9 for the same posteriors."""
    return thm9_sound(
        task_empirical=task_empirical,
        head_kl=[each / 2 for each in head_norms_sq],
        kl=shared_norm_sq / 2,
        tasks=tasks,
        samples=samples,
        gamma=gamma,
        delta=delta,
    )


def amit_meir(
    *,
    task_empirical: Sequence[float],
    head_kl: Sequence[float],
    kl: float,
    tasks: int,
    samples: int,
    delta: float,
) -> Bound:
    """R(Q) by the bound of Amit and Meir (2018), with no ε and no restriction on k.

    Theorem 2 is applied within every task at δ/(2k), to the joint posterior whose KL is
    `kl` + `head_kl`, and once over the tasks at δ/2.
    """
    within = (mcallester_term(kl + each, samples, delta / (2 * tasks)) for each in head_kl)
    terms = {
        "emp": fmean(task_empirical),
        "sample": fmean(within),
        "task": mcallester_term(kl, tasks, delta / 2),
    }
    return total(terms, {"tasks >= 2": tasks >= 2, "samples >= 2": samples >= 2})


def episodic_pac_bayes(*, empirical: float, kl: float, tasks: int, delta: float) -> Bound:
    """The error of the head *learned* from n labels of a new task, averaged over B ~ Q.

    `empirical` is the query error of heads fitted on n support points of each training task.
    The head learner is fixed beforehand or is part of B. Neither m nor the head's size enters.
    """
    return pac_bayes_kl(empirical, kl, tasks, delta)
