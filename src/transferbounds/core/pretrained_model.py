"""A pretrained model as a setting: named by the user, and keyed by the content of its files."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from transferbounds.core.contents import content_digest
from transferbounds.core.downloads import hub_folder
from transferbounds.core.errors import InputError
from transferbounds.core.specs import Settings

Medium = Literal["text", "image"]
DEFAULTS: dict[str, str] = {
    "text": "sentence-transformers/all-MiniLM-L6-v2",
    "image": "facebook/dinov2-small",
}
PLURAL = {"text": "texts", "image": "images", "numbers": "rows of numbers"}
# All that is ever downloaded or loaded: no pickle, and no code.
_FILES = (
    "model*.safetensors",
    "model.safetensors.index.json",
    "config.json",
    "config_sentence_transformers.json",
    "sentence_*_config.json",
    "modules.json",
    "[0-9]_*/config.json",
    "[0-9]_*/model.safetensors",
    "preprocessor_config.json",
    "processor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "*.model",
)
# The model card is read for the prefix that it may state, and is no part of the digest.
_CARD = "README.md"


class Pretrained(Settings):
    """A text or image model. Its name alone may stand for these settings."""

    name: str
    """A model of the Hugging Face hub, or a folder that holds one."""
    prefix: str = ""
    """Put before each text. By default the model's own, such as `query: ` for E5."""
    pooling: Literal["own", "first_token"] = "own"
    """For an image model with no pooling layer. `own` takes its class token, or else the mean over
    its patches. `first_token` takes the first output, whatever that is, as version 0.1 did."""
    medium: Medium = "text"
    """Filled in from the model."""
    files: dict[str, Path] = Field(default_factory=dict)
    """Filled in from the model."""

    @model_validator(mode="before")
    @classmethod
    def _find_files(cls, value: Any) -> Any:
        given = {"name": str(value)} if isinstance(value, str | Path) else value
        if not isinstance(given, dict) or not isinstance(given.get("name"), str):
            return given
        if given.get("files"):
            return given
        return _settings_from(given["name"], model_folder(given["name"])) | given

    @property
    def folder(self) -> Path:
        """Where the files lie."""
        return self.files["config.json"].parent

    def digest(self) -> str:
        """A hash of the prefix and of the files' content, wherever they lie."""
        digests = {name: content_digest(path) for name, path in self.files.items()}
        return model_digest(self.prefix, digests)

    def configuration(self, name: str = "config.json") -> dict[str, Any]:
        """One of the model's JSON files; empty if it has no such file."""
        return _configuration(self.files, name)


def find_model(name: str, **settings: str) -> Pretrained:
    """As `Pretrained(name=name)`, but a fault raises an `InputError` and not pydantic's error."""
    return model_in(model_folder(name), name, **settings)


def model_in(folder: Path, name: str, **settings: str) -> Pretrained:
    """The model whose files lie in this folder."""
    return Pretrained(name=name, **_settings_from(name, folder) | settings)


def model_folder(name: str, revision: str | None = None) -> Path:
    """The folder of that name, or else the hub's model, which is downloaded if need be."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return folder
    return hub_folder(name, [*_FILES, _CARD], revision)


def model_files(folder: Path) -> dict[str, Path]:
    """The files in a model's folder that may be loaded, by their names within it."""
    found = sorted({path for pattern in _FILES for path in folder.glob(pattern) if path.is_file()})
    return {path.relative_to(folder).as_posix(): path.absolute() for path in found}


def model_digest(prefix: str, file_digests: Mapping[str, str]) -> str:
    """Stored models know their encoder by this hash, so it must never change."""
    text = json.dumps([prefix, file_digests], sort_keys=True)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:32]}"


def check_medium(model: Pretrained, medium: str) -> None:
    """Refuses a text model for images, and an image model for texts."""
    if model.medium != medium:
        raise InputError(
            f"The encoder {model.name!r} reads {PLURAL[model.medium]}, but the examples are "
            f"{PLURAL[medium]}. Choose an encoder for those, or name another column."
        )


def _configuration(files: dict[str, Path], name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(files[name].read_bytes())) if name in files else {}
    except (ValueError, TypeError):
        raise InputError(f"{files[name]} is damaged. Copy or download the model again.") from None


def _settings_from(name: str, folder: Path) -> dict[str, Any]:
    files = model_files(folder)
    if "config.json" not in files or not any(folder.glob(_FILES[0])):
        raise InputError(
            f"{name!r} needs a config.json and its weights as model.safetensors. Other formats "
            "can run code, and are not loaded. Choose another model, or save this one again."
        )
    is_timm = "pretrained_cfg" in _configuration(files, "config.json")
    processor = _configuration(files, "preprocessor_config.json")
    processor |= _configuration(files, "processor_config.json")
    if is_timm or any("image" in key for key in processor):
        return {"files": files, "medium": "image"}
    return {"files": files, "medium": "text", "prefix": _prefix(name, folder, files)}


def _prefix(name: str, folder: Path, files: dict[str, Path]) -> str:
    own = _configuration(files, "config_sentence_transformers.json")
    prompts = {key.lower(): text for key, text in (own.get("prompts") or {}).items()}
    default = str(own.get("default_prompt_name")).lower()
    if prompt := prompts.get("classification") or prompts.get(default):
        return str(prompt)
    # The E5 family states its prefix in the model card alone.
    card = folder / _CARD
    stated = card.is_file() and b'start with "query: "' in card.read_bytes()
    named = re.search(r"\be5-(small|base|large)(?!.*instruct)", Path(name).name.lower())
    return "query: " if stated or named else ""
