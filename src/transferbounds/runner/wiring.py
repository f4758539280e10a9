"""What the Snakefile's rules ask about a job: its inputs, its command and its resources."""

import json
import math
import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient
from snakemake.logging import logger

from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError
from transferbounds.core.paths import RESULTS, log_path
from transferbounds.planner.jobs import PlannedJob
from transferbounds.planner.plan import make_plan
from transferbounds.planner.settings import config_folder
from transferbounds.runner.expected import check_run
from transferbounds.runner.orders import order_for
from transferbounds.runner.publish import publish
from transferbounds.runner.supervision import (
    check_gpu,
    lock_directory,
    start_warm_process,
    worker_variables,
)
from transferbounds.worker import FAILED

_START_MB = {False: 600, True: 1200}
_START_MINUTES = 5
_SHORT_SECONDS = 60


def _stop(error: InputError) -> SystemExit:
    """Snakemake would print any other exception with a traceback."""
    return SystemExit(f"{FAILED}{error}")


class Wiring:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        # A little early, since file times may be coarse.
        self._workflow, self._began = workflow, time.time() - 1
        try:
            self._plan = make_plan(config)
        except InputError as error:
            raise _stop(error) from None
        self._settings = self._plan.settings
        self._described: set[Path] = set()
        self._has_gpu = self._settings.device == "cuda" or (
            self._settings.device == "auto" and shutil.which("nvidia-smi") is not None
        )
        for problem in self._plan.problems:
            logger.warning(f"Ignoring a study that was not selected: {problem}")

    def _job(self, stage: str, wildcards: Any) -> PlannedJob:
        if (stage, wildcards.key) not in self._plan.jobs:
            raise WorkflowError(
                f"No study needs {stage} {wildcards.key}. If this job waited in a queue, a study "
                "or the code was edited meanwhile: start the workflow again."
            )
        return self._plan.jobs[stage, wildcards.key]

    def figures(self) -> list[str]:
        return [str(self._plan.figures[name].path) for name in self._plan.selected]

    def inputs(self, stage: str) -> Callable[..., list[str]]:
        """Ancient, since a name says all about a file and its time says nothing."""
        return lambda wildcards: [
            ancient(str(job.path))
            for job in dict.fromkeys(self._job(stage, wildcards).inputs.values())
        ]

    def threads(self, stage: str) -> Callable[..., int]:
        return lambda wildcards: self._settings.threads if self._job(stage, wildcards).trains else 1

    def memory(self, stage: str) -> Callable[..., int]:
        def megabytes(wildcards: Any, attempt: int) -> int:
            job = self._job(stage, wildcards)
            gpu = 3000 if job.trains and self._has_gpu else 0
            return math.ceil(
                (_START_MB[job.trains] + gpu + job.cost.memory_mb) * 2 ** (attempt - 1)
            )

        return megabytes

    def runtime(self, stage: str) -> Callable[..., int]:
        def minutes(wildcards: Any, attempt: int) -> int:
            work = self._job(stage, wildcards).cost.seconds / 60
            return math.ceil((_START_MINUTES + work) * 2 ** (attempt - 1))

        return minutes

    def gpus(self, stage: str) -> Callable[..., int | None]:
        """What a cluster is asked for."""
        wanted = self._settings.device == "cuda"
        return lambda wildcards: 1 if wanted and self._job(stage, wildcards).trains else None

    def gpu_jobs(self, stage: str) -> Callable[..., int]:
        """What local jobs count against the profile's limit, to share one GPU."""
        return lambda wildcards: int(self._has_gpu and self._job(stage, wildcards).trains)

    def group(self, stage: str) -> Callable[..., str | None]:
        """Short jobs share a cluster job. A group stays in one stage, so it can form no cycle."""

        def name(wildcards: Any) -> str | None:
            job = self._job(stage, wildcards)
            return None if job.trains or job.cost.seconds > _SHORT_SECONDS else f"short_{stage}"

        return name

    def command(self, stage: str) -> Callable[..., str]:
        def words(wildcards: Any, input: Sequence[str], output: Sequence[str]) -> str:
            job = self._job(stage, wildcards)
            # Under `module`, a prefix may have moved the results.
            root = Path(output[0]).parents[1]
            description = log_path(stage, job.key, root).with_suffix(".json")
            if not self._workflow.dryrun and description not in self._described:
                self._describe(job, root, description)
            worker = [sys.executable, "-P", "-m", "transferbounds.worker", str(description)]
            variables = (f"{name}={value}" for name, value in worker_variables().items())
            return shlex.join(["env", *variables, *worker])

        return words

    def _describe(self, job: PlannedJob, root: Path, description: Path) -> None:
        """A file, since a description can outgrow a command line. It also reruns a job by hand."""
        with replacing(description) as temporary:
            temporary.write_text(json.dumps(order_for(job, root, self._settings)))
        self._described.add(description)

    def start(self) -> None:
        """Before the first job."""
        try:
            lock_directory()
            if self._workflow.local_exec:
                # Snakemake 9.27's limit on submissions, which no option turns off, leaves a timer
                # that fires every second for each job ever run: in a long run they fill a core.
                self._workflow.scheduler.job_rate_limiter = None
                if self._settings.device == "cuda":
                    check_gpu()
                if sys.platform == "linux" and not os.environ.get("TRANSFERBOUNDS_COLD"):
                    start_warm_process()
        except InputError as error:
            raise _stop(error) from None

    def report_failures(self) -> None:
        """Repeats the jobs' own messages, which Snakemake's output has long scrolled past."""
        logs = [description.with_suffix(".log") for description in sorted(self._described)]
        logs.append(RESULTS / "logs/publish.log")
        recent = (log for log in logs if log.is_file() and log.stat().st_mtime >= self._began)
        lines = (line for log in recent for line in log.read_text().splitlines())
        for line in dict.fromkeys(line for line in lines if line.startswith(FAILED)):
            logger.error(line)

    def publish(self, figures: Sequence[str], log: str) -> None:
        keys = {name: job.key for name, job in self._plan.figures.items()}
        root = Path(figures[0]).parents[1]
        current = publish(root, keys, self._settings.scale)
        Path(log).write_text("".join(f"{name}: {keys[name]}\n" for name in current))
        logger.info(f"{len(current)} of {len(keys)} studies are current: {root / 'index.html'}")
        try:
            if self._settings.scale == "default" and (said := check_run(root, config_folder())):
                logger.info(said)
        except InputError as error:
            with Path(log).open("a") as file:
                file.write(f"{FAILED}{error}\n")
            raise WorkflowError("The verdicts are not the expected ones.") from None
