"""Follows a run by Snakemake's log events, and shows progress, warnings and a summary."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from snakemake.logging import get_event, logger
from snakemake_interface_logger_plugins.common import LogEvent

from transferbounds.core.progress import duration
from transferbounds.core.words import counted
from transferbounds.pipeline.planner.jobs import PlannedJob, ancestry
from transferbounds.pipeline.planner.plan import RunPlan
from transferbounds.pipeline.snakemake.console.messages import (
    Failure,
    WarningLimiter,
    failure_lines,
    notices,
    shortened,
    stopped_line,
)
from transferbounds.pipeline.snakemake.console.screen import Bars, Lines
from transferbounds.pipeline.snakemake.console.timeline import Step, Timeline
from transferbounds.pipeline.snakemake.patches import replace_terminal_handler
from transferbounds.pipeline.worker import CONSOLE_VARIABLE, ERROR_PREFIX

_PACKAGE = str(Path(__file__).parents[3])
# How the errors start that only repeat that a job failed.
_REPEATED_ERRORS = (ERROR_PREFIX, "Exiting because a job", "At least one job did not")
_INTERRUPTED = "Terminating processes"
# Snakemake logs these as mere information, but they tell a waiting user what is going on.
_WORTH_SHOWING = (_INTERRUPTED, "Will exit after", "Trying to restart", "Waiting at most")
# The output settings with which a user asks for Snakemake's own output.
_OWN_OUTPUT = ("dryrun", "verbose", "quiet", "printshellcmds", "debug_dag", "show_failed_logs")


def install_progress(
    workflow: Any, plan: RunPlan, on_finished: Callable[[PlannedJob], None]
) -> None:
    """Puts the progress display in the place of Snakemake's output to the terminal.

    It does not if an option asks for that output, or if another workflow has imported this one.
    `on_finished` is called with each job that ends well.
    """
    settings = workflow.output_settings
    is_imported = len(workflow.included_stack) > 1
    wants_own_output = settings.log_handler_settings or any(
        getattr(settings, name) for name in _OWN_OUTPUT
    )
    if workflow.is_main_process and not is_imported and not wants_own_output:
        replace_terminal_handler(lambda usual: ProgressHandler(usual, workflow, plan, on_finished))


class ProgressHandler(logging.Handler):
    """Snakemake closes it however the run ends, and then it prints the summary."""

    def __init__(
        self, usual: Any, workflow: Any, plan: RunPlan, on_finished: Callable[[PlannedJob], None]
    ) -> None:
        super().__init__()
        self._usual = usual
        self._workflow = workflow
        self._plan = plan
        self._on_finished = on_finished
        self._screen: Lines | None = None
        self._timeline: Timeline | None = None
        # These two are by Snakemake's number for the job.
        self._jobs: dict[int, PlannedJob] = {}
        self._failures: dict[int, Failure] = {}
        self._warnings = WarningLimiter()
        self._rule_exceptions: list[str] = []
        self._last_lines: list[str] = []
        self._interrupted = False

    def emit(self, record: logging.LogRecord) -> None:
        event, fields = get_event(record), vars(record)
        if event == LogEvent.WORKFLOW_STARTED:
            self._screen = self._open_screen()
        elif self._screen is None:
            # Nothing runs under --lint, --summary, --report and the like.
            self._usual.handle(record)
        elif event == LogEvent.RUN_INFO:
            self._timeline = self._make_timeline()
        elif event == LogEvent.JOB_INFO:
            self._job_started(self._screen, fields["jobid"])
        elif event == LogEvent.JOB_FINISHED:
            self._job_finished(self._screen, fields["job_id"])
        elif event == LogEvent.JOB_ERROR:
            self._job_failed(self._screen, fields)
        elif event in (None, LogEvent.ERROR) and record.msg:
            self._message(self._screen, record)

    def _open_screen(self) -> Lines:
        os.environ[CONSOLE_VARIABLE] = "1"
        if self._usual.can_color_tty():
            return Bars(self._usual.stream, colour=not self._usual.nocolor)
        return Lines(self._usual.stream)

    def _make_timeline(self) -> Timeline:
        by_key = {job.key: job for job in self._plan.jobs.values()}
        steps = {}
        for job in self._workflow.dag.needrun_jobs():
            if planned := by_key.get(job.wildcards_dict.get("key")):
                self._jobs[job.jobid] = planned
                steps[job.jobid] = Step(
                    planned.stage, planned.specs[0].kind, planned.cost.seconds, str(job.log[0])
                )
        return Timeline(steps)

    def _job_started(self, screen: Lines, number: int) -> None:
        if self._timeline is not None and number in self._jobs:
            with self._timeline.lock:
                self._timeline.start(number)
            screen.show(self._timeline)

    def _job_finished(self, screen: Lines, number: int) -> None:
        # It may have failed at an earlier attempt.
        self._failures.pop(number, None)
        if self._timeline is None or number not in self._jobs:
            return
        with self._timeline.lock:
            self._timeline.finish(number)
        screen.show(self._timeline)
        step = self._timeline.steps[number]
        for notice in notices(step.log):
            # Through the logger, so that the full log has it too.
            logger.warning(notice, extra={"category": step.kind})
        self._on_finished(self._jobs[number])

    def _job_failed(self, screen: Lines, fields: Mapping[str, Any]) -> None:
        number, executor_message = fields["jobid"], fields["rule_msg"]
        failure = self._failures[number] = Failure.of(fields["log"], executor_message)
        if self._timeline is None or number not in self._jobs:
            return
        with self._timeline.lock:
            self._timeline.stop(number)
        # The summary gives the cause too, but it may be hours away.
        run_goes_on = self._timeline.running or self._workflow.execution_settings.keep_going
        if run_goes_on and (failure.explained or executor_message):
            self._warn(screen, f"A job failed: {failure.cause}", "failure", "red")

    def _message(self, screen: Lines, record: logging.LogRecord) -> None:
        text = record.getMessage().strip()
        category = getattr(record, "category", (record.pathname, record.lineno))
        self._interrupted |= text.startswith(_INTERRUPTED)
        if getattr(record, "exception", None) == "RuleException":
            self._rule_exceptions.append(text)
        elif record.levelno >= logging.ERROR:
            is_repeat = text.removeprefix("WorkflowError:\n").startswith(_REPEATED_ERRORS)
            if not (self._failures and is_repeat):
                self._warn(screen, text, category, "red")
        elif record.levelno == logging.WARNING or text.startswith(_WORTH_SHOWING):
            self._warn(screen, text, category, "yellow")
        elif record.pathname.startswith(_PACKAGE) or text.startswith("Nothing to be done"):
            self._last_lines.append(text)
        else:
            screen.waiting_for(text.partition("\n")[0])

    def _warn(self, screen: Lines, text: str, category: object, style: str) -> None:
        if shown := self._warnings.admit(text, category):
            screen.say(shown, style)

    def close(self) -> None:
        screen, self._screen = self._screen, None
        if screen is not None:
            screen.close()
            del os.environ[CONSOLE_VARIABLE]
            for line, style in self._summary():
                screen.say(line, style)
        super().close()

    def _summary(self) -> Iterator[tuple[str, str]]:
        """Each line, with its style."""
        if self._interrupted:
            # The jobs that were running died of the same signal, and are no failures.
            self._failures = {n: each for n, each in self._failures.items() if each.explained}
            self._last_lines.append("Interrupted. Run the same command to go on.")
        if self._timeline is not None:
            yield self._results_made(self._timeline), ""
        for line in self._last_lines:
            yield line, "bold"
        if self._rule_exceptions and not all(each.explained for each in self._failures.values()):
            yield shortened(self._rule_exceptions[-1]), "red"
        for line in failure_lines(self._failures.values()):
            yield line, "red"
        if stopped := self._stopped_studies():
            yield stopped_line(stopped), "red"
        withheld = self._warnings.withheld
        more = f", with {counted(withheld, 'more warning')}" if withheld else ""
        for log in self._workflow.logger_manager.get_logfile():
            yield f"Full log{more}: {os.path.relpath(log)}", "dim"

    def _stopped_studies(self) -> list[str]:
        """The studies that need a job that failed. A job's log is named after its key."""
        keys = {Path(log).stem for failure in self._failures.values() for log in failure.logs}
        if not keys:
            return []
        return [
            study
            for study in self._plan.selected
            if any(job.key in keys for job in ancestry([self._plan.figures[study]]))
        ]

    def _results_made(self, timeline: Timeline) -> str:
        done, total = timeline.done, len(timeline.steps)
        if not total:
            return "No result had to be made."
        count = counted(total, "result")
        if done.total() < total:
            count = f"{done.total():,} of {count}"
        line = f"Made {count} in {duration(timeline.elapsed)}"
        if stages := [f"{done[stage]:,} {stage}" for stage in timeline.stages if done[stage]]:
            line += f" ({', '.join(stages)})"
        if failed := sum(number in timeline.steps for number in self._failures):
            line += f"; {failed:,} failed"
        return f"{line}."
