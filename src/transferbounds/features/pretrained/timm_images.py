"""Embeds images with a timm model whose classification head is removed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import timm
import timm.data
import torch

from transferbounds.features.pretrained.embedder import Embedder


class TimmEmbedder(Embedder):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.network = timm.create_model(f"local-dir:{folder}", pretrained=True, num_classes=0)
        settings = timm.data.resolve_model_data_config(self.network)
        self.transform: Any = timm.data.create_transform(**settings)

    def prepare(self, items: Sequence[Any]) -> torch.Tensor:
        return torch.stack([self.transform(image) for image in items]).to(self.device)

    def forward(self, prepared: torch.Tensor) -> torch.Tensor:
        features: torch.Tensor = self.network(prepared)
        return features
