"""The numbers that a bound on a posterior's mean error is computed from. It imports no torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from transferbounds.theory.pac_bayes_networks import log_form
from transferbounds.theory.result import Bound

# The share of δ that each of the two Monte-Carlo estimates spends.
_ESTIMATE_SHARE = 0.1


def most_head_kl(rows: int) -> float:
    """The KL that a head learned from so many rows may not exceed.

    A mean that is estimated by sampling can be bounded only if its terms are.
    """
    return rows / 4


@dataclass(frozen=True)
class RivalEvidence:
    """Each task's training error and head, under draws of the shared weights that are its own."""

    errors: np.ndarray
    """(passes, tasks)"""
    head_kls: np.ndarray
    """(passes, tasks), each in closed form."""
    rows: int
    """The scored rows of each task."""
    kl: float
    """KL(Q‖P) of the shared weights, in closed form."""
    log_choices: float
    """The logarithm of the number of priors that P was chosen from."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "RivalEvidence":
        return cls(
            errors=arrays["errors"],
            head_kls=arrays["head_kls"],
            rows=int(arrays["rows"]),
            kl=float(arrays["kl"]),
            log_choices=float(arrays["log_choices"]),
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    def bound(self, formula: Callable[..., Bound], delta: float) -> Bound:
        """A formula of `theory.rivals`, at upper bounds on the mean error and the mean head KL.

        It holds with probability 1−δ over the data and the draws together.
        """

        def upper_mean(draws: np.ndarray, most: float) -> float:
            shares, chance = draws.ravel() / most, _ESTIMATE_SHARE * delta
            return most * min(1.0, log_form(losses=shares, kl=0.0, delta=chance).value)

        def at(error: float, head_kl: float, chance: float) -> Bound:
            return formula(
                task_empirical=[error],
                head_kl=[head_kl],
                kl=self.kl + self.log_choices,
                tasks=self.errors.shape[1],
                samples=self.rows,
                delta=chance,
            )

        error, head_kl = float(self.errors.mean()), float(self.head_kls.mean())
        error_upper = upper_mean(self.errors, 1.0)
        head_kl_upper = upper_mean(self.head_kls, most_head_kl(self.rows))
        paid = at(error_upper, head_kl_upper, (1 - 2 * _ESTIMATE_SHARE) * delta)
        terms = {
            "emp": error,
            "emp_upper": error_upper,
            "kl": self.kl + self.log_choices,
            "log_choices": self.log_choices,
            "head_kl": head_kl,
            "head_kl_upper": head_kl_upper,
            "draws": self.errors.size,
            "sampling_cost": paid.value - at(error, head_kl, delta).value,
        }
        return Bound(paid.value, {**paid.terms, **terms}, paid.conditions)
