"""Heads of new tasks above the gates: one learned from a few labels, and the best one."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import torch
from scipy.linalg import lstsq
from torch import Tensor
from torch.nn.functional import embedding, normalize

from transferbounds.core.job import Job
from transferbounds.pipeline.kinds.pac_bayes.gates import chances, gated
from transferbounds.pipeline.kinds.pac_bayes.specs.gated import BestLinearHead, GatedHead

_VALUES_AT_ONCE = 1 << 20


def _pattern_chances(gates: str, arrays: Mapping[str, np.ndarray]) -> list[float]:
    if gates == "shut":
        return [1.0]
    means = torch.tensor(arrays["shared"]).double()
    return chances(means if gates == "posterior" else torch.zeros_like(means)).tolist()


def _margins(spec: GatedHead, x: Tensor, y: Tensor, labels: int) -> Tensor:
    """Label times score on each query, for the ridge head at length 1."""
    support, first = x[:, :labels], max(spec.labels)
    gram = support @ support.mT + spec.ridge * torch.eye(labels, device=x.device)
    head = torch.linalg.solve_ex(gram, y[:, :labels, None]).result.mT @ support
    return y[:, first:] * (normalize(head, dim=-1) * x[:, first:]).sum(-1)


def _errors(spec: GatedHead, features: Tensor, rows: Tensor, y: Tensor, length: float) -> Tensor:
    """(2, counts of labels, tasks): the error with the head's noise, and without."""
    size = max(1, _VALUES_AT_ONCE // (rows.shape[1] * features.shape[1]))
    parts = []
    for batch_rows, batch_y in zip(rows.split(size), y.split(size), strict=True):
        x = embedding(batch_rows, features)
        parts.append(torch.stack([_margins(spec, x, batch_y, labels) for labels in spec.labels]))
    margins = torch.cat(parts, dim=1).double()
    return torch.stack([torch.special.ndtr(-length * margins), (margins <= 0).double()]).mean(-1)


def _frames(job: Job[GatedHead], role: str) -> Iterator[pd.DataFrame]:
    spec, file = job.spec, job.tasks(role)
    pool, maps = torch.tensor(file.pool, device=job.device), job.model.arrays[0]
    patterns = len(_pattern_chances(spec.gates, maps))
    features = [gated(maps, pattern, pool) for pattern in range(patterns)]
    for replicate in job.new_replicates:
        arrays = job.model.arrays[replicate]
        drawn, length = file.replicate(replicate), math.sqrt(2 * arrays["head_kl"].mean())
        rows, y = torch.tensor(drawn.stored, device=job.device), torch.tensor(drawn.y).to(pool)
        errors = [_errors(spec, each, rows, y, length).cpu().numpy() for each in features]
        means = np.average(errors, axis=0, weights=_pattern_chances(spec.gates, arrays))
        quantity, labels, task = np.indices(means.shape).reshape(3, -1)
        yield pd.DataFrame(
            {
                "replicate": replicate,
                "role": role,
                "task": task,
                "labels": np.array(spec.labels)[labels],
                "quantity": np.array(["risk", "noise_free_risk"])[quantity],
                "value": means.ravel().clip(0, 1),
                "count": spec.queries,
            }
        )


def learned(job: Job[GatedHead]) -> pd.DataFrame:
    return pd.concat([each for role in job.roles for each in _frames(job, role)], ignore_index=True)


def best(job: Job[BestLinearHead]) -> Iterator[dict[str, object]]:
    file = job.tasks("truth")
    assert file.pool is not None and file.pool_y is not None
    x, classes = np.c_[file.pool, np.ones(len(file.pool))], file.pool_y.astype(int)
    for replicate in range(job.replicates):
        concepts = file.replicate(replicate).latent
        assert concepts is not None
        for task, labels in enumerate(concepts):
            rows = np.flatnonzero(labels[classes])
            y = labels[classes[rows]]
            margins = y * (x[rows] @ lstsq(x[rows], y, lapack_driver="gelsy")[0])
            yield {
                "replicate": replicate,
                "task": task,
                "quantity": "best_head_risk",
                "value": (margins <= 0).mean(),
                "count": len(rows),
            }
