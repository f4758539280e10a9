"""The commit that a run's artifacts record. No key covers it, so a new commit reruns nothing."""

import subprocess
from typing import Any

_SECONDS = 20


def _git(*words: str) -> str:
    return subprocess.run(
        ["git", "--no-optional-locks", *words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=_SECONDS,
    ).stdout.decode(errors="replace")


def checkout() -> dict[str, Any]:
    """The working directory's `commit`, and whether it is `dirty`; None where git cannot say.

    It is dirty if a tracked file has changed, or if `config` holds a file that was never added.
    """
    try:
        commit = _git("rev-parse", "--verify", "HEAD").strip()
        changes = _git("status", "--porcelain", "--untracked-files=no") or _git(
            "ls-files", "--others", "--exclude-standard", "config"
        )
    except (OSError, subprocess.SubprocessError):
        return {"commit": None, "dirty": None}
    return {"commit": commit, "dirty": bool(changes)}
