"""Ridge logistic regression for many tasks at once, by Newton's method.

With few labels the weights are sought in the span of the examples, so a step solves a system of
the size of the labels and not of the features.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus

# Up to this size, eliminating across all tasks at once beats a CPU's loop of LAPACK calls.
_SMALL = 32
# Values in a chunk of tasks on a CPU: enough to hide the cost of a call, and still in cache.
_CHUNK_VALUES = 1 << 19
_MOST_STEPS = 100

# From coefficients and each example's chance of being wrong: Newton's step, the change that it
# makes to the margins, and the decrement, which is about twice the excess of the objective.
Step = Callable[[Tensor, Tensor], tuple[Tensor, Tensor, Tensor]]


def _eliminated(system: Tensor) -> Tensor:
    """Solves (size, size + 1, tasks) in place. Its matrices are scaled positive definite ones,
    which need no pivoting."""
    size = len(system)
    for i in range(size):
        row = system[i, i + 1 :].div_(system[i, i])
        system[i + 1 :, i + 1 :].addcmul_(system[i + 1 :, i : i + 1], row, value=-1)
    solution = system[:, size]
    for i in range(size - 1, 0, -1):
        solution[:i].addcmul_(system[:i, i], solution[i], value=-1)
    return solution


def _in_features(signed: Tensor, penalty: float) -> Step:
    def step(weights: Tensor, wrong: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        descent = (wrong[:, None] @ signed)[:, 0] - penalty * weights
        hessian = (signed * (wrong * (1 - wrong))[..., None]).mT @ signed
        hessian.diagonal(dim1=1, dim2=2).add_(penalty)
        change = torch.linalg.solve_ex(hessian, descent).result
        return change, (change[:, None] @ signed.mT)[:, 0], (descent * change).sum(1)

    return step


def _in_examples(signed: Tensor, penalty: float, tasks_last: bool) -> Step:
    gram, size = signed @ signed.mT, signed.shape[1]
    if tasks_last:
        gram = gram.permute(1, 2, 0).contiguous().permute(2, 0, 1)
        system = signed.new_empty(size, size + 1, len(signed)).permute(2, 0, 1)
    else:
        system = signed.new_empty(len(signed), size, size + 1)
    matrix = system[..., :size]

    def step(coefficients: Tensor, wrong: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        descent = wrong - penalty * coefficients
        torch.mul(gram, (wrong * (1 - wrong))[..., None], out=matrix)
        matrix.diagonal(dim1=1, dim2=2).add_(penalty)
        if tasks_last:
            system[..., size] = descent
            change = _eliminated(system.permute(1, 2, 0)).T.clone()
        else:
            change = torch.linalg.solve_ex(matrix, descent).result
        moved = torch.mul(gram, change[:, None], out=matrix).sum(2)
        return change, moved, (descent * moved).sum(1)

    return step


def _fit(signed: Tensor, penalty: float, tolerance: float) -> Tensor:
    tasks, labels, features = signed.shape
    tasks_last = signed.is_cpu and labels <= _SMALL and tasks >= 64
    dual = labels <= features or (tasks_last and labels <= 2 * features)
    step = _in_examples(signed, penalty, tasks_last) if dual else _in_features(signed, penalty)
    if dual and tasks_last:
        point = signed.new_zeros(labels, tasks).T
    else:
        point = signed.new_zeros(tasks, labels if dual else features)
    margins = torch.zeros_like(point) if dual else signed.new_zeros(tasks, labels)
    objective = softplus(margins).sum(1)
    # Each task has its own step length, and 0 once it is done: none depends on another.
    length = signed.new_ones(tasks)
    for _ in range(_MOST_STEPS):
        change, moved, decrement = step(point, torch.sigmoid(-margins))
        trial = point.addcmul(change, length[:, None])
        trial_margins = margins.addcmul(moved, length[:, None])
        norm = (trial * (trial_margins if dual else trial)).sum(1)
        reached = softplus(-trial_margins).sum(1) + penalty / 2 * norm
        done = (decrement < tolerance * objective) | (length < 1e-4)
        better = (reached < objective) | done
        point = torch.where(better[:, None], trial, point)
        margins = torch.where(better[:, None], trial_margins, margins)
        objective = torch.where(better, reached, objective)
        length = torch.where(better, 1, length / 2).masked_fill(done, 0)
        if not length.any():
            break
    return (point[:, None].contiguous() @ signed)[:, 0] if dual else point


def fit_heads(x: Tensor, y: Tensor, penalty: float, tolerance: float = 1e-4) -> Tensor:
    """Minimises Σ ln(1 + exp(−y⟨w, x⟩)) + penalty·‖w‖²/2 for each task.

    x is (tasks, labels, features), y is (tasks, labels) in ±1, and the result is (tasks, features).
    Append a constant feature for an intercept. A task takes its last step when the objective is
    within about a share `tolerance` of its least, which that step roughly squares.
    """
    size = max(64, _CHUNK_VALUES // (x.shape[1] * min(x.shape[1:]))) if x.is_cpu else len(x)
    chunks = zip(x.split(size), y.split(size), strict=True)
    return torch.cat([_fit(part * signs[..., None], penalty, tolerance) for part, signs in chunks])
