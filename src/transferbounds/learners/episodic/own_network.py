"""Builds a user's own `nn.Module`, from a file that the worker has already imported."""

import inspect
import sys

import torch
from torch import nn

from transferbounds.core.errors import InputError, suggest
from transferbounds.core.paths import plugin_module
from transferbounds.learners.episodic.settings import OwnNetwork


def own_network(own: OwnNetwork, shape: tuple[int, ...]) -> nn.Module:
    """Builds the network and tries it on rows of this shape, which also sizes lazy layers."""
    defined, who = vars(sys.modules[plugin_module(own.file)]), f"{own.name} in {own.file}"
    if not callable(make := defined.get(own.name)):
        names = [name for name, value in defined.items() if callable(value)]
        raise InputError(
            f"{own.file} has no class or function {own.name!r}. {suggest(own.name, names)}"
        )
    try:
        inspect.signature(make).bind(**own.arguments)
    except TypeError as error:
        raise InputError(f"Cannot call {who}: {error}. Check module.arguments.") from None
    if not isinstance(network := make(**own.arguments), nn.Module):
        raise InputError(f"{who} gave {type(network).__name__}. Return a torch.nn.Module.")
    _try_out(network.eval(), shape, who)
    return network


@torch.no_grad()
def _try_out(network: nn.Module, shape: tuple[int, ...], who: str) -> None:
    rows = torch.rand(5, *shape)
    try:
        found, beside_others = network(rows[:3]), network(rows[2:])
    except (RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{who} failed: {str(error).rstrip('.')}. It must take float32 of shape "
            f"(rows, {', '.join(map(str, shape))})."
        ) from error
    if not isinstance(found, torch.Tensor) or found.shape[:1] != (3,) or found.numel() < 6:
        raise InputError(f"{who} must return one tensor, with two or more values for each row.")
    if (found[2] - beside_others[0]).norm() > 1e-3 * found[2].norm():
        raise InputError(
            f"In evaluation mode, what {who} gives for a row depends on the other rows or on "
            "chance. Let batch normalisation keep running statistics, "
            "and use nn.Dropout for dropout."
        )
    if not any(weights.requires_grad for weights in network.parameters()):
        raise InputError(f"{who} has no weights to train. Give it some that require a gradient.")
