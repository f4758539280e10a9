"""MAML: a network trained so that a few steps of descent on all its weights fit a new task.

As in ANIL, the head starts as the nearest class mean. Each task has its own copy of the weights.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from transferbounds.learners.episodic.anil import logit_slopes
from transferbounds.learners.episodic.network_learner import NetworkLearner
from transferbounds.learners.episodic.protonet import prototype_head


@contextmanager
def _twice_differentiable() -> Iterator[None]:
    """Turns off the fast kernels that a user's network may reach, and MAML cannot train through.

    Fused attention has no second derivative. cuDNN's recurrent layers have none either, and in
    evaluation mode they have no backward pass at all.
    """
    was_enabled = torch.backends.cudnn.enabled
    torch.backends.cudnn.enabled = False
    try:
        with sdpa_kernel(SDPBackend.MATH):
            yield
    finally:
        torch.backends.cudnn.enabled = was_enabled


class Maml(NetworkLearner):
    # Running statistics would not follow a task's adapted weights, and batch statistics would make
    # one query's score depend on the others.
    batch_norm = False
    stored_settings = ("inner_steps", "head_rate", "body_rate", "first_order")

    def embed(self, x: np.ndarray) -> np.ndarray:
        """The network depends on the task, so nothing can be done ahead."""
        return x

    def weights_per_task(self) -> int:
        return sum(weights.numel() for weights in self.parameters())

    def episode_loss(self, x: Tensor, shots: int) -> Tensor:
        return self._loss(x[None], shots)

    def _embedded(self, body: dict[str, Tensor], x: Tensor) -> Tensor:
        """(tasks, rows, width), where each task has its own weights."""

        def one(weights: dict[str, Tensor], rows: Tensor) -> Tensor:
            found: Tensor = torch.func.functional_call(self.backbone, weights, rows)
            return found

        if len(x) > 1 and not self.backbone.is_own:
            return torch.vmap(one)(body, x)
        # Recurrent layers have no rule for vmap, so a user's network takes one task at a time.
        tasks = (dict(zip(body, each, strict=True)) for each in zip(*body.values(), strict=True))
        with _twice_differentiable() if self.backbone.is_own else nullcontext():
            return torch.stack([*map(one, tasks, x)])

    def scores(self, support: Tensor, shares: Tensor, queries: Tensor) -> Tensor:
        second_order = torch.is_grad_enabled() and not self.rule["first_order"]
        with torch.enable_grad():
            moving = ((k, v) for k, v in self.backbone.named_parameters() if v.requires_grad)
            body = {name: each.expand(len(support), *each.shape) for name, each in moving}
            for index in range(int(self.rule["inner_steps"])):
                z = self._embedded(body, support)
                if index == 0:
                    weights, biases = prototype_head(z, shares)
                slopes = logit_slopes(z @ weights + biases, shares)
                # The network serves every class, so it descends their mean loss.
                classes = shares.sum(dim=(1, 2), keepdim=True)
                gradients = torch.autograd.grad(
                    z,
                    list(body.values()),
                    slopes @ weights.mT / classes,
                    retain_graph=True,
                    create_graph=second_order,
                    materialize_grads=True,
                )
                body = {
                    name: torch.add(each, gradient, alpha=-self.rule["body_rate"])
                    for (name, each), gradient in zip(body.items(), gradients, strict=True)
                }
                step = self.rule["head_rate"] * slopes
                weight_change, bias_change = z.mT @ step, step.sum(dim=1, keepdim=True)
                if not second_order:
                    weight_change, bias_change = weight_change.detach(), bias_change.detach()
                weights, biases = weights - weight_change, biases - bias_change
        return self._embedded(body, queries) @ weights + biases
