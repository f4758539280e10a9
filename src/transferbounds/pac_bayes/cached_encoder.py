"""A pretrained text encoder that reruns only its last layers, on texts that it has read once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from transferbounds.core.errors import InputError
from transferbounds.core.progress import track
from transferbounds.features.pretrained.embedder import Embedder
from transferbounds.features.pretrained.last_layers import last_layers
from transferbounds.pac_bayes.network import unit_features

_BATCH = 64
# Features have length 1, and float32 rounds them differently in batches of other sizes.
_TOLERANCE = 1e-4


class TextBatch(NamedTuple):
    """Texts of about one length."""

    rows: np.ndarray
    """Their places among the texts that were read."""
    tokens: Any
    lower: Any
    """What the last frozen layer gave for them."""


class _Replay(nn.Module):
    """Stands in for a frozen layer. It runs the layer only while it has no output to repeat."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer
        self.repeats: Any = None
        self.latest: Any = None

    def forward(self, *args: Any, **keywords: Any) -> Any:
        self.latest = self.layer(*args, **keywords) if self.repeats is None else self.repeats
        return self.latest


class CachedEncoder:
    """Takes over a model, whose last `layers` layers may then be changed through `weights`."""

    def __init__(self, model: Embedder, layers: int) -> None:
        self._model = model.eval().requires_grad_(False)
        probe = model.prepare(["one text", "and a second text, which is longer"])
        self.weights = list(last_layers(model, lambda: model(probe), layers).values())
        for each in self.weights:
            each.requires_grad_()
        self._frozen: list[_Replay] = []
        with torch.no_grad():
            expected = unit_features(model(probe))
            self._replace_frozen_layers()
            replayed = self.features(self._batch(np.arange(2), probe))
        if (replayed - expected).abs().max() > _TOLERANCE:
            raise InputError(
                "This encoder's last layers read more than the output of the layer before them, "
                "so its lower layers cannot be skipped. Choose another encoder."
            )

    def _replace_frozen_layers(self) -> None:
        def is_tuned(module: nn.Module) -> bool:
            return any(each.requires_grad for each in module.parameters())

        stacks = [each for each in self._model.modules() if isinstance(each, nn.ModuleList)]
        stack = next(filter(is_tuned, stacks), nn.ModuleList())
        for place, layer in enumerate(stack):
            if is_tuned(layer):
                break
            stack[place] = replay = _Replay(layer)
            self._frozen.append(replay)

    def _run(self, tokens: Any, lower: Any) -> Tensor:
        for layer in self._frozen:
            layer.repeats = lower
        return unit_features(self._model(tokens))

    @torch.no_grad()
    def _batch(self, rows: np.ndarray, tokens: Any) -> TextBatch:
        self._run(tokens, None)
        return TextBatch(rows, tokens, self._frozen[-1].latest if self._frozen else None)

    def read(self, texts: Sequence[str]) -> list[TextBatch]:
        """Runs the frozen layers on these texts."""
        parts = np.split(self._model.order(texts), range(_BATCH, len(texts), _BATCH))
        return [
            self._batch(rows, self._model.prepare([texts[row] for row in rows]))
            for rows in track(parts, "Reading the texts")
        ]

    def features(self, batch: TextBatch) -> Tensor:
        """(texts, width), of length 1, under the present `weights`."""
        return self._run(batch.tokens, batch.lower)

    def all_features(self, batches: Sequence[TextBatch]) -> Tensor:
        """The same for all that one call of `read` returned, in the order of its texts."""
        order = np.concatenate([batch.rows for batch in batches]).argsort()
        return torch.cat([self.features(batch) for batch in batches])[order]
