"""What the Snakefile's rules ask about a job: its inputs, its command and its resources."""

import json
import math
import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient, local
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod
from snakemake.workflow import Workflow

from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError
from transferbounds.core.paths import RESULTS, log_path
from transferbounds.pipeline.planner.jobs import PlannedJob
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.planner.settings import config_folder
from transferbounds.pipeline.snakemake import requests
from transferbounds.pipeline.snakemake.checkout import checkout
from transferbounds.pipeline.snakemake.cluster import groups, kind_of_group, prepare_slurm
from transferbounds.pipeline.snakemake.console.handler import quieten
from transferbounds.pipeline.snakemake.expected import check_run
from transferbounds.pipeline.snakemake.orders import order_for
from transferbounds.pipeline.snakemake.publish import publish
from transferbounds.pipeline.snakemake.snakemake_report import only_reporting, placing
from transferbounds.pipeline.snakemake.stored import Stored, remove_partial_files
from transferbounds.pipeline.snakemake.supervision import (
    cancel_timers,
    check_gpu,
    lock_directory,
    start_warm_process,
    worker_variables,
)
from transferbounds.pipeline.worker import FAILED, client

_PUBLISHED = RESULTS / "logs/publish.log"
_DUE = Path(".snakemake/transferbounds.due")


def _stop(error: Exception) -> SystemExit:
    """Snakemake would print any other exception with a traceback."""
    return SystemExit(f"{FAILED}{error}")


def _fetched(files: Sequence[str]) -> Path:
    """Keeps Snakemake's passing copies of a storage provider's figures, and returns their root."""
    for path in map(Path, files):
        if path.parent.name == "figure":
            with replacing(RESULTS / "figure" / path.name) as temporary:
                shutil.copyfile(path, temporary)
    return RESULTS


class Wiring:
    def __init__(self, workflow: Workflow, config: Mapping[str, Any]) -> None:
        # A little early, since file times may be coarse.
        self._workflow, self._began = workflow, time.time() - 1
        self._in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self._in_storage = workflow.storage_settings.default_storage_provider is not None
        try:
            self._plan, self._variables = make_plan(config), worker_variables(self._in_conda)
        except (InputError, OSError) as error:
            raise _stop(error) from None
        self._settings = self._plan.settings
        self._described: set[Path] = set()
        self._stored = Stored(RESULTS)
        self._lacking: dict[PlannedJob, None] = {}
        self._has_gpu = self._settings.device == "cuda" or (
            self._settings.device == "auto" and shutil.which("nvidia-smi") is not None
        )
        quieten(workflow, self._plan)
        for problem in self._plan.problems:
            logger.warning(f"Ignoring a study that was not selected: {problem}")

    def _job(self, stage: str, wildcards: Any) -> PlannedJob:
        if (stage, wildcards.key) not in self._plan.jobs:
            raise WorkflowError(
                f"No study needs {stage} {wildcards.key}. If this job waited in a queue, a study "
                "or the code was edited meanwhile: start the workflow again."
            )
        return self._plan.jobs[stage, wildcards.key]

    def _executor(self) -> Any:
        """Its settings, or None where the workflow is only looked at, as in a dry run."""
        plugin = self._workflow.executor_plugin
        return plugin.common_settings if plugin and not plugin.common_settings.dryrun_exec else None

    def figures(self) -> list[str]:
        jobs = [self._plan.figures[name] for name in self._plan.selected]
        if only_reporting() and not (jobs := list(filter(self._stored.is_whole, jobs))):
            raise _stop(InputError("No figure is current. Run first, with the same --config."))
        # Of a storage provider's files, Snakemake fetches only those that a rule names.
        named = self._stored.files if self._in_storage else lambda job: [job.path]
        return [str(path) for job in jobs for path in named(job)]

    def lost(self, _wildcards: Any) -> list[str]:
        """What stored results were made from, and has since been deleted or damaged."""
        if self._in_storage:
            return []
        figures = [self._plan.figures[name] for name in self._plan.selected]
        try:
            self._lacking = dict.fromkeys(self._stored.lacking(figures))
            for job in self._lacking:
                if present := [path for path in self._stored.files(job) if path.exists()]:
                    self._discard(job, present)
        except (InputError, OSError) as error:
            raise _stop(error) from None
        reached = {*figures, *(each for job in self._lacking for each in job.inputs.values())}
        return [str(job.path) for job in self._lacking if job not in reached]

    def due(self, _wildcards: Any) -> list[str]:
        """A fresh file, unless the current results are the published ones.

        Behind a rule of another workflow, `all` runs only for an input that is newer.
        """
        published = _PUBLISHED.read_text().splitlines() if _PUBLISHED.is_file() else []
        wanted = {f"{name}: {self._plan.figures[name].key}" for name in self._plan.selected}
        if not self._lacking and wanted <= set(published):
            return []
        _DUE.parent.mkdir(exist_ok=True)
        _DUE.touch()
        # Local, so that a module's prefix leaves it alone.
        return [local(str(_DUE))]

    def _discard(self, job: PlannedJob, files: Sequence[Path]) -> None:
        logger.warning(f"{job.path} is damaged or incomplete, so a run makes it again.")
        if self._executor():
            for path in files:
                path.unlink(missing_ok=True)

    def inputs(self, stage: str) -> Callable[..., list[str]]:
        """Ancient, since a name says all about a file and its time says nothing."""

        def files(wildcards: Any) -> list[str]:
            job = self._job(stage, wildcards)
            # Snakemake would rerun a stored job, were it told of an input that is made again.
            hidden = () if job in self._lacking else self._lacking
            inputs = dict.fromkeys(job.inputs.values())
            return [ancient(str(each.path)) for each in inputs if each not in hidden]

        return files

    def threads(self, stage: str) -> Callable[..., int]:
        return lambda wildcards: self._settings.threads if self._job(stage, wildcards).trains else 1

    def memory(self, stage: str) -> Callable[..., int]:
        def megabytes(wildcards: Any, attempt: int) -> int:
            job = self._job(stage, wildcards)
            gpu = 3000 if job.trains and self._has_gpu else 0
            return math.ceil((requests.megabytes(job) + gpu) * 2 ** (attempt - 1))

        return megabytes

    def runtime(self, stage: str) -> Callable[..., int]:
        def minutes(wildcards: Any, attempt: int) -> int:
            return math.ceil(requests.minutes(self._job(stage, wildcards)) * 2 ** (attempt - 1))

        return minutes

    def gpus(self, stage: str) -> Callable[..., int | None]:
        """What a cluster is asked for."""
        wanted = self._settings.device == "cuda"
        return lambda wildcards: 1 if wanted and self._job(stage, wildcards).trains else None

    def gpu_jobs(self, stage: str) -> Callable[..., int]:
        """What local jobs count against the profile's limit, to share one GPU."""
        return lambda wildcards: int(self._has_gpu and self._job(stage, wildcards).trains)

    @cached_property
    def _groups(self) -> dict[PlannedJob, str]:
        return groups({name: self._plan.figures[name] for name in self._plan.selected})

    def group(self, stage: str) -> Callable[..., str | None]:
        """Short jobs share a cluster job."""

        def name(wildcards: Any) -> str | None:
            if group := self._groups.get(self._job(stage, wildcards)):
                # As Snakemake does for a group with wildcards, so that one setting sizes them all.
                self._workflow.parent_groupids[group] = kind_of_group(stage)
            return group

        return name

    def placing(self) -> dict[str, Callable[..., Any]]:
        return placing(lambda wildcards: self._job("figure", wildcards))

    def command(self, stage: str) -> Callable[..., str]:
        def words(wildcards: Any, input: Sequence[str], output: Sequence[str]) -> str:
            job = self._job(stage, wildcards)
            # Under `module`, a prefix may have moved the results.
            root = Path(output[0]).parents[1]
            description = log_path(stage, job.key, root).with_suffix(".json")
            cancel_timers(keep=1)
            if self._executor() and description not in self._described:
                self._describe(job, root, description)
            python = "python" if self._in_conda else sys.executable
            worker = [python, "-I", "-S", client.__file__, str(description)]
            variables = (f"{name}={value}" for name, value in self._variables.items())
            return shlex.join(["env", *variables, *worker])

        return words

    @cached_property
    def _checkout(self) -> dict[str, Any]:
        return checkout()

    def _describe(self, job: PlannedJob, root: Path, description: Path) -> None:
        """A file, since a description can outgrow a command line. It also reruns a job by hand."""
        text = json.dumps(order_for(job, root, self._settings) | self._checkout).encode()
        if not description.is_file() or description.read_bytes() != text:
            with replacing(description) as temporary:
                temporary.write_bytes(text)
        self._described.add(description)

    def start(self) -> None:
        """Before the first job."""
        try:
            lock_directory()
            remove_partial_files(RESULTS)
            if self._workflow.executor_plugin.name == "slurm":
                prepare_slurm(self._workflow)
            # Both use this interpreter, whose libraries a job under conda must not get.
            if self._executor().local_exec and not self._in_conda:
                if self._settings.device == "cuda":
                    check_gpu()
                if sys.platform == "linux" and not os.environ.get("TRANSFERBOUNDS_COLD"):
                    start_warm_process()
        except (InputError, OSError) as error:
            raise _stop(error) from None

    def finish(self) -> None:
        """After the last job. Python would wait for the timers."""
        cancel_timers(keep=0)

    def report_failures(self) -> None:
        """Repeats the jobs' own messages, which Snakemake's output has long scrolled past."""
        logs = [description.with_suffix(".log") for description in sorted(self._described)]
        logs.append(_PUBLISHED)
        recent = (log for log in logs if log.is_file() and log.stat().st_mtime >= self._began)
        lines = (line for log in recent for line in log.read_text().splitlines())
        for line in dict.fromkeys(line for line in lines if line.startswith(FAILED)):
            logger.error(line)

    def publish_the_rest(self) -> None:
        """After a run that went on past a failure, which keeps the rule `all` from running."""
        if self._workflow.execution_settings.keep_going and not self._in_storage:
            stored, figures = Stored(RESULTS), self._plan.figures
            if {stored.is_whole(figures[name]) for name in self._plan.selected} == {True, False}:
                self._publish(RESULTS, _PUBLISHED)

    def _publish(self, root: Path, log: Path) -> None:
        stored, studies = Stored(root), self._plan.figures
        keys = {name: job.key for name, job in studies.items() if stored.is_whole(job)}
        current = publish(root, keys, self._settings.scale, studies, self._plan.skipped)
        log.write_text("".join(f"{name}: {keys[name]}\n" for name in current))
        logger.info(f"{len(current)} of {len(studies)} studies are current: {root / 'index.html'}")
        if skipped := self._plan.skipped_line():
            logger.info(skipped)

    def publish(self, figures: Sequence[str], log: str) -> None:
        root = _fetched(figures) if self._in_storage else Path(figures[0]).parents[1]
        self._stored.remember(self._lacking)
        self._publish(root, Path(log))
        try:
            if self._settings.scale == "default" and (said := check_run(root, config_folder())):
                logger.info(said)
        except InputError as error:
            with Path(log).open("a") as file:
                file.write(f"{FAILED}{error}\n")
            raise WorkflowError("The verdicts are not the expected ones.") from None
