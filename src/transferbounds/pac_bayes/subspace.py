"""Random directions in the space of some weights, of which an update takes a few.

Direction j gives weight i the step sign_i · size_i · √2 · cos(2π·i·j/n). The signs are random, the
size is the root mean square of the weight's tensor, and n is the least power of two that is no less
than the number of weights. So there are about half as many directions as weights, none is stored,
and one Fourier transform gives the slope of a loss along all of them.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from transferbounds.pac_bayes.update_code import Update


class Subspace:
    """Around the values that `weights` have now. It depends on those and on the seed alone."""

    def __init__(self, weights: Sequence[Tensor], seed: int) -> None:
        self._weights = weights
        self._centre = torch.cat([each.detach().flatten() for each in weights])
        self._period = 1 << (len(self._centre) - 1).bit_length()
        self.dimension = self._period // 2
        sizes = [each.detach().square().mean().sqrt().expand(each.numel()) for each in weights]
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], len(self._centre))
        self._steps = 2**0.5 * torch.cat(sizes) * torch.from_numpy(signs).to(self._centre)

    @torch.no_grad()
    def move_to(self, update: Update) -> None:
        """Sets the weights to the centre plus this update. An empty one restores them exactly."""
        spectrum = torch.zeros(self.dimension + 1, dtype=torch.complex128)
        for place, level in update.items():
            # The inverse transform counts each frequency twice, but for 0.
            spectrum[place] = level / 2 if place else level
        waves = torch.fft.irfft(spectrum, self._period, norm="forward")[: len(self._centre)]
        moved = self._centre + self._steps * waves.to(self._centre)
        parts = moved.split([each.numel() for each in self._weights])
        for each, values in zip(self._weights, parts, strict=True):
            each.copy_(values.view_as(each))

    def take_slopes(self) -> Tensor:
        """(dimension,) The weights' gradient along each direction. It clears that gradient."""
        gradients = []
        for each in self._weights:
            # A part may run and yet not reach the features, as BERT's pooler does.
            gradients.append(torch.zeros_like(each) if each.grad is None else each.grad)
            each.grad = None
        gradient = torch.cat([each.flatten() for each in gradients])
        slopes: Tensor = torch.fft.rfft(gradient * self._steps, self._period).real
        return slopes[: self.dimension].cpu()
