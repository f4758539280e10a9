"""Rules for the package as a whole."""

import ast
import tomllib
from collections import defaultdict

from workspace import REPOSITORY

from transferbounds.core.layers import LAYERS

PACKAGE = REPOSITORY / "src/transferbounds"


def test_the_layers_are_those_that_import_linter_holds():
    tools = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]
    (contract,) = (c for c in tools["importlinter"]["contracts"] if c["type"] == "layers")
    assert [tuple(layer.split(" | ")) for layer in contract["layers"]] == list(LAYERS)


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(path.relative_to(PACKAGE)))
    assert len(homes) > 100
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
