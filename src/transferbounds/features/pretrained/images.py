"""Image models of transformers, with their own processor and pooling."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModel

from transferbounds.features.pretrained.embedder import Embedder, Unusable, lacks_pooler

# What transformers calls the weights of a class token.
_CLASS_TOKENS = ("cls_token", "class_token", "class_embedding")


class ImageEmbedder(Embedder):
    def __init__(self, folder: Path, pooling: str) -> None:
        super().__init__()
        safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        config = AutoConfig.from_pretrained(folder, **safely)
        if pooling == "own" and hasattr(config, "mask_ratio"):
            # A masked autoencoder hides random patches even in evaluation mode.
            config.mask_ratio = 0.0
        self.processor = AutoImageProcessor.from_pretrained(folder, **safely)
        self.network, loading = AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, output_loading_info=True, **safely
        )
        # The checkpoint of a classifier has no pooling layer.
        self.has_pooler = not lacks_pooler(loading)
        self.pooling = pooling
        self.has_class_token = any(
            name.endswith(_CLASS_TOKENS) for name, _ in self.network.named_parameters()
        )
        if pooling == "own":
            self._check_repeatable()

    def prepare(self, items: Sequence[Any]) -> Any:
        return self.processor(list(items), return_tensors="pt").to(self.device)

    def forward(self, prepared: Any) -> torch.Tensor:
        # A model of both images and text, such as CLIP, has a method for each.
        output = getattr(self.network, "get_image_features", self.network)(**prepared)
        return self._pooled(output).flatten(1)

    def _pooled(self, output: Any) -> torch.Tensor:
        pooled: torch.Tensor | None = output.get("pooler_output")
        if self.has_pooler and pooled is not None:
            return pooled
        hidden: torch.Tensor = output.last_hidden_state
        if self.pooling == "first_token":
            return hidden[:, 0]
        if "encoder_last_hidden_state" in output:
            raise Unusable("it is an encoder with a decoder, and gives no features of an image")
        # CvT returns its class token apart from the map of patches.
        class_token: torch.Tensor | None = output.get("cls_token_value")
        if class_token is not None:
            return class_token
        if hidden.ndim == 4:
            return hidden.mean(dim=(2, 3))  # (images, channels, height, width)
        return hidden[:, 0] if self.has_class_token else hidden.mean(dim=1)

    @torch.no_grad()
    def _check_repeatable(self) -> None:
        prepared = self.prepare([Image.radial_gradient("L").convert("RGB")])
        first, second = self(prepared), self(prepared)
        if (first - second).norm() > 1e-4 * first.norm():
            raise Unusable("it gives other features each time that it sees the same image")
