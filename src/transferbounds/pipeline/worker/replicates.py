"""Takes over replicates that an earlier job computed, so that adding one trains only the new one.

A key covers the number of replicates, so a study with one more has new jobs. If a kind has
`separate_replicates`, its artifact records a digest for each replicate, of all that the replicate
was computed from. A new job starts from the stored artifact whose digests agree with its own.

The digests are of the inputs' content, not of their keys. So nothing is taken over where the
number of replicates changes the tasks themselves, as in a factory that deals its data out to them.
"""

import hashlib
import json
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from transferbounds.core.artifacts.files import Record, open_verified, plain, read_record
from transferbounds.core.errors import InputError
from transferbounds.core.job import Job
from transferbounds.core.specs import Spec

S = TypeVar("S", bound=Spec)
_DIGESTS = "replicate_digests"


@dataclass(frozen=True)
class EarlierResult:
    """A stored artifact whose first `replicates` are those that the new job would compute."""

    path: Path
    replicates: int
    meta: dict[str, Any]

    def check_meta(self, meta: dict[str, Any], who: str) -> None:
        """One `meta` describes all replicates, so it cannot depend on which were computed."""
        if json.loads(json.dumps(meta, default=plain)) != self.meta:
            raise InputError(
                f"{who} has `separate_replicates`, but its `meta` depends on the replicates that "
                "it computes. Return such values with each replicate instead."
            )


def continue_from_earlier(
    job: Job[S], folder: Path, record: Record
) -> tuple[Job[S], EarlierResult | None]:
    """The job for the replicates that are left, and the artifact in `folder` that has the others.

    The new artifact's `record` gains its digests, and the key that it reuses.
    """
    if not job.spec.separate_replicates:
        return job, None
    record[_DIGESTS] = _replicate_digests(job, record)
    earlier = _best_match(folder, record["key"], record[_DIGESTS])
    if earlier is None:
        return job, None
    record["reused"] = {"key": earlier.path.stem, "replicates": earlier.replicates}
    print(f"taking {earlier.replicates} replicate(s) from {earlier.path}", flush=True)
    # An attempt that started at another replicate saved a state that does not fit this one.
    checkpoint = job.checkpoint and job.checkpoint.variant(f"from{earlier.replicates}")
    return replace(job, first_new_replicate=earlier.replicates, checkpoint=checkpoint), earlier


def _replicate_digests(job: Job[Spec], record: Record) -> list[str]:
    task_files = {role: job.tasks(role) for role in ("source", *job.roles) if role in job.paths}
    has_model = "model" in job.paths
    common = {
        "code": record["code"],
        "settings": record["params"]["settings"],
        "seed": job.seed,
        "data": sorted(record["data"].values()),
        "embeddings": {k: v for k, v in record["inputs"].items() if k.startswith("embedding/")},
        "tasks": {role: [file.meta, file.pool_digest()] for role, file in task_files.items()},
        "model": job.model.meta if has_model else None,
    }
    digests = []
    for replicate in range(job.replicates):
        digest = hashlib.sha256(json.dumps([common, replicate]).encode())
        for file in task_files.values():
            digest.update(file.replicate_digest(replicate).encode())
        for name, array in job.model.arrays[replicate].items() if has_model else ():
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(np.ascontiguousarray(array).tobytes())
        digests.append(digest.hexdigest()[:16])
    return digests


def _best_match(folder: Path, key: str, digests: list[str]) -> EarlierResult | None:
    """Of the undamaged artifacts whose names start as `key` does, the one that has most to give."""
    best = None
    for path in sorted(folder.glob(f"{key.rpartition('-')[0]}-*.parquet")):
        if path.stem == key:
            continue
        try:
            stored = read_record(path)
            pairs = zip(digests, stored.get(_DIGESTS, []), strict=False)
            agreeing = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            if agreeing > (best.replicates if best else 0):
                open_verified(path)
                best = EarlierResult(path, agreeing, stored["meta"])
        except InputError:
            continue
    return best
