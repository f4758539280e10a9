"""Finds a network's last layers by watching it run, since every library names them differently."""

from collections.abc import Callable
from contextlib import ExitStack

import torch
from torch import nn

from transferbounds.core.errors import InputError


def _called(network: nn.Module, run: Callable[[], object]) -> list[nn.Module]:
    """The modules that `run` calls, in the order of their first calls."""
    found: dict[nn.Module, None] = {}
    with ExitStack() as hooks, torch.no_grad():
        for module in network.modules():
            hooks.enter_context(module.register_forward_pre_hook(lambda m, _: found.setdefault(m)))
        run()
    return list(found)


def _size(modules: list[nn.Module]) -> int:
    """Their parameter count, without embedding tables, which can dominate a small text model."""
    parts = {part for module in modules for part in module.modules()}
    counted = (part for part in parts if not isinstance(part, nn.Embedding))
    return sum(weights.numel() for part in counted for weights in part.parameters(recurse=False))


def _blocks(called: list[nn.Module], network: nn.Module) -> list[nn.Module]:
    """The network's repeated blocks, in call order.

    Candidates are the non-leaf children of a `ModuleList` or `Sequential`, grouped by depth. The
    deepest group with over half as many parameters as the largest group is chosen.
    """
    stacks = (each for each in network.modules() if isinstance(each, nn.ModuleList | nn.Sequential))
    stacked = {child for stack in stacks for child in stack.children() if any(child.children())}
    depths = {module: name.count(".") for name, module in network.named_modules()}
    levels: dict[int, list[nn.Module]] = {}
    for module in called:
        if module in stacked:
            levels.setdefault(depths[module], []).append(module)
    most = max(map(_size, levels.values()), default=0)
    large = [depth for depth, modules in levels.items() if 2 * _size(modules) > most]
    return levels[max(large)] if large else []


def last_layers(
    network: nn.Module, run: Callable[[], object], count: int
) -> dict[str, nn.Parameter]:
    """The weights of the last `count` blocks and of all that runs after them, by name.

    A block is what the network repeats: a transformer's layer, or a residual block.
    """
    called = _called(network, run)
    blocks = _blocks(called, network)
    if count > len(blocks):
        fix = f"Lower `layers` to {len(blocks)} or fewer" if blocks else "Choose another"
        raise InputError(
            f"The encoder has {len(blocks)} layers, so {count} cannot be tuned. {fix}."
        )
    later = called[called.index(blocks[-count]) :]
    chosen = {id(weights) for module in later for weights in module.parameters()}
    return {name: each for name, each in network.named_parameters() if id(each) in chosen}
