"""Classifies a task's rows by the nearest class mean of its support, and counts the mistakes."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from transferbounds.core.errors import InputError
from transferbounds.pac_bayes.network import Network
from transferbounds.pac_bayes.posterior import OffsetScales
from transferbounds.pac_bayes.task_data import PADDING, UNKNOWN, Block, TaskData, dealt

# The score of a class that a task does not have. It is far below any cosine, and yet finite,
# which keeps gradients free of NaN.
_ABSENT = -1e4


def block_features(
    network: Network, weights: Tensor, x: Tensor, own_weights: Tensor | None = None
) -> Tensor:
    """(tasks, rows, width) for inputs (tasks, rows, ...). Each task adds its `own_weights`.

    `weights` is one vector for all tasks, or a row for each.
    """
    if own_weights is not None:
        weights = weights + own_weights
    if weights.ndim == 1:
        return network.features(weights, x.flatten(0, 1)).unflatten(0, x.shape[:2])
    tasks = zip(weights, x, strict=True)
    return torch.stack([network.features(own, rows) for own, rows in tasks])


def split_offsets(
    offsets: Tensor | None, scales: OffsetScales | None, width: int
) -> tuple[Tensor | None, Tensor | None]:
    """What tasks add to their class means (tasks, classes, width), and to the weights."""
    if offsets is None or scales is None:
        return None, None
    if scales.weights is None:
        return (scales.head * offsets).unflatten(1, (-1, width)), None
    head, weights = offsets.tensor_split([-len(scales.weights)], dim=1)
    return (scales.head * head).unflatten(1, (-1, width)), scales.weights * weights


def class_scores(
    features: Tensor, support_y: Tensor, classes: int, moved: Tensor | None = None
) -> Tensor:
    """(tasks, queries, classes): the cosine of each query with each class mean of the support.

    `features` has the support first, and `support_y` is (tasks, labels). `moved` is added to the
    class means once they have length 1.
    """
    support, queries = features.tensor_split([support_y.shape[1]], dim=1)
    members = support_y[:, None, :] == torch.arange(classes, device=features.device)[:, None]
    means = normalize(members.to(features.dtype) @ support, dim=-1)
    scores = queries @ (means if moved is None else means + moved).mT
    return scores.masked_fill(~members.any(-1)[:, None, :], _ABSENT)


def error_rates(scores: Tensor, y: Tensor) -> Tensor:
    """(tasks,) The share of wrong answers. A class that the support lacks is always wrong."""
    real = y != PADDING
    wrong = (scores.argmax(-1) != y) & real
    return wrong.sum(1).double() / real.sum(1)


def cross_entropies(logits: Tensor, y: Tensor) -> Tensor:
    """(tasks,) The loss that stands in for the error in training."""
    known = y.clamp(min=UNKNOWN)
    return cross_entropy(logits.mT, known, ignore_index=UNKNOWN, reduction="none").mean(1)


def redealt(features: Tensor, y: Tensor, generator: torch.Generator) -> Tensor:
    """The same features, with each task's rows of one class in another order."""
    order = dealt(y, generator).to(features.device)
    return features.take_along_dim(order[..., None], dim=1)


@torch.no_grad()
def block_errors(
    features: Tensor, block: Block, data: TaskData, moved: Tensor | None = None
) -> Tensor:
    """(tasks,) The error of each task on its rows beyond the support, on the CPU."""
    if not features.isfinite().all():
        raise InputError(
            "The network gives features that are NaN or infinite. Scale its input, or lower "
            "`learning_rate`."
        )
    support_y, query_y = block.y.to(features.device).tensor_split([data.labels], dim=1)
    return error_rates(class_scores(features, support_y, data.classes, moved), query_y).cpu()


@torch.no_grad()
def task_errors(
    network: Network,
    weights: Tensor,
    data: TaskData,
    *,
    offsets: Tensor | None = None,
    scales: OffsetScales | None = None,
    dealings: int = 1,
    seed: int = 0,
) -> Tensor:
    """(tasks,) The exact error of one network on each task's rows beyond its support.

    With several `dealings` it is the mean over as many orders of the rows, which `seed` fixes.
    """
    errors = torch.zeros(len(data), dtype=torch.float64)
    generator = torch.Generator().manual_seed(seed)
    for block in data.blocks():
        own = None if offsets is None else offsets[block.tasks]
        moved, own_weights = split_offsets(own, scales, network.width)
        features = block_features(network, weights, data.x[block.rows], own_weights)
        errors[block.tasks] = block_errors(features, block, data, moved)
        for _ in range(dealings - 1):
            errors[block.tasks] += block_errors(redealt(features, block.y, generator), block, data)
    return errors / dealings
