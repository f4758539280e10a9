"""How a learner wins. The rule is fixed beforehand, and sees training tasks only."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from transferbounds.evaluation.candidate import Candidate, Trainer
from transferbounds.evaluation.differences import clearly_above, margin
from transferbounds.evaluation.loss_names import COUNTING
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.parallel import side_by_side
from transferbounds.evaluation.scale_choice import balanced_by_size
from transferbounds.learners.catalogue import LEARNERS
from transferbounds.tasks.rows import Tasks

PREFERRED = ("boosted_trees",)
"""It holds a linear model and a head for each task, so it is seldom far from the best."""
OWN_LABELS = "target_only"
ENOUGH_TASKS = 10
"""With fewer validation tasks than this, every training task takes a turn at validating."""
NOTABLE_SHARE = 0.03
"""A difference of this share of the loss matters."""
SHORT_LIST = 6
"""Of up to this many candidates, all are tried and none is dropped."""

Evidence = Mapping[str, Sequence[np.ndarray]]
"""For each learner and each of the `criteria`, the loss on each task."""


@dataclass(frozen=True)
class Choice:
    """Which learner was chosen, and on what evidence."""

    learner: str
    compared: list[str]
    """The learners that were measured for the choice."""
    kept: list[str]
    """Those that were not dropped as hopeless, the chosen one among them."""
    losses: dict[str, float]
    """The mean loss of each that was measured on all of `tasks`."""
    tasks: int
    """How many training tasks they were compared on, each unseen by the fit that it scored."""


def choose_learner(
    trainer: Trainer, candidates: Sequence[Candidate], cores: int | None = 1
) -> Choice:
    """Compares the candidates on training tasks, each scored by a fit to other training tasks."""
    names = [candidate.name for candidate in candidates]
    is_short, is_number = len(names) <= SHORT_LIST, not trainer.loss.target.classes
    adapting = [each for each in candidates if LEARNERS[each.name].uses_labels]
    if is_number and trainer.labels and adapting:
        # However alike the training tasks are, a new one may lie far from them all.
        candidates = adapting
    if len(candidates) == 1:
        return Choice(candidates[0].name, [candidates[0].name], names, losses={}, tasks=0)

    folds = _folds(trainer)
    evidence: dict[str, list[np.ndarray]] = {}

    def compare(some: Sequence[Candidate]) -> str:
        """Adds their losses to the evidence, and gives the learner that now leads."""
        nonlocal evidence
        measure, threads = partial(_losses, trainer, folds), trainer.cores_for(some, cores)
        if some:
            found = side_by_side(measure, some, "Comparing learners", threads)
            evidence |= {each.name: losses for each, losses in zip(some, found, strict=True)}
            evidence = {name: evidence[name] for name in names if name in evidence}
        return choose(evidence, PREFERRED, balance=is_number)

    def tried_after(candidate: Candidate) -> str | None:
        relative = LEARNERS[candidate.name].tried_after
        return relative if relative in names and not is_short else None

    chosen = compare([each for each in candidates if tried_after(each) is None])
    if _tasks_disagree(evidence):
        chosen = compare([each for each in candidates if tried_after(each) == chosen])
    return Choice(
        chosen,
        compared=list(evidence),
        kept=names if is_short else _not_clearly_worse(evidence, chosen, is_number),
        losses={name: float(each[0].mean()) for name, each in evidence.items() if len(each[0])},
        tasks=sum(int((held.sizes > trainer.labels).sum()) for _, held in folds),
    )


def _tasks_disagree(evidence: Evidence) -> bool:
    """Whether a task's own labels beat shared slopes. If not, a learner must share a mean."""
    totals = _totals(evidence)
    return totals.get(OWN_LABELS, 0.0) <= totals.get("pooled_intercept", np.inf)


def _folds(trainer: Trainer) -> list[tuple[Tasks, Tasks]]:
    """Pairs of tasks to fit and tasks to score. The validation tasks are a third of those."""
    source, validation = trainer.source, trainer.validation
    folds = [(source, validation)]
    if len(validation) < ENOUGH_TASKS:
        scorable = np.flatnonzero(source.sizes > trainer.labels)
        for held in (scorable[0::2], scorable[1::2]):
            others = source.select(np.setdiff1d(np.arange(len(source)), held)).plus(validation)
            if len(held) and len(others):
                folds.append((others, source.select(held)))
    return folds


def _losses(
    trainer: Trainer, folds: Sequence[tuple[Tasks, Tasks]], candidate: Candidate
) -> list[np.ndarray]:
    """For each criterion, the candidate's loss on each scored task of the folds."""
    by_fold = [
        trainer.fit(candidate, fitting, draft=True).losses(
            held,
            criteria(trainer.loss),
            labels=trainer.labels,
            seed=trainer.seed,
            role="validation",
        )
        for fitting, held in folds
    ]
    return [np.concatenate([each.mean for each in parts]) for parts in zip(*by_fold, strict=True)]


def criteria(loss: Loss) -> list[Loss]:
    """The losses whose sum decides the choice.

    A loss that counts rows or pairs gets the Brier score added. With a rare class it is mostly
    noise by itself, or even undefined.
    """
    return [loss, replace(loss, name="brier")] if loss.name in COUNTING else [loss]


def choose(evidence: Evidence, preferred: Collection[str] = (), balance: bool = False) -> str:
    """The name with the least sum of mean losses. The first of equals wins.

    The best of many learners on a few tasks is often just the luckiest. So the best of the
    `preferred` stays, unless another beats it by more than noise. But no learner is chosen that
    did worse than each task's own labels. With `balance`, the largest tasks count less.
    """
    totals = _totals(evidence)
    allowed = [name for name in evidence if not _worse_than_own_labels(evidence, totals, name)]
    if balance:
        evidence = _balanced(evidence)
        totals = _totals(evidence)
    favourites = [name for name in allowed if name in preferred]
    if not favourites:
        return min(allowed, key=totals.__getitem__)
    favourite = min(favourites, key=totals.__getitem__)

    def displaces_favourite(name: str) -> bool:
        gain, noise = _gain(evidence[name], evidence[favourite])
        # Where the noise is small beside the loss, a wrong switch costs little, so a lead of part
        # of the noise is enough. Where it is large, the lead must be well beyond it.
        caution = np.clip(noise / (NOTABLE_SHARE * totals[favourite] + 1e-300), 1 / 3, 2)
        return bool(gain > caution * noise)

    return min(filter(displaces_favourite, allowed), key=totals.__getitem__, default=favourite)


def _totals(evidence: Evidence) -> dict[str, float]:
    """A criterion that is defined on no task adds nothing."""
    return {
        name: sum(float(losses.mean()) for losses in parts if len(losses))
        for name, parts in evidence.items()
    }


def _worse_than_own_labels(evidence: Evidence, totals: Mapping[str, float], name: str) -> bool:
    """Whether it is behind in the sum of the criteria, or clearly behind in the user's loss."""
    if OWN_LABELS not in evidence:
        return False
    losses, own = evidence[name][0], evidence[OWN_LABELS][0]
    return totals[name] > totals[OWN_LABELS] or (len(own) > 1 and clearly_above(losses, own, 0.95))


def _gain(first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> tuple[float, float]:
    """How much lower the first learner's sum of mean losses is, and how much luck could give."""
    gains = [other - own for own, other in zip(first, second, strict=True) if len(own)]
    noise = np.linalg.norm([margin(each, 0.95) for each in gains])
    return float(sum(each.mean() for each in gains)), float(noise)


def _balanced(evidence: Evidence) -> Evidence:
    """For a numeric target, which has one criterion."""
    losses = balanced_by_size(np.array([parts[0] for parts in evidence.values()]))
    return {name: [each] for name, each in zip(evidence, losses, strict=True)}


def _not_clearly_worse(evidence: Evidence, chosen: str, balance: bool) -> list[str]:
    evidence = _balanced(evidence) if balance else evidence
    gains = {name: _gain(evidence[chosen], losses) for name, losses in evidence.items()}
    return [name for name, (gain, noise) in gains.items() if gain <= noise]
