"""Trains and draws a certified network for each replicate, and measures its true error."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from transferbounds.core.artifacts.arrays import Arrays, prefixed
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job, Model, TaskFile
from transferbounds.learners.episodic.own_network import own_network
from transferbounds.learners.episodic.settings import OwnNetwork
from transferbounds.pac_bayes import stored
from transferbounds.pac_bayes.certificates import certify, train_posterior
from transferbounds.pac_bayes.evidence import Evidence
from transferbounds.pac_bayes.heads import block_errors
from transferbounds.pac_bayes.input_checks import read_tasks, refuse_repeats, row_checksums
from transferbounds.pac_bayes.network import seeded, unit_features
from transferbounds.pac_bayes.smooth_convnet import SmoothConvNet
from transferbounds.pac_bayes.task_data import TaskData
from transferbounds.pipeline.kinds.deep.own_objective import own_objective
from transferbounds.pipeline.kinds.deep.specs.networks import CertifiedNetwork, NetworkPosterior

Pair = tuple[np.ndarray, np.ndarray]


def row_shape(meta: Mapping[str, Any]) -> tuple[int, ...]:
    """(colours, height, width) for a factory of images, and else (inputs,)."""
    image = tuple(meta.get("image") or ())
    if not image:
        return (meta["inputs"],)
    return image if len(image) == 3 else (1, *image)


def tasks_of(file: TaskFile, replicate: int) -> list[Pair]:
    """Each task's (x, y), with pixels from 0 to 1."""
    samples, ends = file.flat(replicate), np.cumsum(file.sizes(replicate))[:-1]
    x = np.divide(samples.x, file.meta.get("brightest", 1), dtype=np.float32)
    x = x.reshape(-1, *row_shape(file.meta))
    return list(zip(np.split(x, ends), np.split(samples.y, ends), strict=True))


def module_of(
    own: OwnNetwork | None, channels: tuple[int, ...] | None, grid: int, meta: Mapping[str, Any]
) -> nn.Module:
    """The user's network, or else the small convolutional one, for a factory with this `meta`."""
    shape = row_shape(meta)
    # The same weights every time, in case the prior takes them as given.
    with seeded(0):
        if own:
            return own_network(own, shape)
        if len(shape) == 1 or not channels:
            raise InputError("These tasks are not of images. Name your network in source.module.")
        return SmoothConvNet(channels, grid, colours=shape[0])


def _input_means(data: TaskData) -> Evidence:
    """For class means of the inputs themselves, with no network."""
    errors = np.zeros(len(data))
    for block in data.blocks():
        features = unit_features(data.x[block.rows.flatten()]).unflatten(0, block.rows.shape)
        errors[block.tasks.numpy()] = block_errors(features, block, data).numpy()
    return Evidence.held_out(errors, data.scored.numpy())


def train(job: Job[NetworkPosterior]) -> Model:
    spec, file = job.spec, job.tasks("source")
    module = module_of(spec.module, spec.channels, spec.grid, file.meta)
    objective = own_objective(spec.objective) if spec.objective else None

    def fit(replicate: int) -> Arrays:
        began, seed = time.process_time(), int(job.rng("network", replicate).integers(2**62))
        data = read_tasks(tasks_of(file, replicate), spec.labels)
        if not spec.allow_repeats:
            refuse_repeats(data, row_checksums(data.x))
        trained = train_posterior(
            module, data, spec, seed=seed, device=job.device, objective=objective
        )
        arrays = stored.to_arrays(certify(trained, seed=seed))
        print(f"Replicate {replicate} took {time.process_time() - began:.0f} s of CPU time.")
        return arrays | prefixed("inputs", _input_means(data).arrays())

    meta = {
        "covers": spec.covers,
        "prior": spec.prior,
        "labels": spec.labels,
        "channels": spec.channels,
        "grid": spec.grid,
        "shared_weights": sum(each.numel() for each in module.parameters() if each.requires_grad),
    }
    return Model([fit(replicate) for replicate in job.new_replicates], meta)


def measure(job: Job[CertifiedNetwork]) -> pd.DataFrame:
    model, truth, (given,) = job.model, job.tasks("truth"), job.spec.labels
    module = module_of(job.spec.module, model.meta["channels"], model.meta["grid"], truth.meta)
    labels, frames = model.meta["labels"], []
    for replicate in job.new_replicates:
        tasks = tasks_of(truth, replicate)
        if model.meta["covers"] == "seen":
            seen = tasks_of(job.tasks("source"), replicate)
            tasks = [
                (np.r_[old_x[:labels], x], np.r_[old_y[:labels], y])
                for (old_x, old_y), (x, y) in zip(seen, tasks, strict=True)
            ]
        classifier = stored.from_arrays(module, model.arrays[replicate]).classifier
        errors = classifier.errors(read_tasks(tasks, labels), given - labels, seed=replicate)
        frame = {
            "replicate": replicate,
            "role": "truth",
            "task": np.arange(len(tasks)),
            "labels": given,
            "quantity": "risk",
            "value": errors,
            "count": [len(y) - given for _, y in tasks],
        }
        frames.append(pd.DataFrame(frame))
    return pd.concat(frames, ignore_index=True)
