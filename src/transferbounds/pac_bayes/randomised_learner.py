"""The learner that the rival bounds speak of: it draws a network anew for every task.

Their bounds are on the mean over a posterior, and on a rule that learns a task's head from that
task alone. So the heads of joint training are dropped, and each task learns its own by `HeadRule`,
at the price for a nat that the rival's bound sets.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from transferbounds.core.artifacts.arrays import Arrays, part_of, prefixed
from transferbounds.core.progress import track
from transferbounds.pac_bayes.certificates import Trained
from transferbounds.pac_bayes.heads import block_errors, block_features, split_offsets
from transferbounds.pac_bayes.learned_heads import HeadRule
from transferbounds.pac_bayes.network import Network, state_of, working_copy
from transferbounds.pac_bayes.objectives import Objective
from transferbounds.pac_bayes.posterior import Gaussian, OffsetScales, Prior
from transferbounds.pac_bayes.rival_evidence import RivalEvidence, most_head_kl
from transferbounds.pac_bayes.task_data import Block, TaskData

# Heads drawn for each drawn network. Any number gives an unbiased error.
_HEAD_DRAWS = 4
# The cross-entropy moves about so much for each unit that the error does.
_LOSS_PER_ERROR = 3.0


def head_kl_weight(objective: Objective, tasks: int, rows: int, delta: float) -> float:
    """The summed cross-entropy that this bound would trade for one nat of a head.

    The slopes are taken at a typical point, and not at the trained posterior. The rule then depends
    on the sizes alone, and so the bound need not pay for it.
    """
    empirical = torch.tensor(0.2, dtype=torch.float64, requires_grad=True)
    head_kl = torch.full((tasks,), rows / 20, dtype=torch.float64, requires_grad=True)
    kl = torch.zeros((), dtype=torch.float64)
    bound = objective(
        empirical=empirical, kl=kl, head_kl=head_kl, tasks=tasks, rows=rows, delta=delta
    )
    by_error, by_heads = torch.autograd.grad(bound, [empirical, head_kl], materialize_grads=True)
    weight = _LOSS_PER_ERROR * rows * float(by_heads.sum() / by_error)
    # A bound that has reached its ceiling is flat, and sets no price.
    return weight if 0 <= weight < math.inf else HeadRule.kl_weight


def _within_kl(offsets: Gaussian, most: float) -> Gaussian:
    """Each task's posterior, moved towards its prior until its KL is at most this.

    The KL is convex in the two parameters and 0 at the prior, so it shrinks at least as they do.
    """
    share = (0.999 * most / offsets.kl()).clamp(max=1).float()[:, None]
    return Gaussian(share * offsets.mean, share * offsets.log_deviation)


@dataclass(frozen=True)
class RandomisedLearner:
    """A posterior over the shared weights, with the rule for a head."""

    network: Network
    shared: Prior
    scales: OffsetScales
    kl_weight: float

    @classmethod
    def of(cls, trained: Trained, objective: Objective) -> Self:
        """From a posterior with learned heads that was trained on this objective."""
        posterior, data = trained
        weight = head_kl_weight(objective, len(data), int(data.scored[0]), posterior.recipe.delta)
        return cls(posterior.network, posterior.as_prior(), posterior.offset_scales(), weight)

    @classmethod
    def from_arrays(cls, module: nn.Module, rows: Tensor, arrays: Mapping[str, np.ndarray]) -> Self:
        """Undoes `arrays`, in a copy of the module that takes rows like these."""
        module = working_copy(module, rows, seed=0)
        with torch.no_grad():
            for name, tensor in state_of(module).items():
                tensor.copy_(torch.tensor(arrays[f"state.{name}"]))
        posterior = part_of("posterior", arrays)
        shared = Prior(torch.tensor(posterior["mean"]), torch.tensor(posterior["deviation"]))
        scales = {name: torch.tensor(array) for name, array in part_of("scales", arrays).items()}
        network, weight = Network(module, rows), float(arrays["kl_weight"])
        return cls(network, shared, OffsetScales(**scales), weight)

    def arrays(self) -> Arrays:
        scales = {name: each for name, each in vars(self.scales).items() if each is not None}
        parts = {
            "state": state_of(self.network.module),
            "posterior": {"mean": self.shared.centre, "deviation": self.shared.deviation},
            "scales": scales,
        }
        arrays = {"kl_weight": np.array(self.kl_weight)}
        for prefix, tensors in parts.items():
            arrays |= prefixed(prefix, {k: v.detach().cpu().numpy() for k, v in tensors.items()})
        return arrays

    @torch.no_grad()
    def _learn_and_score(
        self, taught: TaskData, block: Block, tested: TaskData, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """Each task's error in `tested` after it learned from `taught`, and its head's KL."""
        centre = self.shared.centre
        noise = torch.randn((len(block.tasks), len(centre)), generator=generator).to(centre.device)
        weights = centre + self.shared.deviation * noise
        rule = HeadRule(self.network, weights, self.scales, self.kl_weight)
        most = most_head_kl(int(taught.scored[0]))
        offsets = _within_kl(rule.learn(taught, block, generator), most)
        block = tested.block(block.tasks)
        x, features, errors = tested.x[block.rows], None, []
        for _ in range(_HEAD_DRAWS):
            drawn = offsets.draw(generator)[0].float()
            moved, own_weights = split_offsets(drawn, self.scales, self.network.width)
            if features is None or own_weights is not None:
                features = block_features(self.network, weights, x, own_weights)
            errors.append(block_errors(features, block, tested, moved))
        return torch.stack(errors).mean(dim=0), offsets.kl().cpu()

    def _one_pass(
        self, taught: TaskData, tested: TaskData, generator: torch.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        errors, kls = torch.zeros((2, len(taught)), dtype=torch.float64)
        for block in track(list(taught.blocks()), "Drawing a network for each task"):
            found = self._learn_and_score(taught, block, tested, generator)
            errors[block.tasks], kls[block.tasks] = found
        return errors.numpy(), kls.numpy()

    def evidence(self, trained: Trained, passes: int, generator: torch.Generator) -> RivalEvidence:
        """What the bounds are computed from. The generator's noise must be fresh."""
        posterior, data = trained
        self.network.check(self.shared.centre, data.x)
        found = [self._one_pass(data, data, generator) for _ in range(passes)]
        errors, head_kls = zip(*found, strict=True)
        return RivalEvidence(
            errors=np.stack(errors),
            head_kls=np.stack(head_kls),
            rows=int(data.scored[0]),
            kl=float(posterior.shared.kl()),
            log_choices=math.log(posterior.choices),
        )

    def new_errors(self, data: TaskData, learn_from: int, generator: torch.Generator) -> np.ndarray:
        """The truth: a task learns from so many rows beyond its support, and the rest test it."""
        taught, tested = data.split_at([learn_from] * len(data))
        return self._one_pass(taught, tested, generator)[0]
