"""A pretrained model as a setting: named by the user, and keyed by the content of its files."""

import hashlib
import json
import re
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


class Pretrained(Settings):
    """A text or image model. Its name alone may stand for these settings."""

    name: str
    """A model of the Hugging Face hub, or a folder that holds one."""
    prefix: str = ""
    """Put before each text. By default the model's own, such as `query: ` for E5."""
    medium: Medium = "text"
    """Filled in from the model."""
    files: dict[str, Path] = Field(default_factory=dict)
    """Filled in from the model."""

    @model_validator(mode="before")
    @classmethod
    def _located(cls, value: Any) -> Any:
        given = {"name": str(value)} if isinstance(value, str | Path) else value
        if not isinstance(given, dict) or not isinstance(given.get("name"), str):
            return given
        return given if given.get("files") else _described(given["name"]) | given

    @property
    def folder(self) -> Path:
        return self.files["config.json"].parent

    def digest(self) -> str:
        """Of all that decides the features, wherever the files lie."""
        listing = {name: content_digest(path) for name, path in self.files.items()}
        text = json.dumps([self.prefix, listing], sort_keys=True)
        return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:32]}"

    def configuration(self, name: str = "config.json") -> dict[str, Any]:
        return _configuration(self.files, name)


def find_model(name: str, **settings: str) -> Pretrained:
    """As `Pretrained(name=name)`, but a fault is an `InputError` and not pydantic's."""
    return Pretrained(name=name, **_described(name) | settings)


def check_medium(model: Pretrained, medium: str) -> None:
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


def _described(name: str) -> dict[str, Any]:
    folder = Path(name).expanduser()
    if not name or not folder.is_dir():
        folder = hub_folder(name, _FILES)
    found = sorted({path for pattern in _FILES for path in folder.glob(pattern) if path.is_file()})
    files = {path.relative_to(folder).as_posix(): path.absolute() for path in found}
    if "config.json" not in files or not any(folder.glob(_FILES[0])):
        raise InputError(
            f"{name!r} needs a config.json and its weights as model.safetensors. Other formats "
            "can run code, and are not loaded. Choose another model, or save this one again."
        )
    config = _configuration(files, "config.json")
    processing = [_configuration(files, f"{each}processor_config.json") for each in ("pre", "")]
    sees = "pretrained_cfg" in config or any("image" in key for each in processing for key in each)
    if sees:
        return {"files": files, "medium": "image"}
    return {"files": files, "medium": "text", "prefix": _prefix(name, folder, files)}


def _prefix(name: str, folder: Path, files: dict[str, Path]) -> str:
    own = _configuration(files, "config_sentence_transformers.json")
    prompts = {key.lower(): text for key, text in (own.get("prompts") or {}).items()}
    default = str(own.get("default_prompt_name")).lower()
    if prompt := prompts.get("classification") or prompts.get(default):
        return str(prompt)
    # The E5 family states its prefix in the model card alone.
    card = folder / "README.md"
    stated = card.is_file() and b'start with "query: "' in card.read_bytes()
    named = re.search(r"\be5-(small|base|large)(?!.*instruct)", Path(name).name.lower())
    return "query: " if stated or named else ""
