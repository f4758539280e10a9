"""Training on episodes of the source classes, with random changes to images."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import AdamW

from transferbounds.core.errors import InputError
from transferbounds.learners.episodic.settings import EpisodeTraining
from transferbounds.numerics.resuming import Resumable
from transferbounds.tasks.episodes import Classes, draw_episode, members_of

# The share of the steps over which the learning rate rises.
_WARM_UP = 0.15
# The symmetries of a square. The first four keep any rectangle's shape.
_SYMMETRIES = np.array(
    [
        np.diag([across, down])[::order]
        for order in (1, -1)
        for across in (1, -1)
        for down in (1, -1)
    ]
)


def symmetries(image: tuple[int, ...]) -> int:
    """In how many ways an image of this shape can be turned and mirrored, and keep it."""
    return 8 if image[1] == image[2] else 4


def resampled(images: Tensor, turns: np.ndarray, jitter: float, rng: np.random.Generator) -> Tensor:
    """Turns or mirrors each of (rows, channels, height, width), and distorts it a little."""
    maps = _SYMMETRIES[turns] @ (np.eye(2, 3) + rng.uniform(-jitter, jitter, (len(images), 2, 3)))
    grid = functional.affine_grid(torch.from_numpy(maps).to(images), [*images.shape], False)
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)


def _episodes(
    pool: Classes, settings: EpisodeTraining, rng: np.random.Generator, device: torch.device
) -> Callable[[], Tensor]:
    """A function that draws one episode, as (rows of a class, ways, inputs)."""
    turns = symmetries(pool.image) if pool.image and settings.turned_classes else 1
    # Each turn of a class counts as a class of its own. Row r under turn t has the number
    # r + t * (rows in the pool).
    members = [rows + turn * len(pool.y) for rows in members_of(pool.y) for turn in range(turns)]
    ways, each = min(settings.ways, len(members)), settings.shots + settings.queries
    smallest = min(map(len, members))
    if smallest <= settings.shots:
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
        loss = loss_of(episode(), settings.shots)
        if not loss.isfinite():
            raise InputError(f"Training diverged at step {step + 1}. Lower the source's rates.")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
