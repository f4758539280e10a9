"""A planned job as plain values: all that a worker needs to run it, here or on a cluster."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transferbounds.core.paths import artifact_path, log_path
from transferbounds.core.specs import Spec
from transferbounds.pipeline.planner.jobs import PlannedJob, unseen
from transferbounds.pipeline.planner.settings import RunSettings


def _spec_entry(spec: Spec, without: Sequence[str]) -> dict[str, Any]:
    return {
        "stage": spec.stage,
        "kind": spec.kind,
        "module": type(spec).__module__,
        "plugin": spec.plugin_file(),
        "users_files": [str(file) for file in spec.users_files()],
        "settings": spec.model_dump(mode="json", exclude=set(without)),
    }


def order_for(job: PlannedJob, root: Path, settings: RunSettings) -> dict[str, Any]:
    """`root` is the folder of results."""
    return {
        "stage": job.stage,
        "key": job.key,
        "specs": [_spec_entry(spec, unseen(spec, job.params)) for spec in job.specs],
        "params": job.params,
        "inputs": {name: f"{each.stage}/{each.key}" for name, each in job.inputs.items()},
        "paths": {
            name: str(artifact_path(each.stage, each.key, root))
            for name, each in job.inputs.items()
        },
        "output": str(artifact_path(job.stage, job.key, root)),
        "log": str(log_path(job.stage, job.key, root)),
        "code": job.code.digest,
        "code_files": job.code.files,
        "data": job.data,
        "libraries": job.code.libraries,
        "device": settings.device,
        "checkpoint_seconds": settings.checkpoint_seconds,
    }
