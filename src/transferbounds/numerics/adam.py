"""AdamW with little overhead, for training whose steps are very small.

It calls torch's own fused kernel. Torch's optimiser classes take longer than such a step does, and
they import the compiler, which takes nearly as long as importing torch.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class FusedAdam:
    """AdamW on groups of tensors. Each group gets its own learning rate at every step.

    Args:
        groups: The tensors to train. They are set to require gradients.
        betas: The decay of the running means of the gradient and of its square.
        eps: Is added to the denominator, to avoid division by 0.
        weight_decay: The decoupled weight decay.

    Attributes:
        state: For each tensor, its two running means and its count of steps, under torch's names.
    """

    def __init__(
        self,
        groups: Sequence[Sequence[Tensor]],
        *,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
    ) -> None:
        self._groups = [[parameter.requires_grad_() for parameter in group] for group in groups]
        self._betas, self._eps, self._decay = betas, eps, weight_decay
        self.state = {
            parameter: {
                "exp_avg": torch.zeros_like(parameter),
                "exp_avg_sq": torch.zeros_like(parameter),
                "step": parameter.new_zeros((), dtype=torch.float32),
            }
            for group in self._groups
            for parameter in group
        }

    @torch.no_grad()
    def step(self, rates: Sequence[float]) -> None:
        """Updates each tensor that has a gradient, at its group's rate, and clears the gradient."""
        for group, rate in zip(self._groups, rates, strict=True):
            trained = [parameter for parameter in group if parameter.grad is not None]
            gradients = [parameter.grad for parameter in trained if parameter.grad is not None]
            means = [self.state[parameter]["exp_avg"] for parameter in trained]
            squares = [self.state[parameter]["exp_avg_sq"] for parameter in trained]
            steps = [self.state[parameter]["step"] for parameter in trained]
            adamw(
                trained,
                gradients,
                means,
                squares,
                [],  # The running maxima, which only AMSGrad keeps.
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
            for parameter in trained:
                parameter.grad = None
