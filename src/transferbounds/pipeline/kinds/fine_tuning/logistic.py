"""Ridge logistic regression for many tasks at once, by Newton's method.

The code works with the signed samples y·x, whose product with the weights is the margin. There are
two forms of the same step. The primal form solves a system with a row for each feature. The dual
form writes the weights as a combination of the samples, and solves a system with a row for each
label, which is cheaper when labels are few.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus

# For systems up to this size, eliminating across all tasks at once is quicker on a CPU than
# calling LAPACK for each task.
_SMALL_SYSTEM = 32
# A chunk of tasks on a CPU has this many values: enough to hide the cost of a call, and few enough
# to stay in the cache.
_CHUNK_VALUES = 1 << 19
_MOST_STEPS = 100


class NewtonStep(NamedTuple):
    """One full step of Newton's method, for every task.

    Attributes:
        change: The change in the coefficients (tasks, coefficients).
        margin_change: The change that this makes to the margins (tasks, labels).
        decrement: The squared Newton decrement (tasks,), which is about twice the distance of the
            objective from its minimum.
    """

    change: Tensor
    margin_change: Tensor
    decrement: Tensor


# Computes the step from the coefficients and the probability that each sample is misclassified.
Stepper = Callable[[Tensor, Tensor], NewtonStep]


def _solve_by_elimination(system: Tensor) -> Tensor:
    """Solves one linear system for each task by Gaussian elimination, and returns (size, tasks).

    `system` is (size, size + 1, tasks), with the right side as its last column, and is overwritten.
    Each matrix is a positive definite one with scaled rows, so it needs no pivoting.
    """
    size = len(system)
    for i in range(size):
        row = system[i, i + 1 :].div_(system[i, i])
        system[i + 1 :, i + 1 :].addcmul_(system[i + 1 :, i : i + 1], row, value=-1)
    solution = system[:, size]
    for i in range(size - 1, 0, -1):
        solution[:i].addcmul_(system[:i, i], solution[i], value=-1)
    return solution


def _primal_stepper(signed: Tensor, penalty: float) -> Stepper:
    """The primal step, whose coefficients are the weights.

    `signed` is (tasks, labels, features).
    """

    def step(weights: Tensor, chance_wrong: Tensor) -> NewtonStep:
        minus_gradient = (chance_wrong[:, None] @ signed)[:, 0] - penalty * weights
        hessian = (signed * (chance_wrong * (1 - chance_wrong))[..., None]).mT @ signed
        hessian.diagonal(dim1=1, dim2=2).add_(penalty)
        change = torch.linalg.solve_ex(hessian, minus_gradient).result
        margin_change = (change[:, None] @ signed.mT)[:, 0]
        return NewtonStep(change, margin_change, decrement=(minus_gradient * change).sum(1))

    return step


def _dual_stepper(signed: Tensor, penalty: float, tasks_last: bool) -> Stepper:
    """The dual step, which has one coefficient for each sample.

    With `tasks_last`, the tasks are the innermost axis in memory, as `_solve_by_elimination` needs.
    """
    gram, size = signed @ signed.mT, signed.shape[1]
    if tasks_last:
        gram = gram.permute(1, 2, 0).contiguous().permute(2, 0, 1)
        system = signed.new_empty(size, size + 1, len(signed)).permute(2, 0, 1)
    else:
        system = signed.new_empty(len(signed), size, size + 1)
    matrix = system[..., :size]

    def step(coefficients: Tensor, chance_wrong: Tensor) -> NewtonStep:
        minus_gradient = chance_wrong - penalty * coefficients
        torch.mul(gram, (chance_wrong * (1 - chance_wrong))[..., None], out=matrix)
        matrix.diagonal(dim1=1, dim2=2).add_(penalty)
        if tasks_last:
            system[..., size] = minus_gradient
            change = _solve_by_elimination(system.permute(1, 2, 0)).T.clone()
        else:
            change = torch.linalg.solve_ex(matrix, minus_gradient).result
        margin_change = torch.mul(gram, change[:, None], out=matrix).sum(2)
        return NewtonStep(change, margin_change, decrement=(minus_gradient * margin_change).sum(1))

    return step


def _fit(signed: Tensor, penalty: float, tolerance: float) -> Tensor:
    """The weights (tasks, features) for one chunk of signed samples (tasks, labels, features)."""
    tasks, labels, features = signed.shape
    tasks_last = signed.is_cpu and labels <= _SMALL_SYSTEM and tasks >= 64
    dual = labels <= features or (tasks_last and labels <= 2 * features)
    step = _dual_stepper(signed, penalty, tasks_last) if dual else _primal_stepper(signed, penalty)
    if dual and tasks_last:
        coefficients = signed.new_zeros(labels, tasks).T
    else:
        coefficients = signed.new_zeros(tasks, labels if dual else features)
    margins = torch.zeros_like(coefficients) if dual else signed.new_zeros(tasks, labels)
    objective = softplus(margins).sum(1)
    # Each task has its own step length, so that no task's result depends on another's. The length
    # is halved after a step that fails to lower the objective, and is 0 once the task is done.
    length = signed.new_ones(tasks)
    for _ in range(_MOST_STEPS):
        change, margin_change, decrement = step(coefficients, torch.sigmoid(-margins))
        trial = coefficients.addcmul(change, length[:, None])
        trial_margins = margins.addcmul(margin_change, length[:, None])
        norm_sq = (trial * (trial_margins if dual else trial)).sum(1)
        trial_objective = softplus(-trial_margins).sum(1) + penalty / 2 * norm_sq
        done = (decrement < tolerance * objective) | (length < 1e-4)
        better = (trial_objective < objective) | done
        coefficients = torch.where(better[:, None], trial, coefficients)
        margins = torch.where(better[:, None], trial_margins, margins)
        objective = torch.where(better, trial_objective, objective)
        length = torch.where(better, 1, length / 2).masked_fill(done, 0)
        if not length.any():
            break
    return (coefficients[:, None].contiguous() @ signed)[:, 0] if dual else coefficients


def fit_heads(x: Tensor, y: Tensor, penalty: float, tolerance: float = 1e-4) -> Tensor:
    """Minimises Σ ln(1 + exp(−y⟨w, x⟩)) + penalty·‖w‖²/2 for each task.

    Args:
        x: The samples (tasks, labels, features). Append a constant feature to get an intercept.
        y: Their labels (tasks, labels), each −1 or +1.
        penalty: The weight of the ridge penalty, above 0.
        tolerance: A task takes its last step once its objective is within about this share of the
            minimum. That step roughly squares the share.

    Returns:
        The weights (tasks, features).
    """
    size = max(64, _CHUNK_VALUES // (x.shape[1] * min(x.shape[1:]))) if x.is_cpu else len(x)
    chunks = zip(x.split(size), y.split(size), strict=True)
    return torch.cat([_fit(part * signs[..., None], penalty, tolerance) for part, signs in chunks])
