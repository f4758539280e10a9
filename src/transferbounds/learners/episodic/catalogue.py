"""Every N-way K-shot learner, by name. Only those that train a network import torch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.device import running_on
from transferbounds.core.streams import stream
from transferbounds.learners.episodic.learned_metric import Metric
from transferbounds.learners.episodic.logistic_probe import LogisticProbe
from transferbounds.learners.episodic.metric_choice import fit_metric
from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.learners.episodic.settings import (
    EpisodeTraining,
    InnerLoop,
    OwnNetwork,
    WholeInnerLoop,
)
from transferbounds.learners.protocols import Fitted
from transferbounds.tasks.episodes import Classes, EpisodeSize

if TYPE_CHECKING:
    from transferbounds.learners.episodic.network_learner import NetworkLearner

# The simple ones come first, since the first wins a tie.
DESCRIPTIONS = {
    "frozen_mean": "picks the class whose labelled examples have the nearest mean",
    "frozen_logistic": "fits a logistic regression to the labelled examples",
    "learned_metric": "learns which differences matter, then compares an example with each class",
    "protonet": "trains a network to bring each class together, then picks the nearest class",
    "anil": "trains a network whose last layer is then fitted to the labelled examples",
    "maml": "trains a network that is then fine-tuned on the labelled examples",
}
# These take the features as they are, and learn nothing from the source classes.
FROZEN = ("frozen_mean", "frozen_logistic")
WITHOUT_NETWORK: dict[str, type[Fitted]] = {
    "frozen_mean": NearestMean,
    "frozen_logistic": LogisticProbe,
    "learned_metric": Metric,
}
# How `fewshot` trains each network. It trains for one shot, which then serves any number.
TRAINING = {"protonet": EpisodeTraining(), "anil": InnerLoop(), "maml": WholeInnerLoop()}


def with_network() -> dict[str, type["NetworkLearner"]]:
    """The learners that train a network."""
    from transferbounds.learners.episodic.anil import Anil
    from transferbounds.learners.episodic.maml import Maml
    from transferbounds.learners.episodic.protonet import ProtoNet

    return {"protonet": ProtoNet, "anil": Anil, "maml": Maml}


def learn(name: str, source: Classes, size: EpisodeSize, seed: int, device: str) -> Arrays:
    """What a learner with its usual settings learns from the source classes, for `restore`.

    It draws as the first replicate of a study does, so that both give the same model.
    """
    if name in FROZEN:
        return {}
    if name == "learned_metric":
        return fit_metric(source, size.ways, size.shots, stream(seed, "metric", 0)).arrays()
    with running_on(device) as chosen:
        rng = stream(seed, "network", 0)
        return with_network()[name].fit(source, TRAINING[name], rng, chosen).arrays()


def restore(
    name: str, arrays: Mapping[str, np.ndarray], own: OwnNetwork | None = None, device: str = "cpu"
) -> Fitted:
    """The model that gave these arrays. `own` is the user's network, if it was trained on one."""
    if name in WITHOUT_NETWORK:
        return WITHOUT_NETWORK[name].restore(arrays)
    return with_network()[name].restore(arrays, own).to(device)


@contextmanager
def restored(name: str, arrays: Mapping[str, np.ndarray], device: str) -> Iterator[Fitted]:
    """As `restore`. Within the block, a network runs at full precision on `device`."""
    if name in WITHOUT_NETWORK:
        yield restore(name, arrays)
        return
    with running_on(device) as chosen:
        yield restore(name, arrays, device=chosen)
