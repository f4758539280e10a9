"""Digests of the code that a kind imports, by syntax tree: comments and docstrings do not count."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError
from transferbounds.core.layers import KEYED

_PACKAGES = Path(__file__).resolve().parents[2]
_CACHE = Path(".snakemake/transferbounds-code.json")


class Code(NamedTuple):
    digest: str
    # The modules that the digest covers, and those of other packages that they import.
    modules: list[str]
    libraries: list[str]


def _sha(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        above = package.rsplit(".", node.level - 1)[0] if node.level else ""
        base = ".".join(filter(None, [above, node.module]))
        yield base
        yield from (f"{base}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imports(child, package)


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _without_other_kinds(tree: ast.Module, function: str) -> None:
    """Drops the other kinds of a plugin file that this one does not mention."""
    others = {
        node.name: node
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and node.name != function
        and any("extend(" in ast.unparse(decorator) for decorator in node.decorator_list)
    }
    while True:
        kept = [node for node in tree.body if node not in others.values()]
        names = {n.id for node in kept for n in ast.walk(node) if isinstance(n, ast.Name)}
        if not names & others.keys():
            tree.body = kept
            return
        others = {name: node for name, node in others.items() if name not in names}


def _summary(path: Path, source: bytes, package: str, function: str) -> tuple[str, list[str]]:
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Mend the code.") from None
    if function:
        _without_other_kinds(tree, function)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [child for child in node.body if not _is_text(child)] or [ast.Pass()]
    # Unlike ast.dump, ast.unparse gives the same text in every version of Python tried.
    return _sha(ast.unparse(tree).encode()), sorted(set(_imports(tree, package)))


def _file_of(module: str, root: Path) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()), None)


class CodeDigests:
    """Parsing is remembered by file content, so the cache can be deleted but never be stale."""

    def __init__(self) -> None:
        self._parsed: dict[str, tuple[str, list[str]]] = {}
        with suppress(OSError, ValueError):
            self._parsed = json.loads(_CACHE.read_bytes())
        self._used: dict[str, tuple[str, list[str]]] = {}
        self._modules: dict[tuple[str, Path | None, str], tuple[str, list[str]] | None] = {}
        self._closures: dict[tuple[str, ...], Code] = {}
        self._parser = Path(__file__).read_bytes()

    def of(self, entries: Iterable[str]) -> Code:
        """For entries of the form "module", "module:function" or "file.py:function"."""
        wanted = tuple(sorted(set(entries)))
        if wanted not in self._closures:
            self._closures[wanted] = self._closure(wanted)
        return self._closures[wanted]

    def save(self) -> None:
        if self._used.keys() - self._parsed.keys() and _CACHE.parent.is_dir():
            with suppress(OSError), replacing(_CACHE) as temporary:
                temporary.write_text(json.dumps(self._used))

    def _closure(self, entries: tuple[str, ...]) -> Code:
        waiting: list[tuple[str, Path | None, str]] = []
        for entry in entries:
            module, _, function = entry.rpartition(":") if ":" in entry else (entry, "", "")
            plugin = Path(module)
            is_plugin = plugin.suffix == ".py"
            waiting.append(
                (plugin.stem, plugin.parent, function) if is_plugin else (module, None, "")
            )
        seen, digests, libraries = set(), {}, set()
        while waiting:
            module, folder, function = item = waiting.pop()
            if item in seen:
                continue
            seen.add(item)
            if summary := self._module(*item):
                digests[function or module] = summary[0]
                waiting += [(name, folder, "") for name in summary[1]]
            elif not module.startswith("transferbounds"):
                libraries.add(module)
        text = " ".join(sorted(f"{name}={digest}" for name, digest in digests.items()))
        return Code(_sha(text.encode())[:16], sorted(digests), sorted(libraries))

    def _module(
        self, module: str, folder: Path | None, function: str
    ) -> tuple[str, list[str]] | None:
        """The digest and imports of one of our modules, or of one beside a plugin."""
        if (module, folder, function) in self._modules:
            return self._modules[module, folder, function]
        top, _, rest = module.partition(".")
        path = None
        if module == "transferbounds.bound":
            # The one public name through which a plugin reaches our computations.
            return "", ["transferbounds.theory.catalogue"]
        if top == "transferbounds":
            if rest.partition(".")[0] in KEYED:
                path = _file_of(module, _PACKAGES)
        elif folder is not None and module:
            path = _file_of(module, folder)
        summary = None
        if path is not None:
            source = path.read_bytes()
            package = module if path.name == "__init__.py" else module.rpartition(".")[0]
            name = _sha(b"\0".join([self._parser, package.encode(), function.encode(), source]))
            summary = self._parsed.get(name) or _summary(path, source, package, function)
            self._used[name] = summary
        self._modules[module, folder, function] = summary
        return summary
