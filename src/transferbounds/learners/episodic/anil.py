"""ANIL: a network trained so that a few steps of descent on the head alone fit a new task.

The head starts as the nearest class mean and not from learned weights, which would fix the ways.
"""

from torch import Tensor

from transferbounds.learners.episodic.network_learner import NetworkLearner
from transferbounds.learners.episodic.protonet import prototype_head


def logit_slopes(logits: Tensor, shares: Tensor) -> Tensor:
    """The gradient, in the support's logits, of the sum over classes of their mean cross-entropy.

    With that sum, one rate suits the head for any ways and shots.
    """
    present = shares.sum(dim=2)[:, None] > 0
    chances = logits.masked_fill(~present, -float("inf")).softmax(dim=2)
    return chances * shares.sum(dim=1)[..., None] - shares.mT


class Anil(NetworkLearner):
    kept = ("inner_steps", "head_rate")

    def scores(self, support: Tensor, shares: Tensor, queries: Tensor) -> Tensor:
        weights, biases = prototype_head(support, shares)
        for _ in range(int(self.rule["inner_steps"])):
            step = self.rule["head_rate"] * logit_slopes(support @ weights + biases, shares)
            weights, biases = weights - support.mT @ step, biases - step.sum(dim=1, keepdim=True)
        return queries @ weights + biases
