"""Small random models saved as the real ones are, and examples for them to read."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from transferbounds import InputError
from transferbounds.core.pretrained_model import find_model

WORDS = [f"w{index}" for index in range(200)]


def from_the_hub(name):
    pytest.importorskip("sentence_transformers")
    try:
        return find_model(name)
    except InputError as error:
        if "Cannot download" not in str(error):
            raise
        pytest.skip("the model hub is out of reach")


def text_model(folder, seed=0, width=32, layers=1):
    """A BERT that reads at most 16 tokens."""
    pytest.importorskip("sentence_transformers")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", ":", *WORDS]
    sizes = {"hidden_size": width, "intermediate_size": 32, "max_position_embeddings": 16}
    config = BertConfig(
        vocab_size=len(words), num_hidden_layers=layers, num_attention_heads=2, **sizes
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        BertModel(config).save_pretrained(folder)
    vocabulary = {word: index for index, word in enumerate(words)}
    BertTokenizer(vocab=vocabulary, model_max_length=16).save_pretrained(folder)
    return str(folder)


def image_model(folder, seed=0):
    """A ViT of one layer, saved as a classifier and so without a pooler."""
    pytest.importorskip("sentence_transformers")
    import torch
    from transformers import ViTConfig, ViTForImageClassification, ViTImageProcessor

    sizes = {"hidden_size": 16, "intermediate_size": 16, "image_size": 8, "patch_size": 4}
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        config = ViTConfig(num_hidden_layers=1, num_attention_heads=2, **sizes)
        ViTForImageClassification(config).save_pretrained(folder)
    ViTImageProcessor(size={"height": 8, "width": 8}).save_pretrained(folder)
    return str(folder)


def resnet(folder):
    """Of timm, with batch normalisation and four blocks of two kinds."""
    timm = pytest.importorskip("timm")
    import torch

    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = timm.create_model("test_resnet", pretrained_cfg_overlay={"input_size": (3, 48, 48)})
    timm.models._hub.save_for_hf(model, folder, safe_serialization=True)
    return str(folder)


def intents(classes=24, each=12, seed=0):
    """A table in which each intent draws on four words of its own, beside one at random."""
    rng = np.random.default_rng(seed)
    rows = [
        (
            " ".join([*rng.choice(WORDS[4 * index : 4 * index + 4], 4), rng.choice(WORDS)]),
            f"i{index}",
        )
        for index in range(classes)
        for _ in range(each)
    ]
    return pd.DataFrame(rows, columns=["request", "intent"])


def padded_intents(classes=60, each=10, seed=0):
    """Each intent has one word, among four that all intents use. Those can be learned away."""
    rng = np.random.default_rng(seed)
    rows = [
        (" ".join([WORDS[index], *rng.choice(WORDS[-4:], 4)]), f"i{index}")
        for index in range(classes)
        for _ in range(each)
    ]
    return pd.DataFrame(rows, columns=["request", "intent"])


def class_folders(folder, classes=9, each=4, seed=0):
    """A folder of noisy images for each colour."""
    rng = np.random.default_rng(seed)
    for index, colour in enumerate(rng.integers(30, 225, (classes, 3))):
        (folder / f"c{index}").mkdir(parents=True)
        for number in range(each):
            pixels = colour + rng.integers(-30, 30, (10, 12, 3))
            Image.fromarray(pixels.astype(np.uint8)).save(folder / f"c{index}/{number}.png")
    return folder


def blobs(classes=30, each=20, seed=0, noise=1.0):
    """Classes that differ in four features, beside four that are loud noise."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(classes), each)
    signal = 2 * rng.normal(size=(classes, 4))[y] + noise * rng.normal(size=(len(y), 4))
    x = np.c_[signal, 4 * rng.normal(size=(len(y), 4))]
    return pd.DataFrame(x, columns=[f"x{i}" for i in range(8)]).assign(kind=[f"k{i}" for i in y])
