"""Adam for small steps.

It is torch's own fused kernel. Torch's classes around it cost more than a small step does, and
import the compiler, which takes nearly as long as importing torch.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adamw import adamw

_STATE = ("exp_avg", "exp_avg_sq", "step")


class FusedAdam:
    """AdamW on groups of tensors, each group with its own rate."""

    def __init__(
        self,
        groups: Sequence[Sequence[Tensor]],
        *,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        self._groups = [[part.requires_grad_() for part in group] for group in groups]
        self._betas, self._eps, self._decay = betas, eps, weight_decay
        self.state = {
            part: {
                name: part.new_zeros((), dtype=torch.float32)
                if name == "step"
                else torch.zeros_like(part)
                for name in _STATE
            }
            for group in self._groups
            for part in group
        }

    @torch.no_grad()
    def step(self, rates: Sequence[float]) -> None:
        """Moves the tensors that have a gradient, and clears it."""
        for group, rate in zip(self._groups, rates, strict=True):
            moved = [part for part in group if part.grad is not None]
            means, squares, steps = ([self.state[part][name] for part in moved] for name in _STATE)
            adamw(
                moved,
                [part.grad for part in moved if part.grad is not None],
                means,
                squares,
                [],
                steps,
                fused=True,
                amsgrad=False,
                beta1=self._betas[0],
                beta2=self._betas[1],
                lr=rate,
                weight_decay=self._decay,
                eps=self._eps,
                maximize=False,
            )
            for part in moved:
                part.grad = None
