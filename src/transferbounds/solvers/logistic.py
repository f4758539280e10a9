"""Ridge logistic regression for many tasks at once."""

import torch
from torch import Tensor


def fit_heads(x: Tensor, y: Tensor, penalty: float, tolerance: float = 1e-3) -> Tensor:
    """Minimises Σ ln(1 + exp(−y⟨w, x⟩)) + penalty·‖w‖²/2 for each task, by Newton's method.

    x is (tasks, labels, features), y is (tasks, labels) in ±1, and the result is (tasks, features).
    Append a constant feature for an intercept.
    """
    signed = x * y[..., None]
    weights = x.new_zeros(len(x), x.shape[2], 1)
    ridge = penalty * torch.eye(x.shape[2], dtype=x.dtype, device=x.device)
    for _ in range(50):
        wrong = torch.sigmoid(-signed @ weights)
        gradient = penalty * weights - signed.mT @ wrong
        hessian = (signed * (wrong * (1 - wrong))).mT @ signed + ridge
        step = torch.cholesky_solve(gradient, torch.linalg.cholesky_ex(hessian).L)
        weights = weights - step
        if (gradient * step).sum(1).max() < tolerance**2:
            break
    return weights[..., 0]
