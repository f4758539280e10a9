"""The few numbers that a network's certificate is computed from. It imports no torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from transferbounds.theory import pac_bayes_networks as theory
from transferbounds.theory.concentration import kl_upper
from transferbounds.theory.heldout import mean_gaffke
from transferbounds.theory.result import Bound


@dataclass(frozen=True)
class Evidence:
    """What the bound of one drawn network is computed from, for any δ."""

    errors: np.ndarray
    """Each task's error on its scored rows; (tasks, draws) for heads that a rule learned."""
    head_log_ratios: np.ndarray
    """ln(dq/dπ) of each of those heads. It is 0 for class means."""
    rows: np.ndarray
    """The number of each task's scored rows."""
    log_ratio: float
    """ln(dQ/dP) of the shared weights."""
    log_choices: float
    """The logarithm of the number of priors and draws that the network was chosen from."""

    @classmethod
    def held_out(cls, errors: np.ndarray, rows: np.ndarray, choices: int = 1) -> "Evidence":
        """For class means on features that were fixed before the scored rows, which pay no KL."""
        return cls(errors, np.zeros(len(rows)), rows, 0.0, math.log(choices))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Evidence":
        return cls(
            errors=arrays["errors"],
            head_log_ratios=arrays["head_log_ratios"],
            rows=arrays["rows"],
            log_ratio=float(arrays["log_ratio"]),
            log_choices=float(arrays["log_choices"]),
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    def bound(self, covers: str, delta: float) -> Bound:
        """The certificate. Among its terms, `emp` is the training error and `kl` the nats paid."""
        shared = self.log_ratio + self.log_choices
        if covers == "seen":
            kl = theory.drawn_kl(shared + float(self.head_log_ratios.sum()))
            bound = theory.seen_tasks(errors=self.errors, rows=self.rows, kl=kl, delta=delta)
        elif self.errors.ndim == 1:
            kl = theory.drawn_kl(shared)
            bound = theory.new_task(errors=self.errors, kl=kl, delta=delta)
        else:
            kl = theory.drawn_kl(shared)
            bound = theory.new_task_learned_head(
                errors=self.errors,
                head_log_ratios=self.head_log_ratios,
                rows=int(self.rows[0]),
                kl=kl,
                delta=delta,
            )
        terms = {
            "kl": kl,
            "log_ratio": self.log_ratio,
            "log_choices": self.log_choices,
            "head_log_ratio": float(self.head_log_ratios.mean()),
            "scored_tasks": len(self.rows),
            "scored_rows": int(self.rows.sum()),
        }
        return Bound(bound.value, {**bound.terms, **terms})

    def held_out_bound(self, covers: str, delta: float) -> Bound:
        """For evidence from `held_out`: the usual test-set bound, which pays for no posterior."""
        delta *= math.exp(-self.log_choices)
        if covers == "new":
            return mean_gaffke(losses=self.errors, delta=delta)
        if self.rows.min() < self.rows.max():
            return theory.seen_tasks(errors=self.errors, rows=self.rows, kl=0.0, delta=delta)
        error = float(self.errors.mean())
        return Bound(kl_upper(error, -math.log(delta) / self.rows.sum()), {"emp": error})
