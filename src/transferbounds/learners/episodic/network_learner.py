"""What ProtoNet, ANIL and MAML share: a network, its training on episodes, and its storage."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.core.errors import InputError
from transferbounds.learners.episodic.backbone import Backbone, Layers
from transferbounds.learners.episodic.nearest_mean import class_shares, only_present
from transferbounds.learners.episodic.settings import EpisodeTraining, OwnNetwork
from transferbounds.learners.episodic.training import train
from transferbounds.learners.protocols import Support
from transferbounds.numerics.resuming import Resumable
from transferbounds.tasks.episodes import Classes

# A logit is minus this factor times the squared distance between two unit vectors.
SHARPNESS = 6.0
_VALUES_AT_ONCE = 1 << 18
_GLOBAL_GENERATOR = threading.RLock()


@contextmanager
def _seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Torch's layers draw from its global generator, so we borrow that, and then put it back."""
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    with _GLOBAL_GENERATOR, torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        yield


class NetworkLearner(nn.Module):
    # Whether the network may normalise over a batch in training. It never does so afterwards.
    batch_norm: ClassVar[bool] = True
    # The settings that `adapt` needs, which are stored with the weights.
    stored_settings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, layers: Layers, own: OwnNetwork | None, rule: Mapping[str, float]) -> None:
        super().__init__()
        self.backbone = Backbone(layers, own, self.batch_norm)
        self.rule = rule

    def scores(self, support: Tensor, shares: Tensor, queries: Tensor) -> Tensor:
        """The logits (tasks, rows, classes), from rows as `embed` gives them.

        `shares` (tasks, classes, labels) averages over each class's rows of the support.
        """
        raise NotImplementedError

    def weights_per_task(self) -> int:
        """How many weights each task gets a copy of."""
        return 0

    @torch.no_grad()
    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        inputs = (support.x, class_shares(support.y), queries)
        # An input grows into many activations, so a weight is counted as a fraction of one.
        task_size = sum(each[0].size for each in inputs) + self.weights_per_task() // 8
        step, parts = max(1, _VALUES_AT_ONCE // task_size), []
        for start in range(0, len(queries), step):
            batch = [self.tensor(each[start : start + step]) for each in inputs]
            parts.append(self.scores(*batch).cpu().numpy())
        return only_present(np.concatenate(parts), support.y)

    def episode_loss(self, x: Tensor, shots: int) -> Tensor:
        """The training loss on one episode (rows of a class, ways, inputs).

        The rows are embedded once, and then rotated, so that each run of `shots` of them serves
        as the support in turn.
        """
        z = self.backbone(x.flatten(0, 1)).unflatten(0, x.shape[:2])
        return self._loss(torch.stack([z.roll(shift, 0) for shift in range(len(z))]), shots)

    def _loss(self, episodes: Tensor, shots: int) -> Tensor:
        count, each, ways, _ = episodes.shape
        shares = torch.eye(ways).to(episodes).repeat(count, 1, shots) / shots
        support, queries = episodes[:, :shots].flatten(1, 2), episodes[:, shots:].flatten(1, 2)
        wanted = torch.arange(ways, device=episodes.device).repeat(count * (each - shots))
        return functional.cross_entropy(self.scores(support, shares, queries).flatten(0, 1), wanted)

    @classmethod
    def fit(
        cls,
        pool: Classes,
        settings: EpisodeTraining,
        rng: np.random.Generator,
        device: str = "cpu",
        run: Resumable | None = None,
    ) -> Self:
        """Trains a new network on episodes of the pool. With `run`, training can be resumed."""
        if not pool.image and (settings.channels or settings.turned_classes):
            raise InputError("channels and turned_classes need pixels. Leave them out here.")
        shape = tuple(pool.image or pool.x.shape[1:])
        layers = Layers(shape, *settings.layers(bool(pool.image)))
        with _seeded(int(rng.integers(2**63)), device):
            model = cls(
                layers, settings.module, {k: getattr(settings, k) for k in cls.stored_settings}
            )
        model.backbone.start(pool.x, rng)

        def seeded_loss(x: Tensor, shots: int) -> Tensor:
            """A user's layers may use random numbers, and a resumed run must get the same."""
            with _seeded(int(rng.integers(2**63)), device):
                return model.episode_loss(x, shots)

        loss = seeded_loss if settings.module else model.episode_loss
        train(model.to(device).train(cls.batch_norm), loss, pool, settings, rng, run or Resumable())
        return model.eval()

    def tensor(self, x: np.ndarray) -> Tensor:
        return torch.tensor(x, dtype=torch.float32, device=next(self.parameters()).device)

    @torch.no_grad()
    def embed(self, x: np.ndarray) -> np.ndarray:
        step = max(1, _VALUES_AT_ONCE // x.shape[1])
        parts = (self.tensor(x[at : at + step]) for at in range(0, max(len(x), 1), step))
        return np.concatenate([self.backbone(part).cpu().numpy() for part in parts])

    def arrays(self) -> dict[str, np.ndarray]:
        layers = self.backbone.layers._asdict()
        return {
            "own": np.array(self.backbone.is_own),
            **prefixed("layers", {k: np.array(v, np.int64) for k, v in layers.items()}),
            **prefixed("rule", {k: np.array(v) for k, v in self.rule.items()}),
            **prefixed("weights", {k: v.cpu().numpy() for k, v in self.state_dict().items()}),
        }

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], own: OwnNetwork | None = None) -> Self:
        """Stored arrays hold no code, so a user's network must be given again."""
        if arrays["own"] and own is None:
            raise InputError("These weights are for your own network. Name it as `module`.")
        layers = Layers(**{k: tuple(v.tolist()) for k, v in part_of("layers", arrays).items()})
        with _seeded(0):
            model = cls(layers, own, {k: v.item() for k, v in part_of("rule", arrays).items()})
        model.load_state_dict({k: torch.tensor(v) for k, v in part_of("weights", arrays).items()})
        return model.eval()
