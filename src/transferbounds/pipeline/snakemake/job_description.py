"""Turns a planned job into the plain values that a worker reads."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from transferbounds.core.paths import artifact_path, log_path
from transferbounds.core.specs import Spec
from transferbounds.pipeline.planner.jobs import PlannedJob, hidden_settings
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.worker.description import JobDescription, SpecDescription

_GIT_SECONDS = 20


class GitState(NamedTuple):
    """What artifacts record of the working directory. No key covers it, so a commit reruns nothing.

    Both fields are None where git cannot say.
    """

    commit: str | None = None
    dirty: bool | None = None
    """Whether a tracked file has changed, or `config` holds a file that was never added."""


def git_state() -> GitState:
    try:
        commit = _git("rev-parse", "--verify", "HEAD").strip()
        changed = _git("status", "--porcelain", "--untracked-files=no")
        untracked = _git("ls-files", "--others", "--exclude-standard", "config")
    except (OSError, subprocess.SubprocessError):
        return GitState()
    return GitState(commit, dirty=bool(changed or untracked))


def _git(*arguments: str) -> str:
    return subprocess.run(
        ["git", "--no-optional-locks", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=_GIT_SECONDS,
    ).stdout.decode(errors="replace")


def describe_job(
    job: PlannedJob, root: Path, settings: RunSettings, git: GitState | None = None
) -> JobDescription:
    """All that a worker needs to run the job, with `root` as the folder of results."""
    git = git or GitState()
    return {
        "stage": job.stage,
        "key": job.key,
        "specs": [_describe_spec(spec, job) for spec in job.specs],
        "params": job.params,
        "inputs": {name: f"{each.stage}/{each.key}" for name, each in job.inputs.items()},
        "paths": {
            name: str(artifact_path(each.stage, each.key, root))
            for name, each in job.inputs.items()
        },
        "output": str(artifact_path(job.stage, job.key, root)),
        "log": str(log_path(job.stage, job.key, root)),
        "code": job.code.digest,
        "code_files": list(job.code.files),
        "data": job.data,
        "libraries": job.code.libraries,
        "device": settings.device,
        "checkpoint_seconds": settings.checkpoint_seconds,
        "commit": git.commit,
        "dirty": git.dirty,
    }


def _describe_spec(spec: Spec, job: PlannedJob) -> SpecDescription:
    hidden = hidden_settings(spec, job.params.get("role", "source"))
    return {
        "stage": spec.stage,
        "kind": spec.kind,
        "module": type(spec).__module__,
        "plugin": spec.plugin_file(),
        "users_files": [str(file) for file in spec.users_files()],
        "settings": spec.model_dump(mode="json", exclude=set(hidden)),
    }
