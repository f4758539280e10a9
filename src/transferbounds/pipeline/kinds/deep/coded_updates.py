"""Searches for a short update of a text encoder, and tests the encoder that its bits describe."""

from typing import Any

import numpy as np
import pandas as pd
import torch

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.core.job import Job, Model, Samples
from transferbounds.core.pretrained_model import check_medium
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.loading import load
from transferbounds.pac_bayes.cached_encoder import CachedEncoder
from transferbounds.pac_bayes.coded_tuning import TextClassifier, Texts, search
from transferbounds.pac_bayes.subspace import Subspace
from transferbounds.pipeline.kinds.deep.specs.coded_updates import CodedUpdate, DecodedEncoder


def _prepared(
    job: Job[Any], samples: Samples, layers: int, replicate: int
) -> tuple[TextClassifier, Texts]:
    """A freshly loaded encoder with these tasks' supports, and their other texts."""
    check_medium(job.spec.encoder, "text")
    examples, ways = read_examples(job.spec.examples), int(samples.y.max()) + 1
    encoder = CachedEncoder(load(job.spec.encoder, job.device), layers)
    y = torch.tensor(samples.task * ways + samples.y, dtype=torch.long, device=job.device)

    def read(chosen: np.ndarray) -> Texts:
        return Texts(encoder.read(examples.items(samples.stored[chosen])), y[chosen])

    subspace = Subspace(encoder.weights, int(job.rng("subspace", replicate).integers(2**62)))
    classifier = TextClassifier(encoder, subspace, read(samples.is_support), ways)
    return classifier, read(~samples.is_support)


def train(job: Job[CodedUpdate]) -> Model:
    spec, file = job.spec, job.tasks("source")

    def fit(replicate: int) -> Arrays:
        classifier, texts = _prepared(job, file.flat(replicate), spec.layers, replicate)
        bits = search(
            classifier,
            texts,
            rounds=spec.rounds,
            directions=spec.directions,
            delta=spec.delta,
            rng=job.rng("search", replicate),
        )
        mistakes = classifier.decoded_mistakes(bits, texts)
        return {
            "bits": np.array([int(bit) for bit in bits]),
            "frozen": mistakes.frozen.astype(int),
            "tuned": mistakes.tuned.astype(int),
        }

    return Model([fit(replicate) for replicate in job.new_replicates], {"layers": spec.layers})


def measure(job: Job[DecodedEncoder]) -> pd.DataFrame:
    model, frames = job.model, []
    for replicate in job.new_replicates:
        samples = job.tasks("truth").flat(replicate)
        classifier, texts = _prepared(job, samples, model.meta["layers"], replicate)
        bits = "".join(str(int(bit)) for bit in model.arrays[replicate]["bits"])
        frozen, tuned = classifier.decoded_mistakes(bits, texts)
        task = samples.task[~samples.is_support]
        counts = np.bincount(task)
        rows = {"risk": tuned, "frozen_risk": frozen, "changed": tuned != frozen}
        for quantity, values in rows.items():
            frame = {
                "replicate": replicate,
                "role": "truth",
                "task": np.arange(len(counts)),
                "labels": job.spec.labels[0],
                "quantity": quantity,
                "value": np.bincount(task, values) / counts,
                "count": counts,
            }
            frames.append(pd.DataFrame(frame))
    return pd.concat(frames, ignore_index=True)
