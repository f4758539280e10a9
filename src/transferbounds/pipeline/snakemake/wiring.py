"""What the Snakefile's rules ask about a job: its inputs, its command and its resources."""

import json
import math
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient, local
from snakemake.logging import logger
from snakemake.resources import Resources
from snakemake.settings.types import DeploymentMethod
from snakemake.workflow import Workflow

from transferbounds.core.atomic import replacing
from transferbounds.core.errors import InputError
from transferbounds.core.paths import RESULTS, log_path
from transferbounds.pipeline.figures.scope import headlines
from transferbounds.pipeline.planner.jobs import PlannedJob, ancestry
from transferbounds.pipeline.planner.plan import DOWNLOADS_MARKER, make_plan
from transferbounds.pipeline.planner.settings import config_folder
from transferbounds.pipeline.snakemake import cluster, supervision
from transferbounds.pipeline.snakemake.console.handler import install_progress
from transferbounds.pipeline.snakemake.expected import check_run
from transferbounds.pipeline.snakemake.job_description import GitState, describe_job, git_state
from transferbounds.pipeline.snakemake.patches import remove_default_rate_limit
from transferbounds.pipeline.snakemake.publish import copy_figure, publish
from transferbounds.pipeline.snakemake.report import is_only_reporting, report_labels
from transferbounds.pipeline.snakemake.stored import Stored, remove_partial_files
from transferbounds.pipeline.worker import ERROR_PREFIX, client

_PUBLISH_LOG = RESULTS / "logs/publish.log"
_PUBLISH_TRIGGER = Path(".snakemake/transferbounds.due")
# What CUDA's libraries take of the host's memory.
_CUDA_MB = 3000


@contextmanager
def _exiting_on_bad_input() -> Iterator[None]:
    """Snakemake would print any exception but SystemExit with a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        raise SystemExit(f"{ERROR_PREFIX}{error}") from None


class Wiring:
    """Plans the run, and answers the rules. Most methods return a function of a job's wildcards."""

    def __init__(self, workflow: Workflow, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        # A little early, since file times may be coarse.
        self._began = time.time() - 1
        self._in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self._in_storage = workflow.storage_settings.default_storage_provider is not None
        with _exiting_on_bad_input():
            self._plan = make_plan(config)
            self._variables = supervision.worker_variables(self._in_conda)
        self._settings = self._plan.settings
        self._selected = {name: self._plan.figures[name] for name in self._plan.selected}
        self._descriptions: set[Path] = set()
        self._stored = Stored(RESULTS)
        # An ordered set of the jobs whose results are missing or damaged.
        self._to_run: dict[PlannedJob, None] = {}
        self._has_gpu = self._settings.device == "cuda" or (
            self._settings.device == "auto" and shutil.which("nvidia-smi") is not None
        )
        install_progress(workflow, self._plan, on_finished=self._show_figure_early)
        for problem in self._plan.problems:
            logger.warning(f"Ignoring a study that was not selected: {problem}")
        for warning in self._plan.warnings:
            logger.warning(f"Warning: {warning}")

    def _job(self, stage: str, wildcards: Any) -> PlannedJob:
        if (stage, wildcards.key) not in self._plan.jobs:
            raise WorkflowError(
                f"No study needs {stage} {wildcards.key}. If this job waited in a queue, a study "
                "or the code was edited meanwhile: start the workflow again."
            )
        return self._plan.jobs[stage, wildcards.key]

    def _runs_jobs(self) -> bool:
        """False where the workflow is only looked at, as in a dry run."""
        plugin = self._workflow.executor_plugin
        return bool(plugin) and not plugin.common_settings.dryrun_exec

    # The inputs of the rule `all`.

    def figures(self) -> list[str]:
        """The figure of each selected study."""
        jobs = list(self._selected.values())
        if is_only_reporting():
            jobs = [job for job in jobs if self._stored.is_whole(job)]
            if not jobs:
                raise SystemExit(
                    f"{ERROR_PREFIX}No figure is current. Run first, with the same --config."
                )
        if self._in_storage:
            # Of a storage provider's files, Snakemake fetches only those that a rule names.
            return [str(path) for job in jobs for path in self._stored.files(job)]
        return [str(job.path) for job in jobs]

    def damaged_inputs(self, _wildcards: Any) -> list[str]:
        """The artifacts that stored results were made from, and that are now damaged or deleted.

        Snakemake would not look behind a result that exists.
        """
        if self._in_storage:
            return []
        figures = list(self._selected.values())
        with _exiting_on_bad_input():
            self._to_run = dict.fromkeys(self._stored.lacking(figures))
            for job in self._to_run:
                self._remove_remains(job)
        found_anyway = {*figures, *(each for job in self._to_run for each in job.inputs.values())}
        return [str(job.path) for job in self._to_run if job not in found_anyway]

    def _remove_remains(self, job: PlannedJob) -> None:
        remains = [path for path in self._stored.files(job) if path.exists()]
        if remains:
            logger.warning(f"{job.path} is damaged or incomplete, so a run makes it again.")
        if self._runs_jobs():
            for path in remains:
                path.unlink(missing_ok=True)

    def publish_trigger(self, _wildcards: Any) -> list[str]:
        """A freshly touched file, unless the current results are already the published ones.

        When a rule of another workflow depends on `all`, that runs only for an input that is newer.
        """
        published = _PUBLISH_LOG.read_text().splitlines() if _PUBLISH_LOG.is_file() else []
        wanted = {f"{name}: {figure.key}" for name, figure in self._selected.items()}
        if not self._to_run and wanted <= set(published):
            return []
        _PUBLISH_TRIGGER.parent.mkdir(exist_ok=True)
        _PUBLISH_TRIGGER.touch()
        # Local, so that a module's prefix leaves it alone.
        return [local(str(_PUBLISH_TRIGGER))]

    # The directives of each stage's rule.

    def inputs(self, stage: str) -> Callable[..., list[str]]:
        """They are marked ancient, since a name says all about a file and its time says nothing."""

        def files(wildcards: Any) -> list[str]:
            job = self._job(stage, wildcards)
            inputs = list(dict.fromkeys(job.inputs.values()))
            if job not in self._to_run:
                # Snakemake would rerun a stored job if it knew of an input that is made again.
                inputs = [each for each in inputs if each not in self._to_run]
            return [ancient(str(each.path)) for each in inputs]

        return files

    def threads(self, stage: str) -> Callable[..., int]:
        return lambda wildcards: self._settings.threads if self._job(stage, wildcards).trains else 1

    def memory(self, stage: str) -> Callable[..., int]:
        def megabytes(wildcards: Any, attempt: int) -> int:
            job = self._job(stage, wildcards)
            for_cuda = _CUDA_MB if job.trains and self._has_gpu else 0
            return math.ceil((cluster.megabytes(job) + for_cuda) * 2 ** (attempt - 1))

        return megabytes

    def runtime(self, stage: str) -> Callable[..., int]:
        def minutes(wildcards: Any, attempt: int) -> int:
            return math.ceil(cluster.minutes(self._job(stage, wildcards)) * 2 ** (attempt - 1))

        return minutes

    def gpu_resources(self, stage: str) -> dict[str, Callable[..., Any]]:
        """The resources of a rule whose jobs may train.

        `gpu` is what a cluster is asked for. `gpu_jobs` is what local jobs count against the
        profile's limit, to share one GPU.
        """

        def asks_for_gpu(wildcards: Any) -> bool:
            return self._settings.device == "cuda" and self._job(stage, wildcards).trains

        def partition(wildcards: Any, input: Any, attempt: int, threads: int) -> Any:
            if asks_for_gpu(wildcards):
                return self._settings.gpu_partition
            # A rule's own resource hides the default, so the other jobs get that from here.
            defaults = Resources.from_mapping(
                self._workflow.resource_settings.default_resources or {}
            )
            if "slurm_partition" not in defaults:
                return None
            known = {"input": input, "attempt": attempt, "threads": threads, "rulename": stage}
            default = defaults["slurm_partition"]
            return default.evaluate(wildcards, async_run=self._workflow.async_run, **known).value

        resources: dict[str, Callable[..., Any]] = {
            "gpu": lambda wildcards: 1 if asks_for_gpu(wildcards) else None,
            "gpu_jobs": lambda wildcards: int(self._has_gpu and self._job(stage, wildcards).trains),
        }
        if self._settings.gpu_partition:
            resources["slurm_partition"] = partition
        return resources

    @cached_property
    def _priorities(self) -> dict[PlannedJob, int]:
        studies = headlines({name: figure.params for name, figure in self._selected.items()})
        priorities: dict[PlannedJob, int] = {}
        for priority, study in enumerate(reversed(studies), start=1):
            priorities |= dict.fromkeys(ancestry([self._selected[study]]), priority)
        return priorities

    def priority(self, stage: str) -> Callable[..., int]:
        """The studies whose findings open the page of results go first."""
        return lambda wildcards: self._priorities.get(self._job(stage, wildcards), 0)

    @cached_property
    def _groups(self) -> dict[PlannedJob, str]:
        return cluster.groups(self._selected)

    def group(self, stage: str) -> Callable[..., str | None]:
        """Short jobs share a cluster job."""

        def name(wildcards: Any) -> str | None:
            group = self._groups.get(self._job(stage, wildcards))
            if group:
                # As Snakemake does for a group with wildcards, so that one setting sizes them all.
                self._workflow.parent_groupids[group] = cluster.group_family(stage)
            return group

        return name

    def report_labels(self) -> dict[str, Callable[..., Any]]:
        return report_labels(lambda wildcards: self._job("figure", wildcards))

    def command(self, stage: str) -> Callable[..., str]:
        def command_line(wildcards: Any, input: Sequence[str], output: Sequence[str]) -> str:
            job = self._job(stage, wildcards)
            # Under `module`, a prefix may have moved the results.
            root = Path(output[0]).parents[1]
            description = log_path(stage, job.key, root).with_suffix(".json")
            if self._runs_jobs() and description not in self._descriptions:
                self._write_description(job, root, description)
            python = "python" if self._in_conda else sys.executable
            worker = [python, "-I", "-S", client.__file__, str(description)]
            variables = [f"{name}={value}" for name, value in self._variables.items()]
            return shlex.join(["env", *variables, *worker])

        return command_line

    @cached_property
    def _git(self) -> GitState:
        return git_state()

    def _write_description(self, job: PlannedJob, root: Path, path: Path) -> None:
        """A file, since a description can outgrow a command line. It also reruns a job by hand."""
        text = json.dumps(describe_job(job, root, self._settings, self._git)).encode()
        if not path.is_file() or path.read_bytes() != text:
            with replacing(path) as temporary:
                temporary.write_bytes(text)
        self._descriptions.add(path)

    # The start and the end of a run.

    def start(self) -> None:
        """Is called before the first job."""
        executor = self._workflow.executor_plugin
        with _exiting_on_bad_input():
            supervision.lock_directory()
            remove_partial_files(RESULTS)
            if self._plan.uses_downloads:
                RESULTS.mkdir(exist_ok=True)
                DOWNLOADS_MARKER.touch()
            remove_default_rate_limit(self._workflow.scheduler)
            if executor.name == "slurm":
                cluster.prepare_slurm(self._workflow)
            # Both use this interpreter, whose libraries a job under conda must not get.
            if executor.common_settings.local_exec and not self._in_conda:
                if self._settings.device == "cuda":
                    supervision.check_gpu()
                supervision.start_warm_process()

    def _show_figure_early(self, job: PlannedJob) -> None:
        """Gives a figure its fixed name as soon as it is drawn, since a run may take hours."""
        if job.stage == "figure" and not self._in_storage and job.path.exists():
            copy_figure(RESULTS, job.params["study"], job.path.with_suffix(""))

    def report_failures(self) -> None:
        """Repeats the jobs' own messages, which Snakemake's output has long scrolled past."""
        logs = [description.with_suffix(".log") for description in sorted(self._descriptions)]
        messages = []
        for log in [*logs, _PUBLISH_LOG]:
            if log.is_file() and log.stat().st_mtime >= self._began:
                lines = log.read_text(errors="replace").splitlines()
                messages += [line for line in lines if line.startswith(ERROR_PREFIX)]
        for message in dict.fromkeys(messages):
            logger.error(message)

    def publish_the_rest(self) -> None:
        """After a run that went on past a failure, which keeps the rule `all` from running."""
        if self._workflow.execution_settings.keep_going and not self._in_storage:
            stored = Stored(RESULTS)
            finished = [stored.is_whole(figure) for figure in self._selected.values()]
            if any(finished) and not all(finished):
                self._publish(RESULTS, _PUBLISH_LOG)

    def publish(self, figures: Sequence[str], log: str) -> None:
        """The body of the rule `all`: publishes, and compares the verdicts with the expected."""
        root = _keep_local_copies(figures) if self._in_storage else Path(figures[0]).parents[1]
        self._stored.remember(self._to_run)
        try:
            self._publish(root, Path(log))
            if self._settings.scale == "default" and (outcome := check_run(root, config_folder())):
                logger.info(outcome)
        except InputError as error:
            with Path(log).open("a") as file:
                file.write(f"{ERROR_PREFIX}{error}\n")
            raise WorkflowError("The results could not be published as expected.") from None

    def _publish(self, root: Path, log: Path) -> None:
        stored, studies = Stored(root), self._plan.figures
        keys = {name: job.key for name, job in studies.items() if stored.is_whole(job)}
        current = publish(root, keys, self._settings.scale, studies, self._plan.skipped)
        log.write_text("".join(f"{name}: {keys[name]}\n" for name in current))
        logger.info(f"{len(current)} of {len(studies)} studies are current: {root / 'index.html'}")
        if skipped := self._plan.skipped_line():
            logger.info(skipped)


def _keep_local_copies(files: Sequence[str]) -> Path:
    """Keeps the temporary copies of a storage provider's figures, and returns their root."""
    for path in map(Path, files):
        if path.parent.name == "figure":
            with replacing(RESULTS / "figure" / path.name) as temporary:
                shutil.copyfile(path, temporary)
    return RESULTS
