"""The stability bounds of Liu, Yang and Tao, for linear predictors and the labels −1 and +1.

The stability β is the largest change in the loss, at any point of the domain, when one of the n
target examples is replaced. Theorems 2 to 4 bound β for three learners, and Theorem 1 turns β into
a bound on the true risk.

The loss must be convex, and its slope must be at most σ (`lipschitz`) at every prediction that can
occur. Every constant must hold on the whole domain, and not only on the sample. The learner must
return the exact minimiser.
"""

from math import inf, log, sqrt

from transferbounds.theory.result import Bound, total


def thm1(*, empirical: float, beta: float, loss_max: float, labels: int, delta: float) -> Bound:
    """Theorem 1: a bound on the target risk of a β-stable learner whose loss lies in [0, M].

    It holds with probability 1−δ.
    """
    deviation = (2 * labels * beta + loss_max) * sqrt(-log(delta) / (2 * labels))
    return total({"emp": empirical, "bias": beta, "deviation": deviation})


def thm1_zero_one(
    *, empirical: float, pred_stability: float, margin: float, labels: int, delta: float
) -> Bound:
    """Theorem 1 for the 0-1 error, from the training ramp loss at a margin fixed beforehand.

    The ramp loss is 1 for a mistake, and falls linearly to 0 at the margin. `pred_stability` is
    β/σ, the most that a prediction moves when one example is replaced.
    """
    beta = pred_stability / margin
    return thm1(empirical=empirical, beta=beta, loss_max=1, labels=labels, delta=delta)


def thm2_beta_printed(*, lipschitz: float, r1: float, penalty: float, labels: int) -> Bound:
    """Theorem 2: β of self-taught learning with penalty λ‖v‖², on codes of ℓ1 norm at most r1."""
    return Bound(lipschitz**2 * r1**2 / (penalty * labels))


def thm2_beta_sound(*, lipschitz: float, r_l2: float, penalty: float, labels: int) -> Bound:
    """β of self-taught learning from the codes' ℓ2 norm. It is never larger than Theorem 2's."""
    return thm2_beta_printed(lipschitz=lipschitz, r1=r_l2, penalty=penalty, labels=labels)


def weighted_beta(*, alpha: float, lipschitz: float, kappa_sq: float, labels: int) -> Bound:
    """β of the learner that minimises α·(target risk) + (1−α)·(source risk) + μ‖w‖².

    The weights may be confined to any fixed convex set. `kappa_sq` is the supremum of xᵀA⁻¹x over
    the domain, where A = c(1−α)·XᵀX/n_s + 2μ·Id is the curvature that the source and the ridge
    give. Here X holds the source's inputs, and c is the least curvature of its loss. The sound
    forms of Theorems 2 to 4 are special cases of this one.
    """
    return Bound(2 * alpha * lipschitz**2 * kappa_sq / labels, {"kappa_sq": kappa_sq})


def thm3_beta_printed(
    *, alpha: float, source_samples: int, lipschitz: float, r2: float, convexity: float, labels: int
) -> Bound:
    """Theorem 3, as Equation 12 has it: β of weighted domain adaptation.

    Every target point must be a combination of source points whose coefficients have a norm of at
    most r2.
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
    """β of weighted domain adaptation, where target points may lie off the span of the source.

    They may be up to `residual` away from it. Unless that is 0, the learner needs a ridge μ‖w‖².
    """
    outside = 0.0
    if residual > 0:
        outside = residual**2 / (2 * ridge) if ridge else inf
    kappa_sq = source_samples * r2**2 / (convexity * (1 - alpha)) + outside
    beta = weighted_beta(alpha=alpha, lipschitz=lipschitz, kappa_sq=kappa_sq, labels=labels)
    return Bound(beta.value, beta.terms, {"ridge > 0 or residual = 0": ridge > 0 or residual == 0})


def eq29_beta(*, alpha: float, lipschitz: float, r2: float, convexity: float, labels: int) -> Bound:
    """Equation 29, which misprints Theorem 3's β: it lacks the factor n_s, and is false."""
    return Bound(
        2 * alpha * lipschitz**2 * r2**2 / (convexity * (1 - alpha) * labels),
        caveat="A typo: it lacks the factor n_s that Theorem 3 has. Use liu_thm3_beta.",
    )


def thm4_beta_sound(
    *, source_samples: int, lipschitz: float, r2: float, convexity: float, labels: int
) -> Bound:
    """β of learning with a dictionary, if only the code that source and target share is refitted.

    The dictionary and both tasks' offsets must be frozen, and independent of the target's sample.
    This is Theorem 3 at α = ½.
    """
    return Bound(2 * source_samples * lipschitz**2 * r2**2 / (convexity * labels))


def thm4_beta_printed(
    *, source_samples: int, lipschitz: float, r2: float, convexity: float, labels: int
) -> Bound:
    """Theorem 4: β of learning with a dictionary, claimed for solvers of the whole problem (16)."""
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
    """A bound on the target's square loss, with probability 1−δ, with all constants from κ².

    It needs labels in [−1, 1], a ridge that is centred at 0, and no constraint or frozen offset.
    Then predictions stay within U = √(2κ²), which gives σ = 2(1 + U) and M = (1 + U)².
    """
    prediction_max = sqrt(2 * kappa_sq)
    lipschitz, loss_max = 2 * (1 + prediction_max), (1 + prediction_max) ** 2
    beta = weighted_beta(alpha=alpha, lipschitz=lipschitz, kappa_sq=kappa_sq, labels=labels).value
    risk = thm1(empirical=empirical, beta=beta, loss_max=loss_max, labels=labels, delta=delta)
    return Bound(risk.value, {"U": prediction_max, "sigma": lipschitz, "M": loss_max, "beta": beta})
