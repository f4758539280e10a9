"""The stability bounds of Liu, Yang and Tao, for linear predictors and labels ±1.

β is the largest change of the loss, at any point of the domain, when one of the n target
examples is replaced. The loss is convex and σ-Lipschitz (`lipschitz`) over every prediction that
can occur. Every constant must hold on the whole domain, not only on the sample, and the learner
must return the exact minimiser.
"""

from math import inf, log, sqrt

from transferbounds.theory.result import Bound, total


def thm1(*, empirical: float, beta: float, loss_max: float, labels: int, delta: float) -> Bound:
    """The target risk of a β-stable learner with a loss in [0, M], with probability 1−δ."""
    deviation = (2 * labels * beta + loss_max) * sqrt(-log(delta) / (2 * labels))
    return total({"emp": empirical, "bias": beta, "deviation": deviation})


def thm1_zero_one(
    *, empirical: float, pred_stability: float, margin: float, labels: int, delta: float
) -> Bound:
    """The 0-1 error, from the training ramp loss at a margin fixed beforehand.

    `pred_stability` = β/σ is the most that a prediction moves when one example is replaced.
    """
    beta = pred_stability / margin
    return thm1(empirical=empirical, beta=beta, loss_max=1, labels=labels, delta=delta)


def thm2_beta_printed(*, lipschitz: float, r1: float, penalty: float, labels: int) -> Bound:
    """β of self-taught learning with penalty λ‖v‖², on codes of ℓ1 norm at most r1."""
    return Bound(lipschitz**2 * r1**2 / (penalty * labels))


def thm2_beta_sound(*, lipschitz: float, r_l2: float, penalty: float, labels: int) -> Bound:
    """The same β from the codes' ℓ2 norm, which is never larger."""
    return thm2_beta_printed(lipschitz=lipschitz, r1=r_l2, penalty=penalty, labels=labels)


def weighted_beta(*, alpha: float, lipschitz: float, kappa_sq: float, labels: int) -> Bound:
    """β of minimising α·target risk + (1−α)·source risk + μ‖w‖² over a fixed convex set.

    κ² = sup xᵀA⁻¹x over the domain, where A = c(1−α)·XᵀX/n_s + 2μ·Id for source inputs X and a
    c-strongly convex source loss.
    """
    return Bound(2 * alpha * lipschitz**2 * kappa_sq / labels, {"kappa_sq": kappa_sq})


def thm3_beta_printed(
    *, alpha: float, source_samples: int, lipschitz: float, r2: float, convexity: float, labels: int
) -> Bound:
    """β of weighted domain adaptation (Equation 12).

    Every target point must be a combination of source points with coefficients of norm at most r2.
    """
    kappa_sq = source_samples * r2**2 / (convexity * (1 - alpha))
    beta = weighted_beta(alpha=alpha, lipschitz=lipschitz, kappa_sq=kappa_sq, labels=labels)
    return Bound(beta.value)


def thm3_beta_sound(
    *,
    alpha: float,
    source_samples: int,
    lipschitz: float,
    r2: float,
    convexity: float,
    labels: int,
    residual: float,
    ridge: float,
) -> Bound:
    """The same β for points up to `residual` off that span, which takes a ridge μ‖w‖²."""
    outside = residual**2 / (2 * ridge) if ridge else (inf if residual else 0.0)
    kappa_sq = source_samples * r2**2 / (convexity * (1 - alpha)) + outside
    beta = weighted_beta(alpha=alpha, lipschitz=lipschitz, kappa_sq=kappa_sq, labels=labels)
    return Bound(beta.value, beta.terms, {"ridge > 0 or residual = 0": ridge > 0 or residual == 0})


def eq29_beta(*, alpha: float, lipschitz: float, r2: float, convexity: float, labels: int) -> Bound:
    """Equation 12 without its factor n_s."""
    return Bound(
        2 * alpha * lipschitz**2 * r2**2 / (convexity * (1 - alpha) * labels),
        caveat="A typo: it lacks the factor n_s that Theorem 3 has. Use liu_thm3_beta.",
    )


def thm4_beta_sound(
    *, source_samples: int, lipschitz: float, r2: float, convexity: float, labels: int
) -> Bound:
    """β of learning to learn when only the shared code is refitted: Theorem 3 at α = ½.

    The dictionary and both offsets are frozen and independent of the target sample.
    """
    return Bound(2 * source_samples * lipschitz**2 * r2**2 / (convexity * labels))


def thm4_beta_printed(
    *, source_samples: int, lipschitz: float, r2: float, convexity: float, labels: int
) -> Bound:
    """The same number, claimed for solvers of the whole problem (16)."""
    beta = thm4_beta_sound(
        source_samples=source_samples,
        lipschitz=lipschitz,
        r2=r2,
        convexity=convexity,
        labels=labels,
    )
    return Bound(beta.value, caveat="False if each task's whole code is refitted, as in (16).")


def square_loss_certificate(
    *, empirical: float, alpha: float, kappa_sq: float, labels: int, delta: float
) -> Bound:
    """The target's square loss, with σ and M derived from κ², with probability 1−δ.

    Needs |y| ≤ 1, no constraint or frozen offset, and a ridge centred at 0. Predictions then stay
    within U = √(2κ²).
    """
    reach = sqrt(2 * kappa_sq)
    lipschitz, loss_max = 2 * (1 + reach), (1 + reach) ** 2
    beta = weighted_beta(alpha=alpha, lipschitz=lipschitz, kappa_sq=kappa_sq, labels=labels).value
    risk = thm1(empirical=empirical, beta=beta, loss_max=loss_max, labels=labels, delta=delta)
    return Bound(risk.value, {"U": reach, "sigma": lipschitz, "M": loss_max, "beta": beta})
