"""What a model file keeps of a pretrained encoder: how to find it again, and to recognise it."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from fnmatch import fnmatch
from itertools import combinations
from pathlib import Path

from transferbounds.core.contents import content_digest
from transferbounds.core.downloads import cached_snapshots
from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import (
    Pretrained,
    model_digest,
    model_files,
    model_folder,
    model_in,
)


@dataclass(frozen=True)
class StoredEncoder:
    name: str
    folder: str | None
    """Where it lay, unless it came from the hub. The user's home folder is written as `~`."""
    prefix: str
    digest: str
    _: KW_ONLY
    # The defaults are for files of version 0.1, which lack these fields.
    revision: str | None = None
    """Its commit on the hub."""
    pooling: str = "first_token"

    def encoder(self) -> Pretrained:
        """The very encoder that was certified, which is downloaded if need be.

        Raises:
            InputError: If it is gone, or its files have changed.
        """
        for folder in self._folders():
            if files := self._certified_files(folder):
                found = model_in(folder, self.name, prefix=self.prefix, pooling=self.pooling)
                return found.model_copy(update={"files": files})
        raise InputError(
            f"The encoder in {folder} is not the one that was certified: its weights or "
            "settings differ, so the guarantee would not hold. Restore it, or certify again."
        )

    def _folders(self) -> Iterator[Path]:
        """At least one place where it may be. Only the last may need a download."""
        if self.folder is None:
            cached = cached_snapshots(self.name)
            yield from (each for each in cached if self.revision in (None, each.name))
            yield model_folder(self.name, self.revision)
            return
        places = [Path(each).expanduser() for each in (self.folder, self.name)]
        if not any(place.is_dir() for place in places):
            raise InputError(
                f"The certified encoder {self.name!r} is no longer at {self.folder}. Put it back, "
                "or certify again."
            )
        yield from (place for place in places if place.is_dir())

    def _certified_files(self, folder: Path) -> dict[str, Path]:
        """The files of this folder that have the stored digest, or none.

        Version 0.1 certified whichever of a hub model's files were in the cache at the time. Such
        a model's guarantee holds for those files alone, so smaller sets of them are tried too.
        """
        files = model_files(folder)
        digests = {name: content_digest(path) for name, path in files.items()}
        optional = []
        if self.folder is None and self.revision is None:
            optional = [n for n in files if n != "config.json" and not fnmatch(n, "model*")]
        for count in range(len(optional) + 1):
            for absent in combinations(optional, count):
                kept = {name: digest for name, digest in digests.items() if name not in absent}
                if model_digest(self.prefix, kept) == self.digest:
                    return {name: files[name] for name in kept}
        return {}


def stored_encoder(encoder: Pretrained) -> StoredEncoder:
    """What a model file is to keep of this encoder."""
    folder = own_folder(encoder)
    return StoredEncoder(
        name=without_home(encoder.name),
        folder=folder and without_home(folder),
        prefix=encoder.prefix,
        digest=encoder.digest(),
        # The hub's cache names a revision's folder after its commit.
        revision=None if folder else encoder.folder.name,
        pooling=encoder.pooling,
    )


def own_folder(encoder: Pretrained) -> str | None:
    """The absolute path of a model that was named by its folder."""
    return str(encoder.folder) if Path(encoder.name).expanduser().is_dir() else None


def without_home(name: str) -> str:
    """With `~` for the home folder, whose path often holds the user's name, for shared files."""
    if Path(name).is_relative_to(Path.home()):
        return str("~" / Path(name).relative_to(Path.home()))
    return name
