"""A Gaussian prior and posterior over the shared weights, and over what each task adds to them.

Weights are written as centre + deviation · u, where the centre and the deviation are the prior's.
So the prior of u is always N(0, 1), and one learning rate suits every layer of every network.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from transferbounds.core.errors import InputError
from transferbounds.pac_bayes.network import Network
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pac_bayes.task_data import TaskData

# Training chooses each scale of the prior among the powers of √2 with these exponents, and the
# bound pays for the choice. A tensor that the data say little about can thus stay near its centre.
_EXPONENTS = range(-22, 10)
_LOG_STEP = math.log(2) / 2
# Where training starts: how far a task may move its class means, which have length 1; how far it
# may move a weight, in deviations of the shared prior; and the factor from cosines to logits.
_HEAD_SCALE, _ADAPT_SCALE, _SHARPNESS = 0.25, 0.0625, 8.0


@dataclass(frozen=True)
class Gaussian:
    """N(mean, exp(log_deviation)²), beside the prior N(0, 1). Sums run over the last axis."""

    mean: Tensor
    log_deviation: Tensor

    @classmethod
    def standard(cls, shape: tuple[int, ...], device: torch.device) -> Self:
        return cls(torch.zeros(shape, device=device), torch.zeros(shape, device=device))

    def __getitem__(self, index: Tensor) -> "Gaussian":
        return Gaussian(self.mean[index], self.log_deviation[index])

    def tensors(self) -> list[Tensor]:
        return [self.mean, self.log_deviation]

    def at(self, noise: Tensor) -> Tensor:
        """The draw that this standard normal noise stands for."""
        return torch.addcmul(self.mean, self.log_deviation.exp(), noise)

    @torch.no_grad()
    def kl(self) -> Tensor:
        """KL(self ‖ N(0, 1)), in float64."""
        mean, log_deviation = self.mean.double(), self.log_deviation.double()
        return ((mean.square() + torch.expm1(2 * log_deviation)) / 2 - log_deviation).sum(-1)

    @torch.no_grad()
    def add_kl_gradient(self, price: Tensor | float) -> None:
        """Adds the gradient of price · KL to that of each tensor."""
        slopes = self.mean, (2 * self.log_deviation).exp_().sub_(1)
        for tensor, slope in zip(self.tensors(), slopes, strict=True):
            tensor.grad = price * slope if tensor.grad is None else tensor.grad.add_(price * slope)

    @torch.no_grad()
    def draw(self, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """A draw with fresh noise, and ln(dQ/dP) at it, both in float64."""
        noise = torch.randn(self.mean.shape, generator=generator, dtype=torch.float64)
        noise, log_deviation = noise.to(self.mean.device), self.log_deviation.double()
        drawn = self.mean.double() + log_deviation.exp() * noise
        return drawn, ((drawn.square() - noise.square()) / 2 - log_deviation).sum(-1)


@dataclass(frozen=True)
class Prior:
    """Independent Gaussians over the shared weights. It must not have seen the scored rows."""

    centre: Tensor
    deviation: Tensor
    first_scale: float | None = None
    """Training multiplies each tensor's `deviation` by a scale that starts here. None fixes it."""

    @classmethod
    def around(cls, centre: Tensor, network: Network, first_scale: float) -> Self:
        """With deviations in proportion to the size of each tensor's values."""
        deviations = []
        for part in centre.split(network.sizes):
            size = float(part.square().mean().sqrt()) or len(part) ** -0.5
            deviations.append(torch.full_like(part, size))
        return cls(centre, torch.cat(deviations), first_scale)

    def to(self, device: str) -> "Prior":
        return Prior(self.centre.to(device), self.deviation.to(device), self.first_scale)


@dataclass(frozen=True)
class OffsetScales:
    """The prior of a task's offsets: first those of its class means, then any of the weights."""

    head: Tensor
    """The deviation of each number of a class mean."""
    sharpness: Tensor
    """The factor from cosines to logits, where a head is trained."""
    weights: Tensor | None = None
    """The deviation of each weight, if tasks adapt them."""

    def to(self, device: str) -> "OffsetScales":
        weights = None if self.weights is None else self.weights.to(device)
        return OffsetScales(self.head.to(device), self.sharpness.to(device), weights)


@dataclass(frozen=True)
class Draw:
    """One network from the posterior, with each task's offsets if heads are learned."""

    weights: Tensor
    log_ratio: float
    offsets: Tensor | None
    """(tasks, size), in deviations of their prior."""
    head_log_ratios: Tensor
    """(tasks,)"""


class Posterior:
    """What training moves: the Gaussians, and the scales of their priors."""

    def __init__(self, network: Network, prior: Prior, data: TaskData, recipe: Recipe) -> None:
        self.network, self.prior, self.recipe = network, prior, recipe
        device, weights = prior.centre.device, len(prior.centre)
        self._tasks = len(data)
        self.shared = Gaussian.standard((weights,), device)
        self.offsets: Gaussian | None = None
        if recipe.head == "learned":
            size = data.classes * network.width + (weights if recipe.adapt == "all" else 0)
            self.offsets = Gaussian.standard((len(data), size), device)
        first_scales = [prior.first_scale or 1.0] * len(network.sizes)
        self.log_scales = torch.tensor(first_scales, device=device).log()
        self.log_head_scale = torch.tensor(_HEAD_SCALE, device=device).log()
        self.log_adapt_scale = torch.tensor(_ADAPT_SCALE, device=device).log()
        self.log_sharpness = torch.tensor(_SHARPNESS, device=device).log()

    def scales(self) -> list[Tensor]:
        """The scales that the data choose and that the certified classifier depends on."""
        if self.recipe.fixed_scales:
            return []
        chosen = [] if self.prior.first_scale is None else [self.log_scales]
        if self.offsets is not None:
            chosen.append(self.log_head_scale)
        if self.recipe.adapt == "all":
            chosen.append(self.log_adapt_scale)
        if self.sharpness_matters:
            chosen.append(self.log_sharpness)
        return chosen

    @property
    def sharpness_matters(self) -> bool:
        """Sharpness changes no answer, unless it steers the rule that learns a new task's head."""
        return self.offsets is not None and self.recipe.covers == "new"

    @property
    def choices(self) -> int:
        """The number of priors that the scales are chosen from."""
        return int(len(_EXPONENTS) ** sum(scale.numel() for scale in self.scales()))

    @torch.no_grad()
    def fix_scales(self) -> None:
        """Moves each scale to the nearest of the values that are paid for, and keeps it there."""
        for scale in self.scales():
            exponent = (scale / _LOG_STEP).round().clamp(_EXPONENTS[0], _EXPONENTS[-1])
            scale.requires_grad_(False).copy_(exponent * _LOG_STEP)

    def freeze(self) -> None:
        """Ends training. Networks may be drawn for a certificate only after this."""
        self.fix_scales()
        tensors = [*self.shared.tensors(), self.log_sharpness]
        for tensor in tensors + (self.offsets.tensors() if self.offsets else []):
            if not tensor.requires_grad_(False).isfinite().all():
                raise InputError("Training diverged. Lower `learning_rate`, or scale the input.")

    def deviation(self) -> Tensor:
        """The prior's standard deviation of each shared weight."""
        scales = zip(self.log_scales.exp().unbind(), self.network.sizes, strict=True)
        return torch.cat([scale.expand(size) for scale, size in scales]).mul_(self.prior.deviation)

    def weights(self, standard: Tensor) -> Tensor:
        """The shared weights that lie `standard` deviations from the prior's centre."""
        return (self.prior.centre + self.deviation() * standard).float()

    @contextmanager
    def training_weights(self, noise: Tensor, price: float) -> Iterator[Tensor]:
        """The shared weights at this noise. Call `backward` on their loss within the block.

        Afterwards the posterior has the gradient of that loss plus price · KL. This is the chain
        rule written out, since autograd would pass over all weights twice as often.
        """
        mean, log_deviation = self.shared.tensors()
        with torch.no_grad():
            deviation, spread = self.deviation(), log_deviation.exp()
            standard = torch.addcmul(mean, spread, noise)
            weights = torch.addcmul(self.prior.centre, deviation, standard)
        yield weights.requires_grad_()
        assert weights.grad is not None, "the block has called backward"
        with torch.no_grad():
            slope, sizes = weights.grad.mul_(deviation), self.network.sizes
            if self.log_scales.requires_grad:
                parts = zip(slope.split(sizes), standard.split(sizes), strict=True)
                by_scale = torch.stack([torch.dot(*part) for part in parts])
                # Offsets to the weights are in the same units, and may have left a gradient.
                earlier = self.log_scales.grad
                self.log_scales.grad = by_scale if earlier is None else by_scale + earlier
            by_spread = torch.mul(slope, noise, out=standard).add_(spread, alpha=price)
            log_deviation.grad = by_spread.mul_(spread).sub_(price)
            mean.grad = slope.add_(mean, alpha=price)

    def offset_scales(self) -> OffsetScales:
        head, adapt = self.log_head_scale.exp(), self.log_adapt_scale.exp()
        weights = adapt * self.deviation() if self.recipe.adapt == "all" else None
        return OffsetScales(head / math.sqrt(self.network.width), self.log_sharpness.exp(), weights)

    def head_kl(self) -> Tensor:
        """(tasks,) The KL of each task's offsets, on the CPU. It is 0 for class means."""
        if self.offsets is None:
            return torch.zeros(self._tasks, dtype=torch.float64)
        return self.offsets.kl().cpu()

    @torch.no_grad()
    def draw(self, generator: torch.Generator) -> Draw:
        standard, log_ratio = self.shared.draw(generator)
        if self.offsets is None:
            return Draw(self.weights(standard), float(log_ratio), None, self.head_kl())
        offsets, head_log_ratios = self.offsets.draw(generator)
        return Draw(
            self.weights(standard), float(log_ratio), offsets.float(), head_log_ratios.cpu()
        )

    @torch.no_grad()
    def as_prior(self) -> Prior:
        """This posterior over the shared weights, as the prior for other data."""
        deviation = self.deviation() * self.shared.log_deviation.exp()
        return Prior(self.weights(self.shared.mean), deviation)
