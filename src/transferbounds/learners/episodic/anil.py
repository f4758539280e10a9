"""ANIL: a network trained so that a few steps of descent on the head alone fit a new task.

The head starts as the nearest class mean and not from learned weights, which would fix the ways.
"""

from torch import Tensor

from transferbounds.learners.episodic.network_learner import NetworkLearner
from transferbounds.learners.episodic.protonet import prototype_head


def logit_slopes(logits: Tensor, shares: Tensor) -> Tensor:
    """The gradient of the support's loss with respect to its logits (tasks, labels, classes).

    The loss is each class's mean cross-entropy, summed over the classes. So one learning rate suits
    the head for any ways and shots. `shares` is as in `NetworkLearner.scores`.
    """
    present = shares.sum(dim=2)[:, None] > 0
    probabilities = logits.masked_fill(~present, -float("inf")).softmax(dim=2)
    return probabilities * shares.sum(dim=1)[..., None] - shares.mT


class Anil(NetworkLearner):
    stored_settings = ("inner_steps", "head_rate")

    def scores(self, support: Tensor, shares: Tensor, queries: Tensor) -> Tensor:
        weights, biases = prototype_head(support, shares)
        for _ in range(int(self.rule["inner_steps"])):
            step = self.rule["head_rate"] * logit_slopes(support @ weights + biases, shares)
            weights, biases = weights - support.mT @ step, biases - step.sum(dim=1, keepdim=True)
        return queries @ weights + biases
