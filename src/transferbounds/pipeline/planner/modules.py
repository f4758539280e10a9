"""Finds the files of a module without importing it, and tells a user's code from a library."""

import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

OWN_ROOT = Path(__file__).resolve().parents[3]
# Libraries wherever they lie, and far too large to read.
_HEAVY = ("numpy", "scipy", "pandas", "pyarrow", "sklearn", "torch", "matplotlib")


def is_ours(path: Path) -> bool:
    return path.is_relative_to(OWN_ROOT / "transferbounds")


def files_at(stem: Path) -> list[Path]:
    """What could be imported from this path, given without its ending. `*` is every submodule."""
    if stem.name == "*":
        return sorted(stem.parent.glob("*.py"))
    files = [stem / "__init__.py", *(Path(f"{stem}{end}") for end in (".py", *EXTENSION_SUFFIXES))]
    return [file for file in files if os.path.isfile(file)]  # noqa: PTH113 (never raises)


def _is_library(top: str, root: Path) -> bool:
    """Whether Python, or an installer, put the module `top` into the folder `root`."""
    if top in _HEAVY or root.name in ("site-packages", "dist-packages"):
        return True
    if top in sys.stdlib_module_names and root.is_relative_to(sys.base_prefix):
        return True
    listed = re.compile(rf"^{re.escape(top)}[/.]".encode(), re.MULTILINE)
    return any(listed.search(record.read_bytes()) for record in root.glob("*.dist-info/RECORD"))


def _found_by_python(top: str) -> Iterator[Path]:
    """Where Python's own finders locate the module. They know editable installs too."""
    for finder in sys.meta_path:
        if spec := finder.find_spec(top, None):
            yield from map(Path, spec.submodule_search_locations or ())
            if spec.has_location and not spec.submodule_search_locations:
                yield Path(str(spec.origin)).with_name(top)
            return


def user_module_paths(top: str, beside: Path) -> list[Path]:
    """Every place from which a plugin in the folder `beside` may import a user's module `top`.

    The paths have no ending. All of them are keyed, since the planner and a job need not search
    them in the same order.
    """
    listed = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    stems = [beside / top, *(Path(folder, top) for folder in listed), *_found_by_python(top)]
    present = [stem for stem in stems if files_at(stem) or stem.is_dir()]
    own = (stem for stem in present if not _is_library(top, stem.parent))
    return list(dict.fromkeys(stem.parent.resolve() / stem.name for stem in own))
