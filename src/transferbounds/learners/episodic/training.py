"""Training on episodes of the source classes."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import AdamW

from transferbounds.core.errors import InputError
from transferbounds.learners.episodic.augmentation import resampled, symmetries
from transferbounds.learners.episodic.settings import EpisodeTraining
from transferbounds.numerics.resuming import Resumable
from transferbounds.tasks.episodes import Classes, draw_episode, members_of

_WARM_UP = 0.15


def _episodes(
    pool: Classes, settings: EpisodeTraining, rng: np.random.Generator, device: torch.device
) -> Callable[[], Tensor]:
    """Each call draws one, as (rows of a class, ways, inputs)."""
    turns = symmetries(pool.image) if pool.image and settings.turned_classes else 1
    # A turned class has the numbers of its rows, plus a multiple of the pool's size.
    members = [rows + turn * len(pool.y) for rows in members_of(pool.y) for turn in range(turns)]
    ways, each = min(settings.ways, len(members)), settings.shots + settings.queries
    if (smallest := min(map(len, members))) <= settings.shots:
        raise InputError(
            f"A source class has {smallest} examples, and training for {settings.shots} shots "
            f"needs {settings.shots + 1}. Lower source.shots, or raise factory.min_examples."
        )

    def draw() -> Tensor:
        turn, rows = np.divmod(draw_episode(members, ways, each, rng, settings.shots), len(pool.y))
        x = torch.tensor(pool.x[rows], dtype=torch.float32, device=device)
        if pool.image and (settings.jitter or turns > 1):
            x = resampled(x.view(-1, *pool.image), turn, settings.jitter, rng)
        return x.reshape(each, ways, -1)

    return draw


def train(
    model: nn.Module,
    loss_of: Callable[[Tensor, int], Tensor],
    pool: Classes,
    settings: EpisodeTraining,
    rng: np.random.Generator,
    run: Resumable,
) -> None:
    """`loss_of(episode, shots)` is minimised over the model's weights, on their device."""
    weights = [each for each in model.parameters() if each.requires_grad]
    optimiser = AdamW(weights, weight_decay=settings.weight_decay, fused=True)
    rate = settings.highest_rate(pool.x.shape[1], bool(pool.image))
    episode = _episodes(pool, settings, rng, weights[0].device)
    for step in run.steps(settings.steps, model.state_dict(), optimiser, rng):
        done = (step + 0.5) / settings.steps
        falling = (1 + math.cos(math.pi * max(0, done - _WARM_UP) / (1 - _WARM_UP))) / 2
        optimiser.param_groups[0]["lr"] = rate * min(done / _WARM_UP, falling)
        if not (loss := loss_of(episode(), settings.shots)).isfinite():
            raise InputError(f"Training diverged at step {step + 1}. Lower the source's rates.")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
