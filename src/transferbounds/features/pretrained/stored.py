"""What a model file keeps of a pretrained model: how to find it again, and to know it."""

from dataclasses import dataclass
from pathlib import Path

from transferbounds.core.errors import InputError
from transferbounds.core.pretrained_model import Pretrained, find_model


@dataclass(frozen=True)
class StoredEncoder:
    name: str
    folder: str | None
    """Where it lay, unless it came from the hub."""
    prefix: str
    digest: str

    def encoder(self) -> Pretrained:
        places = [self.name]
        if self.folder is not None:
            places = [each for each in (self.folder, self.name) if Path(each).expanduser().is_dir()]
        if not places:
            raise InputError(
                f"The certified encoder {self.name!r} is no longer at {self.folder}. Put it back, "
                "or certify again."
            )
        for place in places:
            if (found := find_model(place, prefix=self.prefix)).digest() == self.digest:
                return found
        raise InputError(
            f"The encoder in {found.folder} is not the one that was certified: its weights or "
            "settings differ, so the guarantee would not hold. Restore it, or certify again."
        )


def stored_encoder(encoder: Pretrained) -> StoredEncoder:
    return StoredEncoder(encoder.name, own_folder(encoder), encoder.prefix, encoder.digest())


def own_folder(encoder: Pretrained) -> str | None:
    """The absolute path of a model that was named by its folder."""
    return str(encoder.folder) if Path(encoder.name).expanduser().is_dir() else None
