"""How a learner wins. The rule is fixed beforehand, and sees training tasks only."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from transferbounds.core.progress import track
from transferbounds.evaluation.candidate import Candidate, Trainer
from transferbounds.evaluation.differences import margin
from transferbounds.evaluation.loss_names import COUNTING
from transferbounds.evaluation.losses import Loss

PREFERRED = ("boosted_trees",)
"""It holds the pooled linear model and a head for each task, so it is seldom far from the best."""


@dataclass(frozen=True)
class Choice:
    """Which learner was chosen, and on what evidence."""

    learner: str
    compared: list[str]
    """The learners that it was chosen from."""
    kept: list[str]
    """Those that were not dropped as hopeless, the chosen one among them."""
    losses: dict[str, float]
    """The mean loss of each that was measured on all of `tasks`."""
    tasks: int
    """How many training tasks they were compared on, each unseen by the fit that it scored."""


def choose_learner(trainer: Trainer, candidates: Sequence[Candidate]) -> Choice:
    """Fits each candidate to the source tasks, and compares them on the validation tasks."""
    names = [candidate.name for candidate in candidates]
    if len(candidates) == 1:
        return Choice(names[0], names, names, losses={}, tasks=0)
    measured = {}
    for candidate in track(candidates, "Comparing learners"):
        losses = trainer.fit_to_source(candidate).losses(
            trainer.validation,
            criteria(trainer.loss),
            labels=trainer.labels,
            seed=trainer.seed,
            role="validation",
        )
        measured[candidate.name] = [each.mean for each in losses]
    means = {name: float(each[0].mean()) for name, each in measured.items() if len(each[0])}
    return Choice(choose(measured, PREFERRED), names, names, means, len(trainer.validation))


def criteria(loss: Loss) -> list[Loss]:
    """The losses whose sum decides the choice.

    A loss that counts rows or pairs gets the Brier score added. With a rare class it is mostly
    noise by itself, or even undefined.
    """
    return [loss, replace(loss, name="brier")] if loss.name in COUNTING else [loss]


def choose(losses: Mapping[str, Sequence[np.ndarray]], preferred: Collection[str] = ()) -> str:
    """The name with the least sum of mean losses, given each criterion's loss on each task.

    The best of many learners on a few tasks is often just the luckiest. So the best of the
    `preferred` stays, unless another beats it by more than noise. The first of equals wins.
    """
    defined = {name: [each for each in parts if len(each)] for name, parts in losses.items()}
    totals = {name: sum(float(each.mean()) for each in parts) for name, parts in defined.items()}
    favourites = [name for name in totals if name in preferred]
    if not favourites:
        return min(totals, key=totals.__getitem__)
    favourite = min(favourites, key=totals.__getitem__)

    def clearly_beats_favourite(name: str) -> bool:
        pairs = zip(defined[name], defined[favourite], strict=True)
        noise = np.linalg.norm([margin(own - other, 0.95) for own, other in pairs])
        return bool(totals[favourite] - totals[name] > noise)

    better = [name for name in totals if name != favourite and clearly_beats_favourite(name)]
    return min(better, key=totals.__getitem__, default=favourite)
