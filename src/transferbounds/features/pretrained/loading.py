"""Loads a model from the files that its key covers, and from no others."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from transferbounds.core.downloads import require_extra
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.features.pretrained.embedder import Embedder


@contextmanager
def _quietly() -> Iterator[None]:
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


def _built(model: Pretrained, folder: Path) -> Embedder:
    """Each library takes seconds to import, so only the one that is needed is."""
    if "pretrained_cfg" in model.configuration():
        from transferbounds.features.pretrained.timm_images import TimmEmbedder

        return TimmEmbedder(folder)
    with _quietly():
        if model.medium == "image":
            from transferbounds.features.pretrained.images import ImageEmbedder

            return ImageEmbedder(folder)
        from transferbounds.features.pretrained.text import TextEmbedder

        return TextEmbedder(folder, model.prefix)


def load(model: Pretrained, device: str = "cpu") -> Embedder:
    """A fresh copy, in evaluation mode."""
    require_extra()
    if "auto_map" in model.configuration():
        raise InputError(
            f"The encoder {model.name!r} comes with code of its own, which is never run. "
            "Choose a model that transformers or timm supports by itself."
        )
    with TemporaryDirectory() as view:
        for name, path in model.files.items():
            Path(view, name).parent.mkdir(exist_ok=True)
            Path(view, name).symlink_to(path)
        try:
            return _built(model, Path(view)).to(device).eval()
        except Exception as error:
            # The libraries raise errors of many kinds on files that they cannot use.
            reason = str(error).replace(view, str(model.folder)).partition("\n")[0][:300]
            raise InputError(
                f"Cannot load the encoder {model.name!r}: {reason.rstrip('.')}. "
                "Copy or download it again, or choose another."
            ) from error


def features(model: Pretrained, items: Sequence[Any], device: str = "cpu") -> np.ndarray:
    return load(model, device).features(items)
