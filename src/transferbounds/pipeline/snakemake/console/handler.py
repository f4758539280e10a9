"""Takes the place of Snakemake's handler for the terminal, and follows a run by its log events.

A logger plugin would be given the same events, but Snakemake looks for plugins before it reads the
Snakefile, and only among installed packages. A checkout need not be one.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from snakemake.logging import get_event, logger
from snakemake_interface_logger_plugins.common import LogEvent

from transferbounds.pipeline.planner.jobs import ancestry
from transferbounds.pipeline.planner.plan import RunPlan
from transferbounds.pipeline.snakemake.console.messages import (
    Failure,
    Rationed,
    failure_lines,
    notices,
    shortened,
    stopped_line,
)
from transferbounds.pipeline.snakemake.console.screen import Bars, Lines, duration, stages_of
from transferbounds.pipeline.snakemake.console.timeline import Step, Timeline
from transferbounds.pipeline.worker import FAILED, QUIET_VARIABLE

_PACKAGE = str(Path(__file__).parents[3])
# Errors that only repeat that a job failed.
_ECHOES = (FAILED, "Exiting because a job", "At least one job did not")
# Snakemake gives these the level of its chatter, but they answer a user who is waiting.
_INTERRUPTED = "Terminating processes"
_ANSWERS = (_INTERRUPTED, "Will exit after", "Trying to restart", "Waiting at most")
_OWN_OUTPUT = ("dryrun", "verbose", "quiet", "printshellcmds", "debug_dag", "show_failed_logs")


def quieten(workflow: Any, plan: RunPlan) -> None:
    """Unless an option asks for Snakemake's own output, or another workflow has imported ours."""
    settings = workflow.output_settings
    if (
        len(workflow.included_stack) > 1
        or not workflow.is_main_process
        or settings.log_handler_settings
        or any(getattr(settings, name) for name in _OWN_OUTPUT)
    ):
        return
    for usual in [each for each in logger.handlers if each.name == "DefaultStreamHandler"]:
        logger.removeHandler(usual)
        logger.addHandler(QuietHandler(usual, workflow, plan))


class QuietHandler(logging.Handler):
    """Snakemake closes it however the run ends, and then it sums up."""

    def __init__(self, usual: Any, workflow: Any, plan: RunPlan) -> None:
        super().__init__()
        self._usual, self._workflow, self._plan = usual, workflow, plan
        self._screen: Lines | None = None
        self._timeline: Timeline | None = None
        self._warnings = Rationed()
        self._failures: dict[int, Failure] = {}
        self._traces: list[str] = []
        self._closing: list[str] = []
        self._interrupted = False

    def emit(self, record: logging.LogRecord) -> None:
        event = get_event(record)
        if event == LogEvent.WORKFLOW_STARTED:
            self._screen = self._open()
        elif self._screen is None:
            # Nothing runs under --lint, --summary, --report and the like.
            self._usual.handle(record)
        elif event == LogEvent.RUN_INFO:
            self._timeline = Timeline(dict(self._steps()))
        elif event == LogEvent.JOB_ERROR:
            self._failed(self._screen, vars(record))
        elif event in (LogEvent.JOB_INFO, LogEvent.JOB_FINISHED):
            self._moved(self._screen, vars(record))
        elif event in (None, LogEvent.ERROR) and record.msg:
            self._heard(self._screen, record)

    def _open(self) -> Lines:
        os.environ[QUIET_VARIABLE] = "1"
        if self._usual.can_color_tty():
            return Bars(self._usual.stream, colour=not self._usual.nocolor)
        return Lines(self._usual.stream)

    def _steps(self) -> Iterator[tuple[int, Step]]:
        by_key = {job.key: job for job in self._plan.jobs.values()}
        for job in self._workflow.dag.needrun_jobs():
            if planned := by_key.get(job.wildcards_dict.get("key")):
                kind, seconds = planned.specs[0].kind, planned.cost.seconds
                yield job.jobid, Step(planned.stage, kind, seconds, str(job.log[0]))

    def _moved(self, screen: Lines, fields: Mapping[str, Any]) -> None:
        finished = fields["event"] == LogEvent.JOB_FINISHED
        number, timeline = fields["job_id" if finished else "jobid"], self._timeline
        if finished:
            self._failures.pop(number, None)
        if timeline is None or number not in timeline.steps:
            return
        with timeline.lock:
            (timeline.finish if finished else timeline.start)(number)
        screen.show(timeline)
        step = timeline.steps[number]
        for notice in notices(step.log) if finished else ():
            # Through the logger, so that the full log has it too.
            logger.warning(notice, extra={"sort": step.kind})

    def _failed(self, screen: Lines, fields: Mapping[str, Any]) -> None:
        number, timeline = fields["jobid"], self._timeline
        failure = self._failures[number] = Failure.of(fields["log"], fields["rule_msg"])
        if timeline is not None and number in timeline.steps:
            with timeline.lock:
                timeline.stop(number)
            # The summary may be hours away.
            goes_on = timeline.running or self._workflow.execution_settings.keep_going
            if goes_on and (failure.explained or fields["rule_msg"]):
                self._warn(screen, f"A job failed: {failure.cause}", "failure", "red")

    def _heard(self, screen: Lines, record: logging.LogRecord) -> None:
        text = record.getMessage().strip()
        sort = getattr(record, "sort", (record.pathname, record.lineno))
        self._interrupted |= text.startswith(_INTERRUPTED)
        if getattr(record, "exception", None) == "RuleException":
            self._traces.append(text)
        elif record.levelno >= logging.ERROR:
            if not (self._failures and text.removeprefix("WorkflowError:\n").startswith(_ECHOES)):
                self._warn(screen, text, sort, "red")
        elif record.levelno == logging.WARNING or text.startswith(_ANSWERS):
            self._warn(screen, text, sort, "yellow")
        elif record.pathname.startswith(_PACKAGE) or text.startswith("Nothing to be done"):
            self._closing.append(text)
        else:
            screen.waiting_for(text.partition("\n")[0])

    def _warn(self, screen: Lines, text: str, sort: object, style: str) -> None:
        if shown := self._warnings.admit(text, sort):
            screen.say(shown, style)

    def close(self) -> None:
        screen, self._screen = self._screen, None
        if screen is not None:
            screen.close()
            del os.environ[QUIET_VARIABLE]
            for line, style in self._summary():
                screen.say(line, style)
        super().close()

    def _summary(self) -> Iterator[tuple[str, str]]:
        if self._interrupted:
            # The jobs that were running died of the same signal.
            self._failures = {n: each for n, each in self._failures.items() if each.explained}
            self._closing.append("Interrupted. Run the same command to go on.")
        if self._timeline is not None:
            yield self._made(self._timeline), ""
        yield from ((line, "bold") for line in self._closing)
        if self._traces and not all(each.explained for each in self._failures.values()):
            yield shortened(self._traces[-1]), "red"
        yield from ((line, "red") for line in failure_lines(self._failures.values()))
        if stopped := self._stopped():
            yield stopped_line(stopped), "red"
        withheld = self._warnings.withheld
        more = f", with {withheld:,} more warning{'s' * (withheld > 1)}" if withheld else ""
        for log in self._workflow.logger_manager.get_logfile():
            yield f"Full log{more}: {os.path.relpath(log)}", "dim"

    def _stopped(self) -> list[str]:
        """The studies that need a job that failed. Its log is named after its key."""
        keys = {Path(log).stem for each in self._failures.values() for log in each.logs}
        figures = ((name, self._plan.figures[name]) for name in self._plan.selected if keys)
        return [name for name, last in figures if any(job.key in keys for job in ancestry([last]))]

    def _made(self, timeline: Timeline) -> str:
        done, total = timeline.done, len(timeline.steps)
        if not total:
            return "No result had to be made."
        stages = ", ".join(f"{done[name]:,} {name}" for name in stages_of(timeline) if done[name])
        count = f"{total:,}" if done.total() == total else f"{done.total():,} of {total:,}"
        failed = sum(number in timeline.steps for number in self._failures)
        return (
            f"Made {count} result{'s' * (total > 1)} in {duration(timeline.elapsed)}"
            f"{f' ({stages})' if stages else ''}{f'; {failed:,} failed' if failed else ''}."
        )
