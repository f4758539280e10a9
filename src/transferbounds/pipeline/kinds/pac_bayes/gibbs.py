"""The loss of a dense network whose weights are independent Gaussians: its Gibbs risk.

`means` holds a tensor (replicates, tasks or 1, fan_in + 1, units) for each layer, with the bias in
the last row, and `noise` is the standard deviation of every weight. `x` is (replicates, tasks,
samples, inputs). `y` and every result are (replicates, tasks, samples).

Given its input a, a unit's sum is N(<mean, a>, noise²·(‖a‖² + 1)), independently of the other
units. So the sums are drawn or integrated, never the weights.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

MAX_EXACT_UNITS = 6


def _sign(sums: Tensor) -> Tensor:
    return (sums >= 0).to(sums.dtype) * 2 - 1


_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sign": _sign,
    "relu": torch.relu,
    "tanh": torch.tanh,
}


def _sums(weights: Tensor, inputs: Tensor) -> Tensor:
    """(replicates, tasks, fan_in, samples) to (replicates, tasks, units, samples)."""
    return (
        torch.einsum("...iu,...is->...us", weights[..., :-1, :], inputs) + weights[..., -1, :, None]
    )


def _length(inputs: Tensor) -> Tensor:
    return (inputs.square().sum(-2, keepdim=True) + 1).sqrt()


def _mean_sign(sums: Tensor, deviation: Tensor | float) -> Tensor:
    return torch.erf(sums / (math.sqrt(2) * deviation))


@dataclass(frozen=True)
class GibbsNetwork:
    """The 0-1 loss on labels ±1 or, given `clip`, the regression loss min(1, (error / clip)²)."""

    activation: str
    noise: float = 1.0
    clip: float | None = None

    def is_exact(self, hidden: Sequence[int]) -> bool:
        """Whether `exact_loss` serves hidden layers of these widths."""
        narrow = len(hidden) == 1 and hidden[0] <= MAX_EXACT_UNITS
        return narrow and self.activation == "sign" and self.clip is None

    def exact_loss(self, means: Sequence[Tensor], x: Tensor, y: Tensor) -> Tensor:
        """The expected 0-1 loss of one sign layer, summed over its 2^units patterns.

        The expectation of a sign unit by erf is due to Letarte et al. (2019).
        """
        hidden, head = means
        units = hidden.shape[-1]
        fires = (1 + _mean_sign(_sums(hidden, x.mT), self.noise * _length(x.mT))) / 2
        places = 2 ** torch.arange(units - 1, -1, -1, device=x.device)
        bits = torch.arange(2**units, device=x.device) // places[:, None] % 2
        patterns = (2 * bits - 1).to(x.dtype)
        output = _mean_sign(_sums(head, patterns), self.noise * math.sqrt(units + 1)).mT
        for chance in fires.split(1, dim=-2):
            silent, firing = output.chunk(2, dim=-2)
            output = torch.lerp(silent, firing, chance)
        return (1 - y * output.squeeze(-2)) / 2

    def sampled_loss(
        self, means: Sequence[Tensor], x: Tensor, y: Tensor, generator: torch.Generator
    ) -> Tensor:
        """An unbiased estimate in [0, 1], with an independent network for every example."""
        values = x.mT
        for layer in means[:-1]:
            values = _ACTIVATIONS[self.activation](self._draw(layer, values, generator))
        if self.clip is not None:
            return self._loss(self._draw(means[-1], values, generator).squeeze(-2), y)
        output = _mean_sign(_sums(means[-1], values), self.noise * _length(values))
        return (1 - y * output.squeeze(-2)) / 2

    def training_loss(
        self, means: Sequence[Tensor], x: Tensor, y: Tensor, generator: torch.Generator
    ) -> Tensor:
        """A loss with useful gradients. It may be an approximation, so it certifies nothing."""
        if self.is_exact([layer.shape[-1] for layer in means[:-1]]):
            return self.exact_loss(means, x, y)
        if self.activation != "sign":
            return self.sampled_loss(means, x, y, generator)
        # A drawn sign has no gradient, so each sum is treated as a Gaussian with its own moments.
        sums, deviation = _sums(means[0], x.mT), self.noise * _length(x.mT)
        for layer in means[1:]:
            signs = _mean_sign(sums, deviation)
            spread = layer[..., :-1, :].square().mT @ (1 - signs.square())
            sums, deviation = _sums(layer, signs), (spread + self.noise**2 * layer.shape[-2]).sqrt()
        if self.clip is not None:
            square = (
                (sums.squeeze(-2) - y).square() + deviation.squeeze(-2).square()
            ) / self.clip**2
            return torch.tanh(square)
        return (1 - y * _mean_sign(sums, deviation).squeeze(-2)) / 2

    def features(self, layers: Sequence[Tensor], x: Tensor) -> Tensor:
        """(replicates, tasks, samples, units) after these layers, taken as they are: no noise."""
        values = x.mT
        for layer in layers:
            values = _ACTIVATIONS[self.activation](_sums(layer, values))
        return values.mT

    def fixed_loss(self, layers: Sequence[Tensor], x: Tensor, y: Tensor) -> Tensor:
        """The loss of the network with exactly these weights."""
        return self._loss(_sums(layers[-1], self.features(layers[:-1], x).mT).squeeze(-2), y)

    def _draw(self, layer: Tensor, inputs: Tensor, generator: torch.Generator) -> Tensor:
        sums = _sums(layer, inputs)
        normal = torch.randn(sums.shape, generator=generator, dtype=sums.dtype, device=sums.device)
        return sums + self.noise * _length(inputs) * normal

    def _loss(self, output: Tensor, y: Tensor) -> Tensor:
        if self.clip is None:
            return (_sign(output) != y).to(output.dtype)
        return ((output - y) / self.clip).square().clamp(max=1)
