"""What text and image models have in common: items in, a row of features out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from transferbounds.core.errors import InputError
from transferbounds.core.progress import batches


class Unusable(Exception):
    """The model's files are sound, but it cannot serve as an encoder. The message says why."""


def lacks_pooler(loading: Mapping[str, Any]) -> bool:
    """Whether the checkpoint had no weights for the pooling layer, by transformers' loading info.

    Any other missing weight is an error, since transformers would put a random one in its place.
    """
    missing = loading["missing_keys"]
    if absent := sorted(name for name in missing if not name.startswith("pooler.")):
        raise ValueError(f"it has no weights for {absent[0]}")
    return bool(missing)


class Embedder(torch.nn.Module):
    """`forward(prepare(items))` gives (items, width), with gradients if they are wanted."""

    network: Any
    batch = 16
    # How many texts so far were longer than the model reads.
    cut = 0

    def prepare(self, items: Sequence[Any]) -> Any:
        """The model's own tokens or pixels, on its device."""
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def order(self, items: Sequence[Any]) -> np.ndarray:
        """The order in which the items are put into batches."""
        return np.arange(len(items))

    @torch.inference_mode()
    def features(self, items: Sequence[Any]) -> np.ndarray:
        """(items, width) in float32. Only one batch of items is open at a time."""
        order, x = self.order(items), np.empty((0, 0), np.float32)
        batch_size = 8 * self.batch if self.device.type == "cuda" else self.batch
        for part in batches(len(items), batch_size, "Embedding"):
            found = self(self.prepare([items[row] for row in order[part]])).float().cpu().numpy()
            if not x.size:
                x = np.empty((len(items), found.shape[1]), np.float32)
            x[order[part]] = found
        if not np.isfinite(x).all():
            raise InputError("The encoder gave NaN or an infinite value. Choose another.")
        return x
