"""A network for `source.module`: it takes a batch of rows or images, and returns embeddings."""

from torch import Tensor, nn


class Gated(nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        # A lazy layer takes its number of inputs from the data.
        self.both = nn.Sequential(nn.Flatten(), nn.Dropout(0.1), nn.LazyLinear(2 * width))

    def forward(self, x: Tensor) -> Tensor:
        value, gate = self.both(x).chunk(2, dim=1)
        return value * gate.sigmoid()
