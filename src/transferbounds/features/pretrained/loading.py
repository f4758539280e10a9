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
from transferbounds.features.pretrained.embedder import Embedder, Unusable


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


def _check_built_in(model: Pretrained) -> None:
    """Many models point to code of their own, though transformers now has them built in."""
    from transformers import CONFIG_MAPPING

    config = model.configuration()
    if "auto_map" in config and config.get("model_type") not in CONFIG_MAPPING:
        raise Unusable("it needs code of its own, which is never run")


def _built(model: Pretrained, folder: Path) -> Embedder:
    """Each library takes seconds to import, so only the one that is needed is."""
    if "pretrained_cfg" in model.configuration():
        from transferbounds.features.pretrained.timm_images import TimmEmbedder

        return TimmEmbedder(folder)
    _check_built_in(model)
    with _quietly():
        if model.medium == "image":
            from transferbounds.features.pretrained.images import ImageEmbedder

            return ImageEmbedder(folder, model.pooling)
        from transferbounds.features.pretrained.text import TextEmbedder

        return TextEmbedder(folder, model.prefix)


def _failure(model: Pretrained, error: Exception, reason: str) -> InputError:
    """The message for an error that a library raised while it read the model."""
    # Torch has no class of error for a lack of the CPU's memory.
    if isinstance(error, MemoryError) or "allocate memory" in reason:
        return InputError(
            f"This machine has too little free memory for the encoder {model.name!r}. Free some, "
            "or choose a smaller encoder."
        )
    if isinstance(error, Unusable):
        return InputError(f"Cannot use {model.name!r} as an encoder: {reason}. Choose another.")
    fix = "Install what it needs" if isinstance(error, ImportError) else "Copy or download it again"
    return InputError(
        f"Cannot load the encoder {model.name!r}: {reason}. {fix}, or choose another."
    )


def load(model: Pretrained, device: str = "cpu") -> Embedder:
    """A fresh copy of the model on this device, in evaluation mode.

    It is read from a folder of links, so that no library can find a file that the digest omits.
    """
    require_extra()
    with TemporaryDirectory() as links:
        for name, path in model.files.items():
            Path(links, name).parent.mkdir(exist_ok=True)
            Path(links, name).symlink_to(path)
        try:
            embedder = _built(model, Path(links))
        except Exception as error:
            # The libraries raise errors of many kinds on files that they cannot use.
            first_line = str(error).replace(links, str(model.folder)).strip().partition("\n")[0]
            raise _failure(model, error, first_line[:300].rstrip(".")) from error
    # An error of the device is no fault of the files, and keeps its own cause.
    return embedder.to(device).eval()


def features(model: Pretrained, items: Sequence[Any], device: str = "cpu") -> np.ndarray:
    """The model's features (items, width) of strings or images."""
    return load(model, device).features(items)
