import os

import numpy as np
import pytest
from tiny_models import class_folders, image_model, text_model

from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import find_model
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained import embed
from transferbounds.features.pretrained.embed import embed_examples


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/transferbounds/embeddings"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return find_model(text_model(tmp_path_factory.mktemp("model")))


def texts(*values):
    return ExampleSet.of("text", values, ["a"] * len(values))


def test_the_same_texts_are_embedded_once_and_kept_private(cache, encoder, monkeypatch):
    examples = texts("w1 w2", "w3 " * 30, "w1 w2")
    first = embed_examples(examples, encoder)
    assert first.cut == 1 and (first.features[0] == first.features[2]).all()
    assert cache.stat().st_mode & 0o077 == 0
    monkeypatch.setattr(embed, "_compute", None)
    again = embed_examples(examples, encoder)
    assert again.cut == 1 and (again.features == first.features).all()


def test_other_texts_weights_or_images_are_embedded_anew(cache, encoder, tmp_path):
    embed_examples(texts("w1", "w2 w3"), encoder)
    embed_examples(texts("w1w2", " w3"), encoder)
    embed_examples(texts("w1", "w2 w3"), find_model(text_model(tmp_path / "other", seed=1)))
    folder, vit = class_folders(tmp_path / "set", 1, 2), find_model(image_model(tmp_path / "vit"))
    embed_examples(read_examples(Examples(path=folder)), vit)
    (folder / "c0/1.png").write_bytes((folder / "c0/0.png").read_bytes())
    assert np.allclose(*embed_examples(read_examples(Examples(path=folder)), vit).features)
    assert len(list(cache.iterdir())) == 5


def test_damaged_and_long_unused_features_are_dropped(cache, encoder):
    wanted = embed_examples(texts("w1"), encoder).features
    (old,) = cache.iterdir()
    old.write_bytes(b"damaged")
    assert (embed_examples(texts("w1"), encoder).features == wanted).all()
    os.utime(old, (0, 0))
    embed_examples(texts("w2"), encoder)
    assert not old.exists()


def test_it_works_without_a_cache(cache, encoder):
    wanted = embed_examples(texts("w1"), encoder, cache=False).features
    assert not cache.parent.parent.exists()
    cache.parent.parent.write_text("A file, where the cache's folder should be.")
    assert (embed_examples(texts("w1"), encoder).features == wanted).all()
