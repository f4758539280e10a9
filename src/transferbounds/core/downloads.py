"""Finds data files and pretrained models: in a folder, in a cache, or else by a download."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from transferbounds.core.errors import InputError


class DataSet(NamedTuple):
    """A public file: its name, where it is downloaded from, and the hash of its content."""

    file: str
    address: str
    checksum: str
    """With its algorithm, as in `sha256:3692...`."""


# Larson et al., "An evaluation dataset for intent classification and out-of-scope prediction",
# EMNLP 2019. CC BY 3.0.
CLINC150 = DataSet(
    "clinc150.json",
    "https://raw.githubusercontent.com/clinc/oos-eval/"
    "828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json",
    "sha256:36923c3705a59e08fe9c3883d8bc2dd966ef93e22cb78ac41171782a698d56e0",
)
# How far a run may go for a file that the user did not give: nowhere, to a cache, or online.
Reach = Literal["none", "cache", "network"]


class NeedsDownload(Exception):
    """A study needs a download that this run does not allow. The study is skipped, not refused."""


class Access:
    """Where files may come from, and whether any came from a cache or the network."""

    def __init__(self, data: Path | None = None, reach: Reach = "network") -> None:
        self.data, self.reach, self.fetched = data, reach, False

    def require(self, reach: Reach, what: str) -> None:
        """Raises `NeedsDownload` unless `what` may be taken from there."""
        self.fetched = True
        if self.reach not in (reach, "network"):
            raise NeedsDownload(what)


_ACCESS: ContextVar[Access] = ContextVar("access")


@contextmanager
def accessing(access: Access) -> Iterator[None]:
    """Within this block, data files and models are found by the rules of `access`."""
    token = _ACCESS.set(access)
    try:
        yield
    finally:
        _ACCESS.reset(token)


def cache_folder() -> Path:
    """The user's cache for this package. On Linux it follows `XDG_CACHE_HOME`."""
    import pooch

    return Path(pooch.os_cache("transferbounds"))


def file_in_data_folder(name: str) -> Path | None:
    """The file of this name in the run's data folder, if there is one."""
    folder = _ACCESS.get(Access()).data
    return folder / name if folder and (folder / name).is_file() else None


def data_file(wanted: DataSet) -> Path:
    """The file from the run's data folder, from the cache, or else from its address."""
    if given := file_in_data_folder(wanted.file):
        return given
    access = _ACCESS.get(Access())
    access.require("cache", wanted.file)
    import pooch

    cache = cache_folder()
    if not (cache / wanted.file).is_file():
        access.require("network", wanted.file)
    try:
        return Path(pooch.retrieve(wanted.address, wanted.checksum, wanted.file, cache))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot download {wanted.file} ({type(error).__name__}). Check the network, or save "
            f"{wanted.address} under that name. Give a command the file, or a study its "
            "folder in `data`."
        ) from None


def require_extra() -> None:
    """Refuses to go on without the libraries that load pretrained models."""
    if not all(map(find_spec, ("sentence_transformers", "timm"))):
        raise InputError(
            'Pretrained encoders need an extra that is not installed: pip install ".[pretrained]", '
            "in a clone of transferbounds."
        )


def hub_folder(name: str, patterns: Sequence[str], revision: str | None = None) -> Path:
    """The folder that holds every file of a hub model that matches one of the patterns.

    The hub's cache is shared with other libraries, and each downloads only the files that it
    needs. So a cached copy counts only if the hub's list of files shows it to be whole; any other
    is completed first.

    Args:
        name: The model, as publisher/model.
        patterns: The names of the files that are wanted, with wildcards.
        revision: A commit of the model. By default it is the one that the cache holds as `main`,
            so that a cached model is never updated.

    Raises:
        InputError: If there is no such model, or it cannot be downloaded.
    """
    access = _ACCESS.get(Access())
    access.require("cache", name)
    if access.reach == "cache" and not find_spec("huggingface_hub"):
        raise NeedsDownload(name)
    require_extra()
    from huggingface_hub import errors, snapshot_download

    try:
        revision = revision or _cached_revision(name)
        if folder := _whole_snapshot(name, patterns, revision):
            return folder
        access.require("network", name)
        snapshot_download(name, revision=revision, allow_patterns=list(patterns))
    except NeedsDownload:
        raise
    except Exception as error:
        # The hub's client lets the errors of its HTTP library through.
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            at_revision = f" at the revision {revision}" if revision else ""
            raise InputError(
                f"{name!r} is no folder here, and the model hub has no such model{at_revision} "
                "that is open to you. Check the spelling; a model's name reads publisher/model."
            ) from None
        raise _not_downloaded(name, type(error).__name__) from None
    # When the hub is out of reach, its client returns whatever is cached, whole or not.
    if folder := _whole_snapshot(name, patterns, revision):
        return folder
    raise _not_downloaded(name, "the hub is out of reach, and the cache may hold only a part of it")


def cached_snapshots(name: str) -> list[Path]:
    """The folder of each revision of a hub model that is in the cache, whole or not."""
    require_extra()
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    model = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
    return sorted(model.expanduser().glob("snapshots/*"))


def _cached_revision(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


def _whole_snapshot(name: str, patterns: Sequence[str], revision: str | None) -> Path | None:
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    try:
        # Without this list of files, `snapshot_download` takes any cached folder to be whole.
        get_cached_repo_tree(name, revision=revision)
        folder = snapshot_download(
            name, revision=revision, allow_patterns=list(patterns), local_files_only=True
        )
    except (errors.CachedRepoTreeNotFoundError, errors.LocalEntryNotFoundError):
        return None
    return Path(folder)


def _not_downloaded(name: str, cause: str) -> InputError:
    return InputError(
        f"Cannot download the model {name!r} ({cause}). Check the network, or copy the model to a "
        "folder and name that."
    )
