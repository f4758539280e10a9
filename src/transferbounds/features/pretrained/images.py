"""Image models of transformers, with their own processor and pooling."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoImageProcessor, AutoModel

from transferbounds.features.pretrained.embedder import Embedder, lacks_pooler


class ImageEmbedder(Embedder):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        self.processor = AutoImageProcessor.from_pretrained(folder, **safely)
        self.network, loading = AutoModel.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, **safely
        )
        # A classifier's checkpoint has none.
        self.pooled = not lacks_pooler(loading)

    def prepare(self, items: Sequence[Any]) -> Any:
        return self.processor(list(items), return_tensors="pt").to(self.device)

    def forward(self, prepared: Any) -> torch.Tensor:
        # A model of both images and text, such as CLIP, has a method for each.
        output = getattr(self.network, "get_image_features", self.network)(**prepared)
        pooled = output.get("pooler_output") if self.pooled else None
        features: torch.Tensor = output.last_hidden_state[:, 0] if pooled is None else pooled
        return features.flatten(1)
