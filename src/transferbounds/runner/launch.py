"""Starts the packaged workflow."""

import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from transferbounds.core.errors import InputError
from transferbounds.core.paths import SNAKEFILE, workflow_root
from transferbounds.worker import FAILED


def snakemake_command(options: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE, *options]


def run_quietly(
    directory: Path,
    options: Sequence[str] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Runs the studies of `directory`, with Snakemake's output in its `results/logs/run.log`.

    Calls `progress(done, total)` after each job, and raises a failed job's own message.
    """
    log = directory / "results/logs/run.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    profile = ["--workflow-profile", str(workflow_root() / "profiles/default")]
    failure = ""
    with (
        log.open("w", buffering=1) as file,
        subprocess.Popen(
            snakemake_command([*profile, *options]),
            cwd=directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process,
    ):
        for line in process.stdout or ():
            file.write(line)
            if step := re.match(r"(\d+) of (\d+) steps", line):
                progress(int(step[1]), int(step[2]))
            elif not failure and (error := re.search(f"{FAILED}(.*)", line)):
                failure = error[1]
    if process.returncode:
        raise InputError(failure or f"The workflow failed. Its output is in {log}.")
