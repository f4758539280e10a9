"""A folder or a zip file with a folder of images or of texts for each class."""

import re
import zlib
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from posixpath import commonpath
from zipfile import BadZipFile, ZipFile, ZipInfo

import pandas as pd

from transferbounds.core.contents import files_in
from transferbounds.core.errors import InputError
from transferbounds.data import limits
from transferbounds.data.example_set import ExampleSet
from transferbounds.data.media import StoredFile, checked_text, image_endings

_SYSTEM_FILES = (".", "__MACOSX", "Thumbs.db", "desktop.ini")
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


def folder_examples(path: Path) -> ExampleSet:
    """The images in a folder or zip, or else its texts. A file's class is its folder's path."""
    listing = {
        name: file
        for name, file in sorted(_listing(path).items())
        if not any(part.startswith(_SYSTEM_FILES) for part in name.parts)
    }
    in_folders = [name for name in listing if len(name.parts) > 1]
    images = [name for name in in_folders if name.suffix.lower() in image_endings()]
    texts = [name for name in in_folders if name.suffix.lower() == ".txt"]
    # Images often come with a .txt file each, but one stray image makes no set of images.
    if len(images) < len(texts) / 10:
        images = []
    names = images or texts
    if not names:
        raise InputError(
            f"{path} has no folder of .txt files, or of images in a format that Pillow reads, such "
            "as PNG or JPEG. Give each class a folder in it."
        )
    limits.check_size(len(names), 1, str(path))
    shared = len(PurePosixPath(commonpath([name.parent.parent for name in names])).parts)
    paths = pd.Index([str(name) for name in names], name="file")
    classes = pd.Series(_classes([name.parts[shared:-1] for name in names]), paths)
    files = [listing[name] for name in names]
    if images:
        examples = ExampleSet.of("image", files, classes)
    else:
        examples = ExampleSet.of("text", [_text(file) for file in files], classes)
    return replace(examples, skipped=tuple(map(str, sorted(listing.keys() - set(names)))))


def _text(file: StoredFile) -> str:
    try:
        return checked_text(file.content().decode("utf-8-sig"), file.name)
    except UnicodeDecodeError:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None


def _classes(folders: list[tuple[str, ...]]) -> list[str]:
    """The class for each file's folders, or "" for none.

    Folders that name a split are left out. So train/cat and test/cat are one class, which cannot
    then be both trained on and held out.
    """
    if all(len(folder) > 1 and _SPLIT.fullmatch(folder[-1]) for folder in folders):
        return ["/".join(folder[:-1]) for folder in folders]
    kept = [[*filterfalse(_SPLIT.search, folder[:-1]), folder[-1]] for folder in folders]
    was_split = any(len(own) < len(folder) for own, folder in zip(kept, folders, strict=True))
    # Beside such splits, a folder with no folders in it holds examples to predict.
    return [
        "" if was_split and len(folder) == 1 else "/".join(own)
        for own, folder in zip(kept, folders, strict=True)
    ]
