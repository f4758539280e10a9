"""What each input of a formula means, and which values it may have.

A domain's `read(name, value)` returns the value in plain Python types, or raises an `InputError`.
Its `str` describes it in messages and in the command's help.
"""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from transferbounds.core.errors import InputError

LARGEST = 1e18


@dataclass(frozen=True)
class Number:
    """The numbers from `low` to `high`: integers if `whole`, and without the ends if `strict`."""

    low: float
    high: float = LARGEST
    whole: bool = False
    strict: bool = False

    def __str__(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        if self.strict:
            return f"{kind} above {self.low:g} and below {self.high:g}"
        return f"{kind} from {self.low:g} to {self.high:g}"

    def read(self, name: str, value: Any) -> float:
        if not self._contains(value):
            raise InputError(f"{name} must be {self}, not {reprlib.repr(value)}.")
        return int(value) if self.whole else float(value)

    def _contains(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        number: Any = value
        in_range = self.low < number < self.high if self.strict else self.low <= number <= self.high
        return bool(in_range and (not self.whole or number == int(number)))


@dataclass(frozen=True)
class Pair:
    """Two numbers, which have these `names` and both lie in the domain `part`."""

    names: tuple[str, str]
    part: Number

    def __str__(self) -> str:
        return f"a pair [{', '.join(self.names)}]"

    def read(self, name: str, value: Any) -> list[float]:
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise InputError(f"{name} must be {self}, not {reprlib.repr(value)}.")
        parts = zip(self.names, value, strict=True)
        return [self.part.read(f"{part} in {name}", each) for part, each in parts]


@dataclass(frozen=True)
class ListOf:
    """A list, tuple or array with at least one entry, each in the domain `item`."""

    item: Number | Pair

    def __str__(self) -> str:
        return f"a non-empty list, each entry {self.item}"

    def read(self, name: str, value: Any) -> list[Any]:
        items = np.asarray(value).tolist() if hasattr(value, "__array__") else value
        if not isinstance(items, list | tuple) or not items:
            raise InputError(f"{name} must be {self}, not {reprlib.repr(value)}.")
        return [self.item.read(f"{name}[{index}]", each) for index, each in enumerate(items)]


Domain = Number | ListOf
COUNT, SIZE = Number(0, whole=True), Number(1, whole=True)
AMOUNT, POSITIVE = Number(0), Number(0, strict=True)
RATE, CHANCE = Number(0, 1), Number(0, 1, strict=True)

# For each input's name, its domain and the explanation that the command's help shows.
INPUTS: dict[str, tuple[Domain, str]] = {
    "alpha": (CHANCE, "α, the weight of the target risk"),
    "baseline_losses": (ListOf(RATE), "the baseline's loss on each held-out task"),
    "beta": (AMOUNT, "β, the replace-one stability: how far one example can move the loss"),
    "bits": (COUNT, "the length of the network's description"),
    "budget": (AMOUNT, "the largest relative entropy kl(p‖q) that is allowed"),
    "convexity": (POSITIVE, "c, the source loss's strong convexity in the prediction"),
    "delta": (CHANCE, "δ, the chance that the statement fails"),
    "distance_sq": (AMOUNT, "‖w − w0‖², between the posterior's and the prior's mean"),
    "draws": (SIZE, "independent draws of the weights"),
    "empirical": (RATE, "the mean training loss"),
    "epsilon": (CHANCE, "ε, the accuracy that is wanted; the paper's theorems write it λδ"),
    "errors": (COUNT, "the number of mistakes on the rows that were scored"),
    "gamma": (POSITIVE, "γ, Catoni's inverse temperature"),
    "head_gap": (
        AMOUNT,
        "ε(m), the head learner's expected distance between best and training error",
    ),
    "head_kl": (ListOf(AMOUNT), "each task's KL from its head posterior to the head prior"),
    "head_norms_sq": (ListOf(AMOUNT), "‖v_i‖², of each task's mean head weights"),
    "head_weights": (COUNT, "J, the weights of one head, intercepts included"),
    "histogram": (
        ListOf(Pair(("mistakes", "tasks"), COUNT)),
        "how many held-out tasks had each number of mistakes",
    ),
    "kappa_sq": (AMOUNT, "κ², the supremum of xᵀA⁻¹x over the target domain"),
    "kl": (AMOUNT, "KL(Q‖P), from the (shared) posterior to its prior"),
    "kl_per_weight": (AMOUNT, "A, the KL assumed for each weight"),
    "labels": (SIZE, "n, the target's labelled examples"),
    "layers": (ListOf(Pair(("units", "fan-in"), SIZE)), "the shared layers, intercepts included"),
    "lipschitz": (AMOUNT, "σ, the loss's Lipschitz constant in the prediction"),
    "log_growth": (AMOUNT, "ln τ(2m) of the whole hypothesis class"),
    "log_growth_bias": (AMOUNT, "ln τ(2m) of the largest bias"),
    "log_growth_subject": (AMOUNT, "ln τ(2m) of the subject K"),
    "log_growth_tasks": (AMOUNT, "ln of the number of patterns that biases make on 2k tasks"),
    "lone": (COUNT, "the number of concepts that share a bias with no other"),
    "loss_max": (POSITIVE, "M, the largest loss that can occur"),
    "losses": (ListOf(RATE), "the model's loss on each held-out task"),
    "margin": (POSITIVE, "the margin of the ramp loss"),
    "n": (SIZE, "the number of rows that were scored, such as a test set"),
    "p": (RATE, "an observed mean"),
    "penalty": (POSITIVE, "λ, the weight of ‖v‖² beside the mean loss"),
    "power": (CHANCE, "π, the chance that the queries expose an error above the level"),
    "pred_stability": (AMOUNT, "the most that a prediction moves when one example is replaced"),
    "queries": (SIZE, "q, the queries of each held-out task"),
    "r1": (AMOUNT, "the largest ℓ1 norm of a sparse code"),
    "r2": (AMOUNT, "the largest norm of a target point's coefficients over the source points"),
    "r_l2": (AMOUNT, "the largest ℓ2 norm of a sparse code"),
    "residual": (AMOUNT, "ε2, the largest distance of a target point from the source's span"),
    "ridge": (AMOUNT, "μ, the weight of ‖w‖²"),
    "samples": (SIZE, "m, the samples of each source task"),
    "shared_norm_sq": (AMOUNT, "‖u‖², of the mean shared weights"),
    "shared_weights": (COUNT, "I, the shared weights, intercepts included"),
    "source_samples": (SIZE, "n_s, the source's labelled examples"),
    "subjects": (SIZE, "how many subjects were listed before seeing the data"),
    "tail": (CHANCE, "ρ, the share of tasks that may exceed the level"),
    "task_empirical": (ListOf(RATE), "each task's Gibbs training loss"),
    "task_kl": (ListOf(AMOUNT), "each task's KL over whole hypotheses, shared part included"),
    "tasks": (SIZE, "k, the source tasks"),
}


def _at_most(name: str, value: float, other: str, limit: float) -> None:
    """Refuses the input `name` if its value is above the `limit` that the input `other` sets."""
    if value > limit:
        raise InputError(f"{name} ({value:g}) cannot exceed {other} ({limit:g}).")


def check_together(inputs: Mapping[str, Any]) -> None:
    """Refuses inputs that each make sense alone but contradict one another."""
    # A flat list has one entry for each task. Lists of pairs are histograms or layers.
    lengths = {
        name: len(value)
        for name, value in inputs.items()
        if isinstance(value, list) and not isinstance(value[0], list)
    }
    if len(set(lengths.values())) > 1:
        sizes = " and ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"The lists need one entry each for the same tasks, but {sizes}.")
    if "tasks" in inputs:
        for name, length in lengths.items():
            _at_most(f"The length of {name}", length, "tasks", inputs["tasks"])
    if "errors" in inputs:
        _at_most("errors", inputs["errors"], "n", inputs["n"])
    if "loss_max" in inputs:
        _at_most("empirical", inputs["empirical"], "loss_max", inputs["loss_max"])
    if "histogram" in inputs:
        mistakes, tasks = zip(*inputs["histogram"], strict=True)
        _at_most("mistakes in histogram", max(mistakes), "queries", inputs["queries"])
        if not sum(tasks):
            raise InputError("histogram holds no task; its pairs are [mistakes, tasks].")
