"""Text models, with the pooling that they declare, or else the mean over their tokens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from transferbounds.features.pretrained.embedder import Embedder, lacks_pooler

# The length for a model that states none, such as T5. Most were trained on this many tokens.
_USUAL_LENGTH = 512
# transformers writes a huge number where a tokenizer has no limit.
_NO_LIMIT = 10**9


def _readable_length(body: Any, stated: int) -> int:
    """The most tokens that the network can take, given the limit that its tokenizer states."""
    positions = getattr(getattr(body, "embeddings", None), "position_embeddings", None)
    if isinstance(positions, torch.nn.Embedding) and positions.padding_idx is not None:
        # RoBERTa and its kin count positions from just after the padding's.
        return min(stated, positions.num_embeddings - positions.padding_idx - 1)
    return stated if stated < _NO_LIMIT else _USUAL_LENGTH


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
        if tokenizer.pad_token is None:
            # The attention mask hides the padding, so any token will do. On the right, it does
            # not move a text's positions.
            tokenizer.pad_token = tokenizer.eos_token or tokenizer.convert_ids_to_tokens(0)
            tokenizer.padding_side = "right"
        self.network.max_seq_length = _readable_length(body, tokenizer.model_max_length)

    def order(self, items: Sequence[str]) -> np.ndarray:
        """Longest first: similar lengths need little padding, and a lack of memory shows early."""
        return np.argsort([-len(text) for text in items], kind="stable")

    def prepare(self, items: Sequence[str]) -> Any:
        tokens = self.network.preprocess(list(items), prompt=self.prefix or None)
        self.cut += int((tokens["attention_mask"].sum(1) >= self.network.max_seq_length).sum())
        return batch_to_device(tokens, self.device)

    def forward(self, prepared: Any) -> torch.Tensor:
        features: torch.Tensor = self.network(dict(prepared))["sentence_embedding"]
        return features
