"""ProtoNet: the nearest class mean, in an embedding that was trained for it."""

import numpy as np
from torch import Tensor

from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.learners.episodic.network_learner import SHARPNESS, NetworkLearner
from transferbounds.learners.protocols import Support


def prototype_head(support: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
    """The nearest mean as weights (tasks, width, classes) and biases (tasks, 1, classes)."""
    means = (shares @ support).mT
    return 2 * SHARPNESS * means, -SHARPNESS * means.square().sum(dim=1, keepdim=True)


class ProtoNet(NetworkLearner):
    def scores(self, support: Tensor, shares: Tensor, queries: Tensor) -> Tensor:
        weights, biases = prototype_head(support, shares)
        return queries @ weights + biases

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        return SHARPNESS * NearestMean().adapt(support, queries)
