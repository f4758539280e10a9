"""From texts or images to features, with a cache so that the same examples are embedded once.

Features can give away the examples that they came from. So they are kept in a folder that only
the user can read, never in a run's folder, and are deleted once they have gone unused for a month.
"""

import hashlib
import json
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from transferbounds.core.artifacts.embeddings import read_embedding, write_embedding
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.contents import content_digest
from transferbounds.core.device import DeviceSetting, running_on
from transferbounds.core.downloads import cache_folder, require_extra
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Pretrained, check_medium
from transferbounds.core.progress import showing_progress
from transferbounds.data import media
from transferbounds.data.example_set import ExampleSet

KEPT_DAYS = 30
_LIBRARIES = ("torch", "transformers", "sentence-transformers", "timm", "pillow")
# The modules of this folder whose code decides the features.
_MODULES = ("embedder.py", "images.py", "loading.py", "text.py", "timm_images.py")


class Embedded(NamedTuple):
    features: np.ndarray
    """(examples, width), in float32."""
    cut: int
    """How many distinct texts were longer than the encoder reads."""


def embed_examples(
    examples: ExampleSet,
    encoder: Pretrained,
    *,
    device: DeviceSetting = "cpu",
    progress: bool = True,
    cache: bool = True,
) -> Embedded:
    """The features that a pretrained model gives to texts or images.

    Args:
        examples: The texts or images. Their classes are not used.
        encoder: The model.
        device: Where the model runs: `cpu`, `cuda` or `auto`.
        progress: Whether to show on standard error how far a long run has come.
        cache: Whether to look for the features in the user's cache, and to keep them there.

    Returns:
        A row of features for each example, and the count of texts that were cut short.

    Raises:
        InputError: If the model cannot be loaded or reads another medium, or an image is damaged.
    """
    check_medium(encoder, examples.medium)
    require_extra()
    path = cache_folder() / "embeddings" / f"{_key(examples, encoder)}.parquet" if cache else None
    if path and (cached := _recall(path)):
        return cached
    with showing_progress(progress):
        embedded = _compute(examples, encoder, device)
    if path:
        _keep(path, embedded)
    return embedded


def _compute(examples: ExampleSet, encoder: Pretrained, device: DeviceSetting) -> Embedded:
    examples.check_images()
    # Torch takes seconds to import, which a cached result should not wait for.
    from transferbounds.features.pretrained.loading import load

    with running_on(device) as chosen:
        model = load(encoder, chosen)
        if examples.medium == "image":
            return Embedded(model.features(examples.items()), 0)
        places, distinct = pd.factorize(examples.stored)
        return Embedded(model.features(list(distinct))[places], model.cut)


def _key(examples: ExampleSet, encoder: Pretrained) -> str:
    """A hash of all that decides the features: the examples, the model, and the code that runs."""
    code = [Path(__file__).with_name(name) for name in _MODULES]
    if examples.medium == "image":
        code.append(Path(media.__file__))
    parts = [
        examples_digest(examples),
        encoder.digest(),
        encoder.pooling,
        [content_digest(path) for path in code],
        [version(name) for name in _LIBRARIES],
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def examples_digest(examples: ExampleSet) -> str:
    """A hash of the examples' content and order, without their classes or their files' names."""
    digest = hashlib.sha256(f"{examples.stored.shape} {examples.stored.dtype}".encode())
    for item in examples.stored:
        if isinstance(item, str):
            content = item.encode(errors="surrogatepass")
        else:
            content = item.content() if examples.in_files else item.tobytes()
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()


def _recall(path: Path) -> Embedded | None:
    """None if the file is missing or damaged."""
    try:
        cached = Embedded(read_embedding(path), read_record(path)["cut"])
    except (InputError, OSError):
        return None
    with suppress(OSError):
        path.touch()
    return cached


def _keep(path: Path, embedded: Embedded) -> None:
    """A cache that cannot be written only costs time, so it is no error."""
    with suppress(OSError, InputError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for other in path.parent.iterdir():
            if time.time() - other.stat().st_mtime > KEPT_DAYS * 24 * 3600:
                other.unlink()
        write_embedding(path, embedded.features, {"cut": embedded.cut})
