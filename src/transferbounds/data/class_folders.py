"""A folder or a zip file with a folder of images or of texts for each class."""

import re
import zlib
from functools import partial
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from posixpath import commonpath
from zipfile import BadZipFile, ZipFile, ZipInfo

from transferbounds.core.contents import files_in
from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.media import StoredFile

_IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".ppm", ".pgm")
_SPLIT = re.compile(r"(?<![a-z])(train(ing)?|val(id(ation)?)?|dev|test(ing)?)(set)?(?![a-z])", re.I)


def _member(archive: ZipFile, member: ZipInfo) -> bytes:
    try:
        return archive.read(member)
    except (BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(
            f"{member.filename} in {archive.filename} is damaged or encrypted. Pack it again."
        ) from None


def _listing(path: Path) -> dict[PurePosixPath, StoredFile]:
    if path.is_dir():
        return {PurePosixPath(f.relative_to(path)): StoredFile.at(f) for f in files_in(path)}
    try:
        archive = ZipFile(path)
    except BadZipFile:
        raise InputError(f"{path} is not a whole zip file. Pack it again.") from None
    return {
        PurePosixPath(each.filename.lstrip("/")): StoredFile(
            f"{each.filename} in {path}", each.file_size, partial(_member, archive, each)
        )
        for each in archive.infolist()
        if not each.is_dir()
    }


def class_files(path: Path) -> tuple[str, list[StoredFile], list[str]]:
    """The medium, the files, and the class of each: the path of its folder below the others'."""
    listing = {
        name: file
        for name, file in sorted(_listing(path).items())
        if len(name.parts) > 1
        and not any(part.startswith((".", "__MACOSX")) for part in name.parts)
    }
    images = [name for name in listing if name.suffix.lower() in _IMAGES]
    names = images or [name for name in listing if name.suffix.lower() == ".txt"]
    if not names:
        raise InputError(
            f"{path} has no folder of images or of .txt files. Give each class a folder in it."
        )
    limits.check_size(len(names), 1, str(path))
    shared = len(PurePosixPath(commonpath([name.parent.parent for name in names])).parts)
    classes = _classes([name.parts[shared:-1] for name in names])
    return "image" if images else "text", [listing[name] for name in names], classes


def _classes(folders: list[tuple[str, ...]]) -> list[str]:
    """train/cat and test/cat are one class, and must not end up on both sides of our own split."""
    if all(len(folder) > 1 and _SPLIT.fullmatch(folder[-1]) for folder in folders):
        return ["/".join(folder[:-1]) for folder in folders]
    kept = [[*filterfalse(_SPLIT.search, folder[:-1]), folder[-1]] for folder in folders]
    was_split = any(len(own) < len(folder) for own, folder in zip(kept, folders, strict=True))
    # Beside such splits, a folder with no folders in it holds examples to predict.
    return [
        "" if was_split and len(folder) == 1 else "/".join(own)
        for own, folder in zip(kept, folders, strict=True)
    ]
