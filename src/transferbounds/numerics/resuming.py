"""Training by a torch optimiser that a restarted job takes up where it stopped."""

import json
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from transferbounds.core.artifacts.arrays import Arrays, Checkpoint, part_of, prefixed
from transferbounds.core.progress import batches


class Resumable:
    """Trains replicates in turn. Without a checkpoint it only counts."""

    def __init__(self, checkpoint: Checkpoint | None = None) -> None:
        self._checkpoint = checkpoint
        saved = checkpoint.load() if checkpoint else {}
        self._finished, self._interrupted = part_of("finished", saved), part_of("current", saved)

    def replicates(self, count: int, fit: Callable[[int], Arrays]) -> list[Arrays]:
        """Each `fit(replicate)`, which loops over `steps` once."""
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
        """The steps that are left. A step may change the last three arguments, and nothing else."""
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
        state, self._interrupted = self._interrupted, {}
        for name, values in part_of("tensors", state).items():
            changing[name].copy_(torch.tensor(values))
        moments: dict[int, dict[str, Tensor]] = {}
        for place, each in enumerate(optimiser.param_groups[0]["params"]):
            for name, values in part_of(f"moments.{place}", state).items():
                # A fused step walks through memory, so a moment must be laid out as its weights.
                empty = torch.empty_like(each) if name != "step" else torch.empty(())
                moments.setdefault(place, {})[name] = empty.copy_(torch.tensor(values))
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        rng.bit_generator.state = json.loads(state["rng"].tobytes())
        return int(state["step"])


def _state(
    step: int,
    changing: Mapping[str, Tensor],
    optimiser: torch.optim.Optimizer,
    rng: np.random.Generator,
) -> Arrays:
    tensors = {f"tensors.{name}": each for name, each in changing.items()}
    for place, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"moments.{place}.{name}": each for name, each in moments.items()}
    stream = json.dumps(rng.bit_generator.state).encode()
    arrays = {name: each.detach().cpu().numpy() for name, each in tensors.items()}
    return arrays | {"step": np.array(step), "rng": np.frombuffer(stream, np.uint8)}
