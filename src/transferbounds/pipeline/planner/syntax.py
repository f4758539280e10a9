"""What one source file does and imports. Comments, docstrings and Python's version do not count."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from transferbounds.core.errors import InputError

PACKAGE = "transferbounds"
_IMPORTERS = ("import_module", "__import__")


def sha(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _name(node: ast.AST) -> str:
    """The last word of `word` or of `some.word`."""
    return getattr(node, "id", "") or getattr(node, "attr", "")


def _executed_nodes(node: ast.AST, *, expressions: bool) -> Iterator[ast.AST]:
    """This node and those below it, except for what stands under `if TYPE_CHECKING`."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        is_for_types = isinstance(node, ast.If) and _name(node.test) == "TYPE_CHECKING"
        below = getattr(node, "orelse", []) if is_for_types else ast.iter_child_nodes(node)
        waiting += [each for each in below if expressions or not isinstance(each, ast.expr)]


def _imports(nodes: list[ast.AST], package: str) -> Iterator[str]:
    def absolute(level: int, module: str | None) -> str:
        return ".".join(filter(None, [package.rsplit(".", level - 1)[0] if level else "", module]))

    for node in nodes:
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                base = absolute(node.level, node.module)
                yield base
                yield from (f"{base}.{alias.name}" for alias in node.names)
            case ast.Call(args=[ast.Constant(str(name)), *_]) if _name(node.func) in _IMPORTERS:
                module = name.lstrip(".")
                yield f"{name}.*" if name == PACKAGE else absolute(len(name) - len(module), module)


def _package_names(nodes: list[ast.AST]) -> set[str]:
    """The names under which the file imports this package itself."""
    return {
        alias.asname or PACKAGE
        for node in nodes
        if isinstance(node, ast.Import)
        for alias in node.names
        if (alias.name if alias.asname else alias.name.partition(".")[0]) == PACKAGE
    }


def _through_package(nodes: list[ast.AST]) -> Iterator[str]:
    """The names used after `import transferbounds`, or `*` where the module itself is passed on."""
    bound = _package_names(nodes)
    owners = {node.value: node for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in bound:
            words: list[str] = []
            inner: ast.expr = node
            while inner in owners:
                inner = owners[inner]
                words.append(inner.attr)
            yield ".".join([PACKAGE, *(words or ["*"])])


def _without_other_kinds(tree: ast.Module, function: str) -> None:
    """Drops the other kinds of a plugin file that this one does not mention."""
    others = {
        node.name: node
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and node.name != function
        and any(isinstance(d, ast.Call) and _name(d.func) == "extend" for d in node.decorator_list)
    }
    while True:
        kept = [node for node in tree.body if node not in others.values()]
        names = {n.id for node in kept for n in ast.walk(node) if isinstance(n, ast.Name)}
        if not names & others.keys():
            tree.body = kept
            return
        others = {name: node for name, node in others.items() if name not in names}


def _does_nothing(node: object) -> bool:
    """Whether this is `pass`, a docstring, or another bare constant."""
    return type(node) is ast.Pass or (type(node) is ast.Expr and type(node.value) is ast.Constant)


def _pieces(text: ast.JoinedStr) -> list[Any]:
    """The parts of an f-string, with its plain text joined: versions of Python cut it variously."""
    pieces: list[Any] = [""]
    for part in text.values:
        if isinstance(part, ast.Constant):
            pieces[-1] += part.value
        else:
            pieces += [part, ""]
    return pieces


def _serialised(node: Any) -> str:
    """The tree as text that, unlike `ast.dump`, is the same in every version of Python."""
    kind = type(node)
    if kind is ast.Name:
        return str(node.id)
    if kind is ast.Constant:
        return f"={node.value!a}"
    if kind is list:
        return f"[{','.join([_serialised(item) for item in node if not _does_nothing(item)])}]"
    if kind is ast.JoinedStr:
        return f"f{_serialised(_pieces(node))}"
    if not isinstance(node, ast.AST):
        return ascii(node)
    # A new version may add fields, which older code leaves empty.
    values = ((name, getattr(node, name, None)) for name in node._fields)
    fields = [f"{name}:{_serialised(v)}" for name, v in values if v is not None and v != []]
    return f"{kind.__name__}({','.join(fields)})"


def summarise(path: Path, source: bytes, package: str, kind: str) -> tuple[str, list[str]]:
    """The digest, and the dotted names imported. `kind` picks one function of a plugin file."""
    if path.suffix != ".py":
        return sha(source), []
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise InputError(f"{path}{line}: {error.args[0]}. Mend the code.") from None
    if kind:
        _without_other_kinds(tree, kind)
    nodes = list(_executed_nodes(tree, expressions=False))
    # Most nodes are expressions, and in most files none of them can import anything.
    if _package_names(nodes) or any(word.encode() in source for word in _IMPORTERS):
        nodes = list(_executed_nodes(tree, expressions=True))
    imports = {*_imports(nodes, package), *_through_package(nodes)}
    return sha(_serialised(tree).encode()), sorted(imports)
