"""`fewshot`: from examples of many classes to a model for new ones, and its guarantees."""

import sys
from typing import Annotated

import pandas as pd

from transferbounds.api.options import (
    Chance,
    Cores,
    Name,
    Names,
    OutFolder,
    Seed,
    Switch,
    Unchecked,
    Whole,
    validated,
    whole,
)
from transferbounds.core.device import DeviceSetting
from transferbounds.data.given import Location
from transferbounds.evaluation.classes.checked_input import Columns, check_classes
from transferbounds.evaluation.guarantees import MeanBound
from transferbounds.results.fewshot.certificate import FewshotCertificate
from transferbounds.results.fewshot.run import FewshotRun, check_outside_data
from transferbounds.tasks.episodes import EpisodeSize


@validated
def fewshot(
    data: Unchecked[pd.DataFrame | Location],
    *,
    label: Name | None = None,
    text: Name | None = None,
    image: Name | None = None,
    ways: Annotated[Whole, whole(2, 100)] = 5,
    shots: Annotated[Whole, whole(1, 100)] = 1,
    out: OutFolder | None = None,
    encoder: Names | None = None,
    learners: Names | None = None,
    allow: Names = (),
    bound: MeanBound = "gaffke",
    delta: Chance = 0.05,
    seed: Seed = 0,
    export_study: Switch = False,
    device: DeviceSetting = "auto",
    cores: Cores | None = None,
    progress: Switch = True,
) -> FewshotCertificate:
    """Learn from many classes how to tell new ones apart from a few examples, with a guarantee.

    Half of the classes train each learner, a sixth choose among them, and a third test the chosen
    one. With one encoder and one frozen learner nothing is learned or chosen, so all classes test
    it, which gives a much lower limit.

    Args:
        data: A DataFrame or a table's file; an npz file with x and y; a folder or zip with a folder
            for each class; or one of the data sets clinc150, mnist and digits.
        label: The column of a table that names each row's class.
        text: Its column of text.
        image: Its column of paths to images, which start at the table's folder. With neither text
            nor image, all other columns are numeric features.
        ways: How many classes a new task has.
        shots: How many labelled examples each of them has.
        out: The folder for the model and the report. By default it is a temporary one, which is
            kept until Python exits. A second call that changes only delta or bound fits nothing.
        encoder: The pretrained models to try, by their names on the Hugging Face hub or their
            folders; none stands for the raw pixels. Texts and image files have a default.
        learners: The only learners to try, of frozen_mean, frozen_logistic, learned_metric,
            protonet, anil and maml. By default they are the first three, and protonet on pixels.
        allow: Checks of the data to go on past, by the names that their messages give.
        bound: The inequality that limits a mean. Gaffke's is the tighter.
        delta: The chance that any of the limits on a mean error fails.
        seed: Fixes the split of the classes and every random draw.
        export_study: Also write a study, and a copy of the table if there is one, from which
            `transferbounds run` makes the same numbers.
        device: Where an encoder or a network runs.
        cores: The most cores to use, by default all.
        progress: Whether to show progress on standard error.

    Returns:
        The certificate. Print it to read it in sentences, and pass it to `predict`.

    Raises:
        InputError: If the data or an option cannot be used. The message names the fix.

    Example:
        >>> import numpy as np
        >>> rng, kinds = np.random.default_rng(0), np.arange(600) // 10
        >>> sizes = 5 * rng.normal(size=(60, 3))[kinds] + rng.normal(size=(600, 3))
        >>> beetles = pd.DataFrame(sizes, columns=["head", "wing", "leg"]).assign(species=kinds)
        >>> certificate = fewshot(
        ...     beetles, label="species", ways=2, learners="frozen_mean", progress=False
        ... )
        >>> certificate.estimate < certificate.new_classes_upper < certificate.trivial
        True
    """
    check_outside_data(out, data)
    checked = check_classes(
        data,
        Columns(label, text, image),
        EpisodeSize.usual(ways, shots),
        encoders=encoder or (),
        learners=learners or (),
        allow=allow,
        seed=seed,
    )
    run = FewshotRun.open(out, checked, export_study)
    if progress:
        examples, classes = len(checked.examples.classes), len(checked.examples.names)
        print(f"Read {examples:,} examples of {classes:,} classes.", file=sys.stderr, flush=True)

    found, learned = run.stored_result() or checked.evaluate(device, cores, progress)
    certificate = FewshotCertificate.of(
        checked, found, delta=delta, bound=bound, out=run.folder.path
    )
    return run.write(certificate, found, learned)
