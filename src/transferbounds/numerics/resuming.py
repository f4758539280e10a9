"""Lets a training loop with a torch optimiser resume after its job was interrupted.

A kind passes its training of one replicate to `Resumable.replicates`, and loops over
`Resumable.steps` inside it. The result is the same as that of a run that was never interrupted.
"""

import json
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from transferbounds.core.artifacts.arrays import Arrays, Checkpoint, part_of, prefixed
from transferbounds.core.progress import batches


class Resumable:
    """Trains replicates one after another, and saves the progress whenever a checkpoint is due.

    Args:
        checkpoint: Where progress is saved and restored. With None, nothing is saved.
    """

    def __init__(self, checkpoint: Checkpoint | None = None) -> None:
        self._checkpoint = checkpoint
        saved = checkpoint.load() if checkpoint else {}
        self._finished, self._interrupted = part_of("finished", saved), part_of("current", saved)

    def replicates(self, count: int, fit: Callable[[int], Arrays]) -> list[Arrays]:
        """The result of `fit(replicate)` for each of `count` replicates.

        Finished ones are not refitted.

        `fit` must loop over `steps` exactly once.
        """
        for replicate in range(count):
            if not part_of(str(replicate), self._finished):
                self._finished |= prefixed(str(replicate), fit(replicate))
        return [part_of(str(replicate), self._finished) for replicate in range(count)]

    def steps(
        self,
        count: int,
        changing: Mapping[str, Tensor],
        optimiser: torch.optim.Optimizer,
        rng: np.random.Generator,
    ) -> Iterator[int]:
        """Yields the numbers of the steps that are left, after restoring an interrupted training.

        A step must change nothing but `changing`, `optimiser` and `rng`, since only those are
        saved.

        Args:
            count: The number of steps in the whole training.
            changing: The tensors that steps change, by name. They are restored in place.
            optimiser: The optimiser, which must have one group of parameters.
            rng: The generator that steps draw from.
        """
        first = self._restore(changing, optimiser, rng) if self._interrupted else 0
        for part in batches(count - first, 1, "Training"):
            step = first + part.start
            if self._checkpoint and step > first and self._checkpoint.due():
                current = prefixed("current", _state(step, changing, optimiser, rng))
                self._checkpoint.save(prefixed("finished", self._finished) | current)
            yield step

    @torch.no_grad()
    def _restore(
        self,
        changing: Mapping[str, Tensor],
        optimiser: torch.optim.Optimizer,
        rng: np.random.Generator,
    ) -> int:
        """Puts the saved values into the three arguments, and returns the next step's number."""
        state, self._interrupted = self._interrupted, {}
        for name, values in part_of("tensors", state).items():
            changing[name].copy_(torch.tensor(values))
        moments: dict[int, dict[str, Tensor]] = {}
        for index, each in enumerate(optimiser.param_groups[0]["params"]):
            for name, values in part_of(f"moments.{index}", state).items():
                # A fused step ignores strides, so a moment needs the memory order of its weights.
                empty = torch.empty_like(each) if name != "step" else torch.empty(())
                moments.setdefault(index, {})[name] = empty.copy_(torch.tensor(values))
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        rng.bit_generator.state = json.loads(state["rng"].tobytes())
        return int(state["step"])


def _state(
    step: int,
    changing: Mapping[str, Tensor],
    optimiser: torch.optim.Optimizer,
    rng: np.random.Generator,
) -> Arrays:
    """All that is needed to resume at `step`, as arrays. The generator's state is JSON in bytes."""
    tensors = {f"tensors.{name}": each for name, each in changing.items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"moments.{index}.{name}": each for name, each in moments.items()}
    stream = json.dumps(rng.bit_generator.state).encode()
    arrays = {name: each.detach().cpu().numpy() for name, each in tensors.items()}
    return arrays | {"step": np.array(step), "rng": np.frombuffer(stream, np.uint8)}
