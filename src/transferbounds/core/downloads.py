"""Finds data files and pretrained models: at hand, in a cache, or else by a download."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from transferbounds.core.errors import InputError


class DataSet(NamedTuple):
    file: str
    address: str
    sha256: str


# Larson et al., "An evaluation dataset for intent classification and out-of-scope prediction",
# EMNLP 2019. CC BY 3.0.
CLINC150 = DataSet(
    "clinc150.json",
    "https://raw.githubusercontent.com/clinc/oos-eval/"
    "828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json",
    "36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0",
)
Reach = Literal["none", "cache", "network"]


class NeedsDownload(Exception):
    """Something lies beyond the reach that was allowed. No fault of the input."""


class Access:
    """Where files may come from, and whether any came from a cache or the network."""

    def __init__(self, data: Path | None = None, reach: Reach = "network") -> None:
        self.data, self.reach, self.fetched = data, reach, False

    def require(self, reach: Reach, what: str) -> None:
        self.fetched = True
        if self.reach not in (reach, "network"):
            raise NeedsDownload(what)


_ACCESS: ContextVar[Access] = ContextVar("access")


@contextmanager
def accessing(access: Access) -> Iterator[None]:
    """Applies to the settings that are validated in this block."""
    token = _ACCESS.set(access)
    try:
        yield
    finally:
        _ACCESS.reset(token)


def data_file(wanted: DataSet) -> Path:
    access = _ACCESS.get(Access())
    if access.data and (access.data / wanted.file).is_file():
        return access.data / wanted.file
    access.require("cache", wanted.file)
    import pooch

    cache = Path(pooch.os_cache("transferbounds"))
    if not (cache / wanted.file).is_file():
        access.require("network", wanted.file)
    try:
        return Path(pooch.retrieve(wanted.address, f"sha256:{wanted.sha256}", wanted.file, cache))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot download {wanted.file} ({type(error).__name__}). Check the network, or save "
            f"{wanted.address} under that name. Give `fewshot` the file, or a study its "
            "folder in `data`."
        ) from None


def require_extra() -> None:
    if not all(map(find_spec, ("sentence_transformers", "timm"))):
        raise InputError(
            'Pretrained encoders need an extra that is not installed: pip install ".[pretrained]", '
            "in a clone of transferbounds."
        )


def hub_folder(name: str, patterns: Sequence[str]) -> Path:
    """A model's files. A cached copy is never updated, so that results stay current."""
    access = _ACCESS.get(Access())
    access.require("cache", name)
    if access.reach == "cache" and not find_spec("huggingface_hub"):
        raise NeedsDownload(name)
    require_extra()
    from huggingface_hub import errors, snapshot_download

    def snapshot(cached: bool) -> Path:
        return Path(snapshot_download(name, allow_patterns=[*patterns], local_files_only=cached))

    with suppress(errors.LocalEntryNotFoundError, errors.HFValidationError):
        if any((folder := snapshot(cached=True)).glob("*.safetensors")):
            return folder
    access.require("network", name)
    try:
        return snapshot(cached=False)
    except Exception as error:
        # The hub's client lets the errors of its HTTP library through.
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            raise InputError(
                f"{name!r} is no folder here, and the model hub has no such model that is open to "
                "you. Check the spelling; a model's name reads publisher/model."
            ) from None
        raise InputError(
            f"Cannot download the model {name!r} ({type(error).__name__}). Check the network, "
            "or copy the model to a folder and name that."
        ) from None
