"""Trains a posterior on a bound.

The error has no gradient, so each step descends on the cross-entropy, scaled to the size of the
error, plus each KL times its price. A price is the error that the bound would trade for one nat.
Prices change slowly, so the bound is differentiated only now and then, and costs a step nothing.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from transferbounds.core.errors import InputError
from transferbounds.core.progress import progress
from transferbounds.numerics.adam import FusedAdam
from transferbounds.pac_bayes.heads import (
    block_features,
    class_scores,
    cross_entropies,
    error_rates,
    redealt,
    split_offsets,
)
from transferbounds.pac_bayes.network import differentiable
from transferbounds.pac_bayes.objectives import Objective
from transferbounds.pac_bayes.posterior import Posterior
from transferbounds.pac_bayes.task_data import Block, TaskData

_STEPS_BETWEEN_PRICES = 25
# Shares of all steps. The learning rate rises over the first, and falls to 0 over the second.
_RATE_RISES, _RATE_FALLS = 0.05, 0.7
# The prices rise from 0 over this share. At full price from the start, a posterior can fall back
# to its prior before it has learned anything.
_PRICES_RISE = 0.3
# The prior's scales are fixed after this share, so that the posterior can settle around them.
_SCALES_MOVE = 0.6
_SCALE_RATE = 0.25
_LEAST_QUERIES = 32
_MOST_DEALINGS = 4


@dataclass(frozen=True)
class Prices:
    """What one nat of each KL costs, in units of the cross-entropy."""

    shared: float
    heads: Tensor
    """(tasks, 1)"""


class Trainer:
    """The state of one training run."""

    def __init__(self, posterior: Posterior, data: TaskData, seed: int) -> None:
        self.posterior, self.data = posterior, data
        self._device = posterior.prior.centre.device
        self._sampler = torch.Generator().manual_seed(seed)
        self._noise = torch.Generator(self._device).manual_seed(seed + 1)
        self._unused_noise: Tensor | None = None
        recipe, most = posterior.recipe, int(data.scored.max())
        self._queries = min(most, recipe.batch, max(_LEAST_QUERIES, 3 * data.labels // 2))
        self._tasks = min(len(data), max(1, recipe.batch // (data.labels + self._queries)))
        self._takes_all_rows = self._queries == most == int(data.scored.min())
        self._waiting = torch.zeros(0, dtype=torch.long)
        moving = [*posterior.shared.tensors()]
        moving += posterior.offsets.tensors() if posterior.offsets else []
        scales = posterior.scales()
        if not posterior.sharpness_matters:
            scales.append(posterior.log_sharpness)
        # One task's offsets move a mean over k tasks by 1/k, which the usual epsilon would drown.
        self._optimiser = FusedAdam([moving, scales], betas=(0.9, 0.99), eps=1e-14)

    def _block(self) -> Block:
        """The next few tasks, each with its whole support and some of its other rows."""
        if len(self._waiting) < self._tasks:
            self._waiting = torch.randperm(len(self.data), generator=self._sampler)
        tasks, self._waiting = self._waiting.tensor_split([self._tasks])
        if self._takes_all_rows:
            return self.data.block(tasks)
        labels = self.data.labels
        shares = torch.rand((len(tasks), self._queries), generator=self._sampler)
        queries = labels + (shares * self.data.scored[tasks, None]).long()
        support = torch.arange(labels).expand(len(tasks), -1)
        return self.data.block(tasks, torch.cat([support, queries], dim=1))

    def _normal(self, like: Tensor) -> Tensor:
        return torch.randn(like.shape, generator=self._noise, device=self._device)

    def _shared_noise(self) -> Tensor:
        """Every second step takes the last noise negated, so that much of its effect cancels."""
        if self._unused_noise is None:
            self._unused_noise = self._normal(self.posterior.shared.mean)
            return self._unused_noise
        noise, self._unused_noise = self._unused_noise.neg_(), None
        return noise

    def _losses(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """The cross-entropy and the error of one drawn network on one batch."""
        posterior, network, block = self.posterior, self.posterior.network, self._block()
        moved = own_weights = None
        if posterior.offsets is not None:
            offsets = posterior.offsets[block.tasks]
            drawn = offsets.at(self._normal(offsets.mean))
            moved, own_weights = split_offsets(drawn, posterior.offset_scales(), network.width)
        features = block_features(network, weights, self.data.x[block.rows], own_weights)
        y = block.y
        if (dealings := min(posterior.recipe.dealings, _MOST_DEALINGS)) > 1:
            y = y.repeat(dealings, 1)
            features = redealt(features.repeat(dealings, 1, 1), y, self._sampler)
        support_y, query_y = y.to(self._device).tensor_split([self.data.labels], dim=1)
        scores = class_scores(features, support_y, self.data.classes, moved)
        loss = cross_entropies(posterior.log_sharpness.exp() * scores, query_y).mean()
        return loss, error_rates(scores.detach(), query_y).mean()

    def step(self, rate: float, prices: Prices) -> Tensor:
        """One step of Adam. Returns the batch's cross-entropy and its error."""
        with self.posterior.training_weights(self._shared_noise(), prices.shared) as weights:
            loss, error = self._losses(weights)
            loss.backward()
        if self.posterior.offsets is not None:
            self.posterior.offsets.add_kl_gradient(prices.heads)
        self._optimiser.step([rate, _SCALE_RATE * rate])
        return torch.stack([loss.detach().double(), error])


def _slopes(
    objective: Objective, posterior: Posterior, data: TaskData, error: float
) -> tuple[float, Tensor | None]:
    """The bound, and the error that it trades for a nat: of the shared KL, then of each head's."""
    empirical = torch.tensor(error, dtype=torch.float64)
    inputs = [part.requires_grad_() for part in (empirical, posterior.shared.kl().cpu())]
    inputs.append(posterior.head_kl().requires_grad_())
    bound = objective(
        empirical=inputs[0],
        kl=inputs[1],
        head_kl=inputs[2],
        tasks=len(data),
        rows=int(data.scored.sum()) // len(data),
        delta=posterior.recipe.delta,
    )
    if not isinstance(bound, Tensor) or bound.numel() != 1 or not bound.requires_grad:
        raise InputError(
            "The objective must return one number, computed in torch from `empirical` and the KLs."
        )
    by_error, by_kl, by_heads = torch.autograd.grad(bound, inputs, materialize_grads=True)
    slopes = torch.cat([by_kl[None], by_heads]) / by_error
    # A bound that has reached its ceiling is flat, and says nothing about prices.
    is_flat = not (by_error > 0 and slopes.isfinite().all())
    return float(bound.detach()), None if is_flat else slopes


def train(posterior: Posterior, data: TaskData, objective: Objective | None, seed: int) -> None:
    """Moves the posterior to minimise the objective, or without one the error alone.

    Afterwards its prior's scales are among those that `posterior.choices` counts.
    """
    recipe, device = posterior.recipe, posterior.prior.centre.device
    steps, trainer = recipe.steps_for(len(data.rows)), Trainer(posterior, data, seed)
    # Until the bound has a slope, a nat costs what it does in the simplest bounds.
    per_row = 1 / float(data.scored.sum())
    slopes = torch.full((1 + len(data),), per_row, dtype=torch.float64)
    slopes[0] = per_row if recipe.covers == "seen" else 1 / len(data)
    prices = Prices(0.0, torch.zeros((len(data), 1), device=device))
    recent: list[Tensor] = []
    # A short run sets its prices more often, or it would end before the KL had cost anything.
    between_prices = min(_STEPS_BETWEEN_PRICES, max(2, steps // 12))
    note, title = "", "Training the posterior" if objective else "Training the prior"
    with differentiable(posterior.network.module), progress(title, steps) as counter:
        for step in range(steps):
            done = step / steps
            if step == int(_SCALES_MOVE * steps):
                posterior.fix_scales()
            rate = min((step + 1) / (_RATE_RISES * steps), 1, (1 - done) / _RATE_FALLS)
            recent.append(trainer.step(recipe.learning_rate * rate, prices))
            if len(recent) == between_prices:
                loss, error = torch.stack(recent).mean(0).tolist()
                recent, note = [], f"error {error:.3f}"
                if objective is not None:
                    # A few batches without a mistake do not show that the error is 0.
                    error = min(max(error, 1e-3), 1 - 1e-3)
                    bound, found = _slopes(objective, posterior, data, error)
                    slopes = slopes if found is None else found
                    price = slopes * min(1, done / _PRICES_RISE) * _loss_per_error(loss, error)
                    prices = Prices(float(price[0]), price[1:, None].float().to(device))
                    note += f", objective {bound:.3f}"
            counter.advance(note=note)
    posterior.freeze()


def _loss_per_error(loss: float, error: float) -> float:
    """How much the cross-entropy moves for each unit that the error does; about 3."""
    return min(max(loss / error, 1.5), 5.0)
