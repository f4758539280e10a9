"""The bounds of `theory/rivals.py` in torch, so that a posterior can be trained on each.

They are `Objective`s. The tests hold each equal to its formula.
"""

import math

import torch
from torch import Tensor

from transferbounds.pac_bayes.objectives import Objective, log_form, pac_bayes_kl
from transferbounds.theory.rivals import PACOH_FACTORS


def _hoeffding_term(kl: Tensor, items: int, temperature: float, delta: float) -> Tensor:
    return (kl - math.log(delta)) / temperature + temperature / (8 * items)


def _kl_budget(kl: Tensor, items: int, delta: float) -> Tensor:
    return (kl + math.log(2 * math.sqrt(items) / delta)) / items


def _mcallester_term(kl: Tensor, items: int, delta: float) -> Tensor:
    return ((kl + math.log(items / delta)) / (2 * (items - 1))).sqrt()


def pentina_lampert(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    within = _hoeffding_term(kl + head_kl.sum(), tasks * rows, tasks * math.sqrt(rows), delta / 2)
    return empirical + within + _hoeffding_term(kl, tasks, math.sqrt(tasks), delta / 2)


def amit_meir(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    within = _mcallester_term(kl + head_kl, rows, delta / (2 * tasks)).mean()
    return empirical + within + _mcallester_term(kl, tasks, delta / 2)


def pacoh(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    share = delta / (2 * len(PACOH_FACTORS))

    def best(nats: Tensor, items: int, least_temperature: float) -> Tensor:
        temperatures = [factor * least_temperature for factor in PACOH_FACTORS]
        return torch.stack([_hoeffding_term(nats, items, t, share) for t in temperatures]).min()

    within = best(kl + head_kl.sum(), tasks * rows, tasks * math.sqrt(rows))
    return empirical + within + best(kl, tasks, math.sqrt(tasks))


def guan_lu(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    budget = _kl_budget(kl + head_kl.sum(), tasks * rows, delta / 2)
    within = (2 * empirical * budget).sqrt() + 2 * budget
    return empirical + within + (_kl_budget(kl, tasks, delta / 2) / 2).sqrt()


def guan_lu_catoni(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    # With one part, the log form is Catoni's bound.
    seen = log_form(empirical, kl + head_kl.sum(), tasks * rows, delta / 2)
    return log_form(seen, kl, tasks, delta / 2)


def zakerinia(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    nats = kl + head_kl.sum() + math.log(8 * tasks * rows / delta) + 1
    within = (nats / (2 * tasks * rows)).sqrt()
    return empirical + within + (_kl_budget(kl, tasks, delta / 2) / 2).sqrt()


def nested_kl(
    *, empirical: Tensor, kl: Tensor, head_kl: Tensor, tasks: int, rows: int, delta: float
) -> Tensor:
    seen = pac_bayes_kl(empirical, kl + head_kl.sum(), tasks * rows, delta / 2)
    return pac_bayes_kl(seen, kl, tasks, delta / 2)


RIVAL_OBJECTIVES: dict[str, Objective] = {
    "pentina_lampert": pentina_lampert,
    "amit_meir": amit_meir,
    "pacoh": pacoh,
    "guan_lu": guan_lu,
    "guan_lu_catoni": guan_lu_catoni,
    "zakerinia": zakerinia,
    "nested_kl": nested_kl,
}
