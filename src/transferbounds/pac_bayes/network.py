"""Any `nn.Module` as a function of one vector of weights, and the checks that make it one.

A bound needs each row's loss to depend on that row, its task's support and the weights alone. So
the module stays in evaluation mode, and is refused if its rows touch each other, if its answers
vary, or if running it changes its state.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from transferbounds.core.errors import InputError
from transferbounds.core.words import listed

# Rows go through the network in batches of this size, which stay in a CPU's cache.
FORWARD_ROWS = 256
# Features have length 1, and float32 rounds them differently in batches of other sizes.
_TOLERANCE = 1e-4


def takes_tokens(module: object) -> bool:
    """Whether whole numbers among the inputs are meant as indices."""
    parts = module.modules() if isinstance(module, nn.Module) else []
    return any(isinstance(part, nn.Embedding | nn.EmbeddingBag) for part in parts)


def unit_features(output: Tensor) -> Tensor:
    """A module's output for each row as a vector of length 1."""
    return normalize(output.reshape(len(output), -1), dim=1)


def state_of(module: nn.Module) -> dict[str, Tensor]:
    """All parameters and buffers, also those that `state_dict` leaves out."""
    return dict(module.named_parameters()) | dict(module.named_buffers())


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds the global generator, which a module's initialisation uses, and restores it after."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def differentiable(module: nn.Module) -> Iterator[None]:
    """Turns gradients on, and cuDNN off for recurrent layers: it has none in evaluation mode."""
    was_enabled = torch.backends.cudnn.enabled
    if any(isinstance(part, nn.RNNBase) for part in module.modules()):
        torch.backends.cudnn.enabled = False
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.backends.cudnn.enabled = was_enabled


def working_copy(module: object, example: Tensor, seed: int) -> nn.Module:
    """A float32 copy on the CPU in evaluation mode, with lazy layers sized for rows like these."""
    if not isinstance(module, nn.Module):
        raise InputError(
            f"The network must be a torch.nn.Module, not {type(module).__name__}. Pass an "
            "instance that maps a batch of rows to their features."
        )
    try:
        module = copy.deepcopy(module)
    except (RuntimeError, TypeError) as error:
        raise InputError(f"Cannot copy the network: {error}") from error
    module.to("cpu").float().eval()
    # Zeros, so that a layer which sets itself up from its first batch learns nothing from it.
    rows = torch.zeros((4, *example.shape[1:]), dtype=example.dtype)
    try:
        with seeded(seed), torch.no_grad():
            output = module(rows)
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"The network failed on a batch of shape {tuple(rows.shape)}: "
            f"{str(error).rstrip('.')}. Give x the shape that the network takes."
        ) from error
    if not isinstance(output, Tensor) or output.shape[:1] != (len(rows),):
        raise InputError(
            "The network must return one tensor, with the features of each row along its first "
            "axis. Wrap it in a module that picks those."
        )
    return module


def _tensors_outside_state(module: nn.Module) -> list[str]:
    """The attributes that hold arrays or modules which torch does not know of."""

    def holds_arrays(value: object) -> bool:
        if isinstance(value, dict):
            return any(map(holds_arrays, value.values()))
        if isinstance(value, list | tuple):
            return any(map(holds_arrays, value))
        return isinstance(value, Tensor | np.ndarray | nn.Module) and id(value) not in known

    known = {id(each) for each in (*module.modules(), *module.parameters(), *module.buffers())}
    return [
        f"{path}.{name}".lstrip(".")
        for path, part in module.named_modules()
        for name, value in vars(part).items()
        if holds_arrays(value)
    ]


def _reset_from(module: nn.Module, fill: int, seed: int) -> dict[str, Tensor]:
    """Overwrites the whole state with `fill`, and lets each layer initialise itself."""

    def reset(part: nn.Module) -> None:
        for name in ("reset_parameters", "_reset_parameters"):
            if callable(method := getattr(part, name, None)):
                method()

    with seeded(seed), torch.no_grad():
        for tensor in state_of(module).values():
            tensor.fill_(fill)
        # A bare parameter, such as a position embedding, has no layer to initialise it.
        for parameter in module.parameters():
            if parameter.requires_grad:
                parameter.normal_(0, (parameter.shape[-1] if parameter.ndim else 1) ** -0.5)
        module.apply(reset)
    return {name: tensor.detach().clone() for name, tensor in state_of(module).items()}


def forget(module: nn.Module, seed: int) -> None:
    """Gives every parameter and buffer, frozen or not, fresh values that depend on `seed` alone."""
    # What comes out the same from two different starts has kept nothing of its old values.
    first, second = _reset_from(module, 0, seed), _reset_from(module, 1, seed)
    kept = [name for name in first if not torch.equal(first[name], second[name])]
    if kept := kept + _tensors_outside_state(module):
        raise InputError(
            f"This prior must know nothing of the data, but {listed(kept, 5)} of the network "
            "cannot be reset. Register each as a parameter or a buffer, and give its module a "
            "reset_parameters() that sets it. If the network never saw these tasks, you can use "
            "prior='given' instead."
        )


class Network:
    """A module whose trainable parameters are given at each call, as one flat vector."""

    def __init__(self, module: nn.Module, example: Tensor) -> None:
        self.module = module
        trainable = {name: p for name, p in module.named_parameters() if p.requires_grad}
        if not trainable:
            raise InputError("The network has no weights to train. Let some require a gradient.")
        self._shapes = {name: parameter.shape for name, parameter in trainable.items()}
        self.sizes = [parameter.numel() for parameter in trainable.values()]
        self._state = {name: tensor.detach().clone() for name, tensor in state_of(module).items()}
        with torch.no_grad():
            self.width = module(example.new_zeros((2, *example.shape[1:])))[0].numel()

    def own_weights(self) -> Tensor:
        """The weights that the module itself holds."""
        state = state_of(self.module)
        return torch.cat([state[name].detach().flatten() for name in self._shapes])

    def _named(self, weights: Tensor) -> dict[str, Tensor]:
        parts = zip(self._shapes.items(), weights.split(self.sizes), strict=True)
        return {name: part.view(shape) for (name, shape), part in parts}

    def features(self, weights: Tensor, x: Tensor) -> Tensor:
        """(rows, width), of length 1. Without gradients, the rows go through in batches."""
        run = partial(torch.func.functional_call, self.module, self._named(weights))
        # The module gets a copy of the rows, since a layer may work in place.
        if torch.is_grad_enabled():
            return unit_features(run(x.clone()))
        return unit_features(torch.cat([run(batch.clone()) for batch in x.split(FORWARD_ROWS)]))

    def with_weights(self, weights: Tensor) -> nn.Module:
        """A copy of the module on the CPU that holds these weights."""
        module = copy.deepcopy(self.module).to("cpu")
        state = state_of(module)
        with torch.no_grad():
            for name, values in self._named(weights).items():
                state[name].copy_(values)
        return module

    @torch.no_grad()
    def check(self, weights: Tensor, x: Tensor) -> None:
        """Refuses the module unless, with these weights, it is a fixed function of one row."""
        x = x[:FORWARD_ROWS]
        random_state = torch.get_rng_state()
        together, again = self.features(weights, x), self.features(weights, x)
        state = state_of(self.module)
        changed = [name for name, old in self._state.items() if not torch.equal(old, state[name])]
        if changed:
            raise InputError(
                f"The network changes {listed(changed, 5)} as it runs, even in evaluation mode, so "
                "it could learn from the scored rows unpaid. Update state only if self.training."
            )
        if not together.isfinite().all():
            raise InputError(
                "The network gives features that are NaN or infinite. Scale its input."
            )
        if _differ(together, again) or not torch.equal(random_state, torch.get_rng_state()):
            raise InputError(
                "The network's answers vary by chance, even in evaluation mode, so there is no one "
                "network to certify. Use nn.Dropout for dropout, and draw noise only if "
                "self.training."
            )
        # Fewer companions, in another order; then none at all.
        for rows in (torch.arange(len(x) // 2 + 1).flip(0), torch.tensor([len(x) - 1])):
            if _differ(together[rows], self.features(weights, x[rows])):
                raise InputError(
                    "The network's features for a row depend on the other rows of its batch, even "
                    "in evaluation mode. Let batch normalisation keep running statistics, or "
                    "normalise each row alone, as nn.GroupNorm and nn.LayerNorm do."
                )


def _differ(features: Tensor, others: Tensor) -> bool:
    return not bool((features - others).norm(dim=1).max() <= _TOLERANCE)
