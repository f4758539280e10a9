"""Fine-tunes a pretrained model's last layers, so that one example tells its class from others.

The model stays in evaluation mode throughout. So it draws no random numbers, batch normalisation
keeps its pretrained statistics, and an item's features never depend on the rest of its batch.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from transferbounds.core.errors import InputError
from transferbounds.features.pretrained.embedder import Embedder
from transferbounds.features.pretrained.last_layers import last_layers
from transferbounds.numerics.resuming import Resumable
from transferbounds.tasks.episodes import draw_episode, members_of

# A logit is minus this factor times a squared distance, relative to the batch's mean one.
SHARPNESS = 10.0
# Texts are padded in chunks of this many, so that one long text does not lengthen all.
_PADDED_TOGETHER = 16


class Schedule(NamedTuple):
    layers: int
    steps: int
    learning_rate: float
    # A step takes `each` examples of `ways` classes.
    ways: int
    each: int


def one_shot_loss(features: Tensor) -> Tensor:
    """The cross-entropy of the nearest example, for `features` (each, ways, width).

    Every row is the support of the others once. The features' origin and scale do not matter.
    """
    each, ways, _ = features.shape
    x = features.flatten(0, 1)
    x = x - x.mean(dim=0)
    squares = x.square().sum(dim=1)
    distances = (squares[:, None] + squares - 2 * x @ x.T) / (2 * squares.mean()).clamp_min(1e-30)
    logits = -SHARPNESS * distances.view(each, ways, each, ways).transpose(1, 2)
    others = ~torch.eye(each, dtype=torch.bool, device=x.device)
    wanted = torch.arange(ways, device=x.device).repeat(each * (each - 1))
    return functional.cross_entropy(logits[others].flatten(0, 1), wanted)


def _forward(model: Embedder, items: Sequence[Any]) -> Tensor:
    order = model.order(items)
    parts = np.split(order, range(_PADDED_TOGETHER, len(order), _PADDED_TOGETHER))
    found = torch.cat([model(model.prepare([items[row] for row in part])) for part in parts])
    return found[np.argsort(order).tolist()]


def _require_finite(values: Tensor) -> None:
    if not values.isfinite().all():
        raise InputError("Fine-tuning gave NaN or an infinite value. Lower `learning_rate`.")


def tune(
    model: Embedder,
    items: Sequence[Any],
    y: np.ndarray,
    plan: Schedule,
    rng: np.random.Generator,
    run: Resumable,
) -> dict[str, np.ndarray]:
    """Trains `model` in place, and returns the weights that changed.

    Only one step's items are open at a time.
    """
    model.eval().requires_grad_(False)
    moving = last_layers(model, lambda: _forward(model, [items[0]]), plan.layers)
    optimiser = torch.optim.Adam([each.requires_grad_() for each in moving.values()])
    members = members_of(y)
    ways = min(plan.ways, len(members))
    for step in run.steps(plan.steps, moving, optimiser, rng):
        # Up over the first tenth of the steps, and down to 0 after the last.
        share = min(10 * (step + 1) / plan.steps, 1 - step / plan.steps)
        optimiser.param_groups[0]["lr"] = plan.learning_rate * share
        rows = draw_episode(members, ways, plan.each, rng)
        features = _forward(model, [items[row] for row in rows])
        loss = one_shot_loss(features.unflatten(0, (plan.each, ways)))
        _require_finite(loss)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    with torch.no_grad():
        _require_finite(_forward(model, [items[0]]).square())
    # A part may run and yet not reach the features, as BERT's pooler does.
    changed = {name: each for name, each in moving.items() if each.grad is not None}
    return {name: each.detach().cpu().numpy() for name, each in changed.items()}


@torch.no_grad()
def set_weights(model: Embedder, weights: Mapping[str, np.ndarray]) -> None:
    """Puts the weights that `tune` returned into a fresh copy of the model."""
    own = dict(model.named_parameters())
    for name, values in weights.items():
        if name not in own or own[name].shape != values.shape:
            raise InputError(
                f"The encoder has no weights {name!r} of the shape {values.shape}. If its library "
                "has changed since they were learned, delete the source's result and run again."
            )
        own[name].copy_(torch.tensor(values))
