"""A user's own bound. The worker has run its file, as it does a plugin's."""

import inspect
import sys
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import torch

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.paths import plugin_module
from transferbounds.pac_bayes.objectives import Objective
from transferbounds.pipeline.kinds.deep.specs.objective import OwnObjective
from transferbounds.theory.result import Bound


def own_objective(own: OwnObjective) -> Objective:
    """The function, tried once so that a mistake in it shows before any training."""
    defined, who = vars(sys.modules[plugin_module(own.file)]), f"{own.name} in {own.file}"
    if not callable(function := defined.get(own.name)):
        names = [name for name, value in defined.items() if inspect.isfunction(value)]
        raise InputError(f"{own.file} has no function {own.name!r}. {suggest(own.name, names)}")
    tasks = 1000
    tensors = {
        name: torch.tensor(value, dtype=torch.float64, requires_grad=True)
        for name, value in {"empirical": 0.1, "kl": 5.0, "head_kl": [1.0] * tasks}.items()
    }
    inputs = {**tensors, "tasks": tasks, "rows": 100, "delta": 0.05}
    if taken := sorted(inputs.keys() & own.arguments.keys()):
        raise InputError(f"Training gives {who} its `{taken[0]}`. Remove it from `arguments`.")
    try:
        inspect.signature(function).bind(**inputs, **own.arguments)
    except TypeError as error:
        raise InputError(
            f"Cannot call {who}: {error}. It must take the keywords {', '.join(inputs)}, and "
            "those of objective.arguments."
        ) from None
    objective: Objective = partial(function, **own.arguments)
    value = function(**inputs, **own.arguments)
    if not isinstance(value, torch.Tensor) or value.numel() != 1 or not value.requires_grad:
        raise InputError(
            f"{who} must return one number, computed in torch from `empirical` and the KLs. Use "
            "torch.sqrt and torch.log on those, and sum or average `head_kl`."
        )
    slopes = torch.autograd.grad(value, list(tensors.values()), materialize_grads=True)
    if not (slopes[0] > 0 and all((slope >= 0).all() for slope in slopes)):
        raise InputError(
            f"{who} must rise with `empirical`, and must not fall with a KL. At an error of 0.1 "
            "and a few nats it does not. Check its signs, and do not clip it."
        )
    return objective


def as_formula(objective: Objective) -> Callable[..., Bound]:
    """The objective with the inputs of a rival's formula. Every task gets the mean head KL."""

    def formula(
        *,
        task_empirical: Sequence[float],
        head_kl: Sequence[float],
        kl: float,
        tasks: int,
        samples: int,
        delta: float,
    ) -> Bound:
        value = objective(
            empirical=torch.tensor(fmean(task_empirical), dtype=torch.float64),
            kl=torch.tensor(kl, dtype=torch.float64),
            head_kl=torch.full((tasks,), fmean(head_kl), dtype=torch.float64),
            tasks=tasks,
            rows=samples,
            delta=delta,
        )
        return Bound(float(value))

    return formula
