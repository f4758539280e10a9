"""Rules for the package as a whole."""

import tomllib

from workspace import REPOSITORY

from transferbounds.core.layers import LAYERS, PIPELINE_LAYERS


def test_the_layers_are_those_that_import_linter_holds():
    tools = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]
    contracts = [each for each in tools["importlinter"]["contracts"] if each["type"] == "layers"]
    held = [tuple(tuple(layer.split(" | ")) for layer in each["layers"]) for each in contracts]
    assert held == [LAYERS, PIPELINE_LAYERS]
