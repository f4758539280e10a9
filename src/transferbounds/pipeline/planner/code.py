"""Digests of all the code that a job imports, directly or not: ours and the user's."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import invalidate_caches
from pathlib import Path
from typing import NamedTuple

from transferbounds import _HOMES
from transferbounds.core.atomic import replacing
from transferbounds.pipeline.planner import syntax
from transferbounds.pipeline.planner.modules import OWN_ROOT, files_at, user_module_paths
from transferbounds.pipeline.planner.syntax import PACKAGE, sha, summarise

_CACHE = Path(".snakemake/transferbounds-code.json")
# In-memory parse cache: a hash of a file's content -> (syntax digest, imported names).
_PARSED: dict[str, tuple[str, list[str]]] = {}


class CodeFile(NamedTuple):
    path: str
    # For a plugin file, the function of the kind being run: the digest skips other kinds that
    # it does not use. Empty if the digest covers the whole file.
    kind: str
    bytes_digest: str
    # This one ignores comments, docstrings and layout.
    syntax_digest: str


class Code(NamedTuple):
    digest: str
    # The modules that the digest covers, and those of other packages that they import.
    modules: list[str]
    libraries: list[str]
    files: list[CodeFile]


# A module, with the folder of the plugin on whose behalf it is imported.
Import = tuple[str, Path | None]


class _Node(NamedTuple):
    """A module in the graph of imports. An installed library has no files here."""

    module: str
    files: list[CodeFile]
    imports: set[Import]


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == PACKAGE


def _edges(imports: Iterable[str], folder: Path | None) -> set[Import]:
    """The imported modules and the packages above them, whose `__init__.py` runs too."""
    modules: set[str] = set()
    for name in imports:
        parts = name.split(".")
        modules.update(".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    # A relative import that climbs out of its package has no name.
    return {
        (name, None if _is_ours(name) else folder) for name in modules if name and name[0] != "."
    }


def _behind_public_name(module: str) -> list[str]:
    """The modules behind a public name, which the package imports only when it is used."""
    top, _, wanted = module.partition(".")
    homes = _HOMES.items() if top == PACKAGE else ()
    return [f"{PACKAGE}.{home}" for name, home in homes if wanted in (name, "*")]


class CodeDigests:
    """Follows imports without running them, and digests the files that it finds.

    What it parses is cached by each file's content, so the cache can be deleted but never be stale.
    """

    def __init__(self) -> None:
        invalidate_caches()
        self._saved: dict[str, tuple[str, list[str]]] = {}
        with suppress(OSError, ValueError, TypeError):
            self._saved = dict(json.loads(_CACHE.read_bytes()))
        self._used: dict[str, tuple[str, list[str]]] = {}
        # Part of every cache key, so that a change to the parser invalidates the cache.
        self._parser = Path(syntax.__file__).read_bytes()
        self._closure, self._reached = cache(self._find_closure), cache(self._find_reached)
        self._node, self._stems = cache(self._find_node), cache(user_module_paths)

    def of(self, entries: Iterable[str]) -> Code:
        """The code behind entries of the form "module", "module:function" or "file.py:function"."""
        return self._closure(frozenset(entries))

    def save(self) -> None:
        if self._used.keys() - self._saved.keys() and _CACHE.parent.is_dir():
            with suppress(OSError), replacing(_CACHE) as temporary:
                temporary.write_text(json.dumps(self._used))

    def _find_closure(self, entries: frozenset[str]) -> Code:
        nodes = [node for entry in entries for node in self._reached(entry)]
        found = {(node.module, file) for node in nodes for file in node.files}
        text = " ".join(sorted({f"{module}={file.syntax_digest}" for module, file in found}))
        others = {node.module for node in nodes if not node.files}
        return Code(
            sha(text.encode()),
            sorted({module for module, _ in found}),
            sorted(module for module in others if not _is_ours(module)),
            sorted({file for _, file in found}),
        )

    def _find_reached(self, entry: str) -> list[_Node]:
        """Every module that an entry imports, directly or not."""
        module, _, kind = entry.rpartition(":") if ":" in entry else (entry, "", "")
        if module.endswith(".py"):
            file, imports = self._file(Path(module), "", kind)
            nodes = [_Node(f":{kind}", [file], _edges(imports, Path(module).parent))]
        else:
            nodes = [_Node(PACKAGE, [], _edges([module], None))]
        seen: set[Import] = set()
        # The list grows while it is read, until no import is new.
        for node in nodes:
            new = node.imports - seen
            seen |= new
            nodes += [self._node(*each) for each in new]
        return nodes

    def _find_node(self, module: str, folder: Path | None) -> _Node:
        files = self._module(module, folder)
        imports = [name for _, names in files for name in names]
        edges = _edges([*imports, *_behind_public_name(module)], folder)
        return _Node(module, [file for file, _ in files], edges)

    def _module(self, module: str, folder: Path | None) -> list[tuple[CodeFile, list[str]]]:
        """The module's files, each with its imports. Empty for a library or a non-module name."""
        top, *rest = module.split(".")
        if top == PACKAGE:
            # The package's own __init__ holds the version, and computes nothing.
            stems = [OWN_ROOT / top] if rest and rest != ["*"] else []
        else:
            stems = self._stems(top, folder) if folder else []
        above = module.rpartition(".")[0]
        return [
            self._file(path, module if path.stem == "__init__" and "*" not in rest else above, "")
            for stem in stems
            for path in files_at(stem.joinpath(*rest))
        ]

    def _file(self, path: Path, package: str, kind: str) -> tuple[CodeFile, list[str]]:
        source = path.read_bytes()
        key = sha(b"\0".join([self._parser, package.encode(), kind.encode(), source]))
        known = _PARSED.get(key) or self._saved.get(key)
        summary = known or summarise(path, source, package, kind)
        _PARSED[key] = self._used[key] = summary
        syntax_digest, imports = summary
        return CodeFile(str(path), kind, sha(source), syntax_digest), imports
