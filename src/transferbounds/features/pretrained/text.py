"""Text models, with the pooling that they declare, or else the mean over their tokens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from transferbounds.features.pretrained.embedder import Embedder, lacks_pooler


class TextEmbedder(Embedder):
    batch = 32

    def __init__(self, folder: Path, prefix: str) -> None:
        super().__init__()
        self.prefix = prefix
        self.network = SentenceTransformer(
            str(folder),
            device="cpu",
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"dtype": torch.float32},
        )
        # sentence-transformers keeps no account of what it loaded, and makes up what is missing.
        body = self.network.transformers_model
        lacks_pooler(body.from_pretrained(body.name_or_path, output_loading_info=True)[1])
        if len(tokenizer := self.network.tokenizer) <= len(tokenizer.all_special_tokens):
            raise ValueError("it has no tokenizer, which must be saved to the same folder")

    def order(self, items: Sequence[str]) -> np.ndarray:
        """Texts of like length need little padding. The longest show a lack of memory at once."""
        return np.argsort([-len(text) for text in items], kind="stable")

    def prepare(self, items: Sequence[str]) -> Any:
        tokens = self.network.preprocess(list(items), prompt=self.prefix or None)
        self.cut += int((tokens["attention_mask"].sum(1) >= self.network.max_seq_length).sum())
        return batch_to_device(tokens, self.device)

    def forward(self, prepared: Any) -> torch.Tensor:
        features: torch.Tensor = self.network(dict(prepared))["sentence_embedding"]
        return features
