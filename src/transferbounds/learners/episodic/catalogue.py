"""Every N-way K-shot learner, by name. Only those that need torch import it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from transferbounds.learners.episodic.learned_metric import Metric
from transferbounds.learners.episodic.logistic_probe import LogisticProbe
from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.learners.episodic.settings import OwnNetwork
from transferbounds.learners.protocols import Fitted

if TYPE_CHECKING:
    from transferbounds.learners.episodic.network_learner import NetworkLearner

WITHOUT_NETWORK: dict[str, type[Fitted]] = {
    "frozen_mean": NearestMean,
    "frozen_logistic": LogisticProbe,
    "learned_metric": Metric,
}


def with_network() -> dict[str, type["NetworkLearner"]]:
    from transferbounds.learners.episodic.anil import Anil
    from transferbounds.learners.episodic.maml import Maml
    from transferbounds.learners.episodic.protonet import ProtoNet

    return {"protonet": ProtoNet, "anil": Anil, "maml": Maml}


def restore(
    name: str, arrays: Mapping[str, np.ndarray], own: OwnNetwork | None = None, device: str = "cpu"
) -> Fitted:
    """The model that gave these arrays. `own` is the user's network, if it was trained on one."""
    if name in WITHOUT_NETWORK:
        return WITHOUT_NETWORK[name].restore(arrays)
    return with_network()[name].restore(arrays, own).to(device)
