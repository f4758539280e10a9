"""From a network and its tasks to one drawn network and its certificate.

The order is what makes it sound. The prior is made without the scored rows. The posterior may then
do anything with them. Only when it is final are networks drawn from it, with fresh noise, and the
bound pays for each choice that the scored rows made: of the prior's scales and among the draws.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor, nn

from transferbounds.core.errors import InputError
from transferbounds.core.progress import track
from transferbounds.core.streams import stream
from transferbounds.pac_bayes.classifier import Classifier
from transferbounds.pac_bayes.evidence import Evidence
from transferbounds.pac_bayes.heads import task_errors
from transferbounds.pac_bayes.input_checks import check_tasks, checksum, support_checksums
from transferbounds.pac_bayes.learned_heads import HeadRule
from transferbounds.pac_bayes.network import Network, forget, working_copy
from transferbounds.pac_bayes.objectives import Objective, certified_bound
from transferbounds.pac_bayes.posterior import Draw, OffsetScales, Posterior, Prior
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pac_bayes.task_data import TaskData
from transferbounds.pac_bayes.training import train

# Fresh weights must move far, under noise that starts small. Trained ones need little of either.
_FRESH_SCALE, _FRESH_LOG_DEVIATION = 2.0, -2.0
_TRAINED_SCALE = 1 / 32


class Trained(NamedTuple):
    """A final posterior, and the rows that its prior never saw."""

    posterior: Posterior
    scored: TaskData


@dataclass(frozen=True)
class Certified:
    """One drawn network with its evidence."""

    classifier: Classifier
    evidence: Evidence
    centre: Evidence
    """The same for the network at the prior's centre, with class means. It pays no KL, so its
    bound is a held-out bound: the one to beat where the prior is learned or pretrained."""
    transferred: Prior
    """The posterior over the shared weights, as a prior for other tasks."""


def _seed(seed: int, *names: object) -> int:
    return int(stream(seed, "pac_bayes", *names).integers(2**62))


def _fresh_posterior(network: Network, data: TaskData, recipe: Recipe) -> Posterior:
    prior = Prior.around(network.own_weights(), network, _FRESH_SCALE)
    posterior = Posterior(network, prior, data, recipe)
    posterior.shared.log_deviation.fill_(_FRESH_LOG_DEVIATION)
    return posterior


def _set_apart(data: TaskData, recipe: Recipe, seed: int) -> tuple[TaskData, TaskData]:
    """The data that train a learned prior, and the data that are left to score."""
    if recipe.covers == "seen":
        apart, scored = data.split_at([int(recipe.prior_share * m) for m in data.scored.tolist()])
    else:
        apart, scored = data.split_tasks(recipe.prior_share, stream(seed, "pac_bayes", "split"))
    if not len(apart):
        what = "rows" if recipe.covers == "seen" else "tasks"
        raise InputError(f"There are too few {what} to set some apart. Use prior='random'.")
    # The prior may depend on nothing of the scored tasks, not even on their number of classes.
    return replace(apart, classes=int(apart.y[apart.rows].max()) + 1), scored


def train_posterior(
    module: nn.Module,
    data: TaskData,
    recipe: Recipe,
    *,
    seed: int = 0,
    device: str = "cpu",
    objective: Objective | None = None,
    prior: Prior | None = None,
) -> Trained:
    """Builds the recipe's prior for a copy of the module, and trains a posterior on a bound.

    Args:
        module: Maps a batch of rows to their features. It is not changed.
        data: The tasks. No row may be in two of them; `refuse_repeats` checks that.
        recipe: The statement and the training.
        seed: Fixes all that is random.
        device: "cpu" or "cuda".
        objective: The bound to minimise. By default it is the one that `certify` reports.
        prior: Takes the place of the prior "given", such as an earlier run's `transferred`.
    """
    check_tasks(data, recipe)
    module = working_copy(module, data.x, _seed(seed, "lazy layers"))
    if recipe.prior != "given":
        forget(module, _seed(seed, "weights"))
    # Checked on the CPU first, where a use of the global generator shows.
    network = Network(module, data.x)
    network.check(network.own_weights(), data.x)
    data = data.to(device)
    network = Network(module.to(device), data.x)
    if recipe.prior == "random":
        posterior = _fresh_posterior(network, data, recipe)
    else:
        centre = network.own_weights()
        if recipe.prior == "learned":
            apart, data = _set_apart(data, recipe, seed)
            learner = _fresh_posterior(network, apart, recipe.for_the_prior())
            train(learner, apart, None, _seed(seed, "prior"))
            centre = learner.as_prior().centre
        prior = prior.to(device) if prior else Prior.around(centre, network, _TRAINED_SCALE)
        posterior = Posterior(network, prior, data, recipe)
    train(posterior, data, objective or certified_bound(recipe), _seed(seed, "posterior"))
    return Trained(posterior, data)


def _scored_draws(trained: Trained, seed: int, choices: int) -> Iterator[tuple[Draw, Evidence]]:
    posterior, data = trained
    recipe, generator = posterior.recipe, torch.Generator().manual_seed(_seed(seed, "draws"))
    log_choices = math.log(choices * posterior.choices * recipe.draws)
    for _ in track(range(recipe.draws), "Scoring drawn networks"):
        draw = posterior.draw(generator)
        errors = task_errors(
            posterior.network,
            draw.weights,
            data,
            offsets=draw.offsets,
            scales=posterior.offset_scales(),
            dealings=recipe.dealings,
            seed=_seed(seed, "dealings"),
        )
        evidence = Evidence(
            errors=errors.numpy(),
            head_log_ratios=draw.head_log_ratios.numpy(),
            rows=data.scored.numpy(),
            log_ratio=draw.log_ratio,
            log_choices=log_choices,
        )
        yield draw, evidence


def _by_the_rule(rule: HeadRule, data: TaskData, evidence: Evidence, seed: int) -> Evidence:
    """The evidence with every task's head learned anew, as a new task's would be."""
    generator = torch.Generator().manual_seed(_seed(seed, "heads"))
    blocks = track(list(data.blocks()), "Learning each task's head")
    errors, log_ratios = zip(*(rule.drawn_heads(data, b, generator) for b in blocks), strict=True)
    return replace(
        evidence, errors=torch.cat(errors).numpy(), head_log_ratios=torch.cat(log_ratios).numpy()
    )


def certify(trained: Trained, *, seed: int = 0, choices: int = 1) -> Certified:
    """Draws networks from a final posterior, and keeps the one with the least bound.

    Args:
        trained: What `train_posterior` returned.
        seed: Fixes the draws.
        choices: How many runs, all listed before the first, this one is picked from.
    """
    posterior, data = trained
    recipe, network = posterior.recipe, posterior.network
    # The noise must be new to this posterior. With the seed alone, a run that starts from an
    # earlier run's network would draw that run's noise again, and could have adapted to it.
    seed = _seed(seed, checksum(posterior.as_prior().centre.cpu().numpy()))
    draw, evidence = min(
        _scored_draws(trained, seed, choices),
        key=lambda scored: scored[1].bound(recipe.covers, recipe.delta).value,
    )
    # A gate that was shut at the start may have opened, so the drawn network is checked too.
    network.check(draw.weights, data.x)
    scales: OffsetScales | None = None
    seen_offsets: dict[int, Tensor] = {}
    if draw.offsets is not None:
        scales = posterior.offset_scales()
        if recipe.covers == "seen":
            seen_offsets = dict(zip(support_checksums(data), draw.offsets.cpu(), strict=True))
        else:
            evidence = _by_the_rule(HeadRule(network, draw.weights, scales), data, evidence, seed)
    classifier = Classifier(
        module=network.with_weights(draw.weights),
        row_shape=tuple(data.x.shape[1:]),
        tokens=not data.x.is_floating_point(),
        labels=data.labels,
        scales=scales and scales.to("cpu"),
        seen_offsets=seen_offsets,
    )
    centre_errors = task_errors(
        network,
        posterior.prior.centre,
        data,
        dealings=recipe.dealings,
        seed=_seed(seed, "dealings"),
    )
    centre = Evidence.held_out(centre_errors.numpy(), evidence.rows, choices)
    return Certified(classifier, evidence, centre, posterior.as_prior().to("cpu"))
