"""Fine-tunes the encoder on the source classes, and scores new tasks on its features."""

from functools import lru_cache

import numpy as np
import pandas as pd

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Model, TaskFile
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.loading import load
from transferbounds.learners.episodic.catalogue import restore
from transferbounds.learners.episodic.encoder_tuning import Schedule, set_weights, tune
from transferbounds.numerics.resuming import Resumable
from transferbounds.pipeline.kinds.episodes.factory import pool_of
from transferbounds.pipeline.kinds.episodes.measure import measure
from transferbounds.pipeline.kinds.episodes.sources import train_replicates
from transferbounds.pipeline.kinds.episodes.specs.tuning import FineTunedEncoder, TunedHead


def lesson(
    spec: FineTunedEncoder, y: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the pool to learn from, and the labels that they are shown with."""
    count = int(y.max()) + 1
    if (spec.classes or 0) > count:
        raise InputError(f"There are {count} source classes. Lower source.classes to that or less.")
    rows = np.flatnonzero(np.isin(y, rng.permutation(count)[: spec.classes]))
    labels = y[rows]
    mixed = rng.permutation(len(rows))[: round(spec.shuffled * len(rows))]
    labels[np.sort(mixed)] = labels[mixed]
    return rows, labels


def learn(job: Job[FineTunedEncoder]) -> Model:
    spec, source = job.spec, job.tasks()
    assert spec.examples and spec.encoder, "the planner fills these in"
    examples, places = read_examples(spec.examples), np.asarray(source.meta["rows"])
    plan = Schedule(
        layers=spec.layers,
        steps=spec.steps,
        learning_rate=spec.learning_rate,
        ways=spec.step_classes,
        each=spec.step_examples,
    )
    encoder = spec.encoder

    def fit(replicate: int, run: Resumable) -> Arrays:
        rows, y = lesson(spec, pool_of(source).y, job.rng("tuning classes", replicate))
        model, items = load(encoder, job.device), examples.items(places[rows])
        return tune(model, items, y, plan, job.rng("tuning steps", replicate), run)

    learned = train_replicates(job, fit)
    changed = sum(each.size for each in learned[0].values())
    return Model(learned, {"tuned_weights": changed})


def score(job: Job[TunedHead]) -> pd.DataFrame:
    spec, encoder = job.spec, job.spec.encoder
    assert spec.examples and encoder, "the planner fills these in"
    examples = read_examples(spec.examples)

    # Certificate and truth tasks share their rows, and an added class needs the other two roles'.
    @lru_cache(maxsize=3)
    def embed(replicate: int, rows: tuple[int, ...]) -> np.ndarray:
        model = load(encoder, job.device)
        set_weights(model, job.model.arrays[replicate])
        return model.features(examples.items(rows))

    def features(replicate: int, tasks: TaskFile) -> np.ndarray:
        return embed(replicate, tuple(tasks.meta["rows"]))

    return measure(job, lambda _: restore(f"frozen_{spec.head}", {}), features)
