"""`certify_network`: from a network and its training tasks to a guarantee, with no test set."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

from torch import Tensor, nn

from transferbounds.api.options import (
    Chance,
    Number,
    OutFolder,
    Seed,
    Switch,
    Unchecked,
    Whole,
    validated,
    whole,
)
from transferbounds.core.device import DeviceSetting, running_on
from transferbounds.core.progress import showing_progress
from transferbounds.pac_bayes.certificates import certify, train_posterior
from transferbounds.pac_bayes.input_checks import read_tasks, refuse_repeats, row_checksums
from transferbounds.pac_bayes.network import takes_tokens
from transferbounds.pac_bayes.recipe import Adapt, Covers, Head, PriorName, checked_recipe
from transferbounds.results.network.certificate import NetworkCertificate, folder_for

_Count = Annotated[Whole, whole(1, 10**9)]


@validated
def certify_network(
    network: Unchecked[nn.Module],
    tasks: Unchecked[Iterable[tuple[Any, Any]]],
    *,
    labels: _Count = 100,
    covers: Covers = "seen",
    prior: PriorName = "random",
    head: Head = "means",
    delta: Chance = 0.05,
    seed: Seed = 0,
    device: DeviceSetting = "auto",
    out: OutFolder | None = None,
    adapt: Adapt = "head",
    prior_share: Chance = 0.5,
    dealings: Annotated[Whole, whole(1, 1000)] = 1,
    choices: _Count = 1,
    steps: Annotated[Whole, whole(0, 10**9)] | None = None,
    batch: _Count = 256,
    learning_rate: Number = 0.06,
    draws: Annotated[Whole, whole(1, 10_000)] = 16,
    objective: Callable[..., Tensor] | None = None,
    allow_repeats: Switch = False,
    progress: Switch = True,
) -> NetworkCertificate:
    """Train a network on related tasks, and guarantee its error from those training data alone.

    The network is shared by all tasks. Each task classifies a row by the class whose mean features,
    over its first few rows, have the greatest cosine with the row's. Training minimises a PAC-Bayes
    bound, and the result is one ordinary network for which that bound holds.

    Args:
        network: Any module that maps a batch of inputs to features. It is copied, and not changed.
            The parameters that require a gradient are trained, in evaluation mode.
        tasks: A list of (x, y), one pair of arrays or tensors for each task. The rows of a task
            must be in random order, and no row may be in two tasks. Tasks may differ in size and
            in their classes, which are whole numbers or text.
        labels: How many of a task's first rows build its head. They are never scored, and a class
            that they lack always counts as a mistake.
        covers: With "seen" the guarantee is on the mean error of these tasks, and its sample size
            is their rows. With "new" it is on that of a task drawn like them, and its sample size
            is the number of tasks.
        prior: "random" starts from fresh weights, and "learned" from weights trained on data that
            are set apart. "given" starts from the module's own, which must never have seen these
            tasks' rows.
        head: "means" uses the class means as they are, which costs nothing. With "learned", each
            task also learns from its other rows how to move them, and the bound pays for that.
        delta: The chance that the guarantee fails.
        seed: Fixes every random draw.
        device: Where to train. The certified network is returned on the CPU.
        out: A folder for the model, a page and a JSON summary. By default nothing is written.
        adapt: With "all", a learned head also moves every weight of the network for its task.
        prior_share: For a learned prior, the share that is set apart: of each task's rows, or for
            new tasks, of the tasks.
        dealings: For new tasks with class means, the number of ways in which each task's rows of
            one class are dealt into support and queries. More tighten the bound for small tasks.
        choices: The number of runs that you will pick this one from. List them all before the
            first, with their networks, priors, seeds and training settings. The bound pays the
            logarithm of their number, and then holds for whichever you pick. A run that is
            designed after seeing a result needs fresh rows.
        steps: Steps of Adam. By default enough for 20 passes over the rows, from 300 to 3,000.
            A learned prior takes as many, and its posterior then by default only 300.
        batch: About how many rows a step takes.
        learning_rate: The highest rate, in units of the prior's standard deviation.
        draws: How many networks to draw from the posterior. The best is kept, and paid for.
        objective: Another bound to train on. It is called with the keywords `empirical`, `kl`,
            `head_kl`, `tasks`, `rows` and `delta`, and computes one number in torch. The
            certificate is still this function's own bound.
        allow_repeats: Go on although some rows are equal, since they are separate draws.
        progress: Whether to show progress on standard error.

    Returns:
        The certificate. It has the limit `upper`, the certified `network`, and `predict`.

    Raises:
        InputError: If the tasks or an option cannot be used, or if no bound would hold for this
            module, as when its rows touch each other. The message names the fix.

    Example:
        >>> import numpy as np
        >>> rng = np.random.default_rng(0)
        >>> rows = [rng.normal(size=(500, 5)) for _ in range(4)]
        >>> tasks = [(x, x[:, 0] > 0) for x in rows]
        >>> certificate = certify_network(nn.Linear(5, 4), tasks, labels=20, progress=False)
        >>> certificate.estimate < certificate.upper < 0.15
        True
    """
    recipe = checked_recipe(
        labels=labels,
        covers=covers,
        prior=prior,
        head=head,
        adapt=adapt,
        delta=delta,
        prior_share=prior_share,
        dealings=dealings,
        draws=draws,
        steps=steps,
        batch=batch,
        learning_rate=learning_rate,
    )
    folder = folder_for(out)
    data = read_tasks(tasks, labels, takes_tokens(network))
    checksums = row_checksums(data.x)
    if not allow_repeats:
        refuse_repeats(data, checksums)
    with running_on(device) as chosen, showing_progress(progress):
        trained = train_posterior(
            network, data, recipe, seed=seed, device=chosen, objective=objective
        )
        certified = certify(trained, seed=seed, choices=choices)
    certificate = NetworkCertificate.of(
        trained, certified, checksums, seed=seed, choices=choices, allow_repeats=allow_repeats
    )
    return certificate.written_to(folder)
