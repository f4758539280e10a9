"""What a run prints."""

import io
import os
import pty
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from workspace import jobs_run, snakemake, write_study

from transferbounds.cli.workflow import snakemake_command
from transferbounds.pipeline.snakemake.console.messages import (
    Failure,
    WarningLimiter,
    failure_lines,
)
from transferbounds.pipeline.snakemake.console.screen import Lines
from transferbounds.pipeline.snakemake.console.timeline import Step, Timeline
from transferbounds.pipeline.worker import ERROR_PREFIX

PLUGIN = """
import os, signal, warnings
from transferbounds import extend

@extend("bounds")
def fragile(job, *, fault: str):
    if fault == "raises":
        raise KeyError("[red]oops")
    if fault == "dies":
        os.kill(os.getpid(), 9)
    if fault == "interrupts":
        os.killpg(0, signal.SIGINT)
    if fault == "warns":
        warnings.warn("It did not converge.\\nMore words.")
    return []
"""


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def run(timeline, clock, number, seconds):
    timeline.start(number)
    clock.now += seconds
    timeline.finish(number)


def test_the_time_left_follows_each_kinds_own_pace_and_the_planned_costs():
    clock = Clock()
    steps = {i: Step("factory", "quick", 0, "") for i in range(100)}
    steps |= {i: Step("source", "slow", 540, "") for i in (100, 101)}
    timeline = Timeline(steps | {102: Step("source", "slow", 1740, "")}, clock)
    assert timeline.seconds_left() is None
    for number in range(99):
        run(timeline, clock, number, 1)
    run(timeline, clock, 100, 200)
    # A count would say 9 s.
    assert timeline.seconds_left() == pytest.approx(1 + 200 + 600, rel=0.1)


def test_jobs_that_run_together_shorten_the_time_left_and_an_overdue_one_keeps_some():
    clock = Clock()
    timeline = Timeline({i: Step("source", "kind", 0, "") for i in range(12)}, clock)
    for number in range(4):
        timeline.start(number)
    clock.now = 10
    for number in range(4):
        timeline.finish(number)
    assert timeline.seconds_left() == pytest.approx(20)
    timeline.start(4)
    clock.now = 1000
    assert timeline.seconds_left() > 100


def test_the_worst_of_runs_stays_within_200_lines(tmp_path):
    clock, stream, warnings = Clock(), io.StringIO(), WarningLimiter()
    screen = Lines(stream)
    timeline = Timeline({i: Step("source", "kind", 0, "") for i in range(10_080)}, clock)
    long = "\n".join(["words"] * 50)
    for number in timeline.steps:
        run(timeline, clock, number, 60)
        screen.show(timeline)
        if shown := warnings.admit(f"{number} {long}", number):
            screen.say(shown)
    for line in failure_lines(Failure(f"{i} {long}", ["log"], True) for i in range(100)):
        screen.say(line)
    lines = stream.getvalue().splitlines()
    # The summary has up to 20 more.
    assert 100 < len(lines) <= 180
    assert lines[-1] == "95 more failed for other causes."
    assert lines[0].endswith("60 s so far, about 167 h 59 min left")


def test_many_warnings_of_one_category_do_not_hide_another():
    warnings = WarningLimiter()
    shown = [warnings.admit(f"file {i // 2} is damaged", "damage") for i in range(1000)]
    assert (sum(map(bool, shown)), warnings.withheld) == (5, 495)
    assert warnings.admit("no GPU", "device") == "no GPU"


def test_a_cause_keeps_all_its_lines_and_a_silent_job_gets_the_executors_words(tmp_path):
    log = tmp_path / "job.log"
    log.write_text(f"step 1\n{ERROR_PREFIX}First line.\nSecond line.\n")
    assert Failure.of([str(log), "slurm.log"], "FAILED").cause == "First line.\nSecond line."
    silent = Failure.of([str(tmp_path / "absent.log"), "slurm.log"], "TIMEOUT")
    cause, logs = failure_lines([silent, silent])
    assert "TIMEOUT" in cause and logs.endswith("slurm.log (1 more failed likewise)")


def fragile(folder, *faults):
    """A study for each way in which its bounds go wrong. They need no torch."""
    for fault in faults:
        study = {
            "question": "Does it run?",
            "factory": {"kind": "random_concepts", "family": "boolean", "tasks": 4, "samples": 4},
            "source": {"kind": "class_erm"},
            "target": {"kinds": ["worst_gap", "transfer_risk"]},
            "bounds": {"kinds": ["uniform_gap", {"kind": "fragile", "fault": fault}]},
            "figure": {"kind": "intervals", "series": {"bounds": {}}},
        }
        write_study(folder, fault, study)
    (folder / "config/config.yaml").write_text("plugins: [kinds.py]\n")
    (folder / "kinds.py").write_text(PLUGIN)


def test_a_failed_run_gives_each_cause_with_its_log_and_keeps_notices(tmp_path):
    fragile(tmp_path, "raises", "dies", "finds_nothing")
    done = snakemake(tmp_path, "--keep-going", "--until", "bounds", check=False)
    assert done.returncode == 1
    assert len(done.stdout.splitlines()) < 20 and len(jobs_run(done)) > 5
    assert "Traceback" not in done.stdout and "; 2 failed." in done.stdout
    assert "fragile found nothing to bound" in done.stdout and "found nothing" in done.log
    logs = dict(re.findall(rf"{ERROR_PREFIX}(.*)\n  Log: (.*)", done.stdout))
    assert (
        "Traceback" in (tmp_path / logs.pop("kinds.py, line 8: KeyError: '[red]oops'")).read_text()
    )
    assert list(logs) == ["The job was killed, perhaps for lack of memory."]
    full = re.search("Full log: (.*)", done.stdout)[1]
    assert "Error in rule bounds" in (tmp_path / full).read_text()


def test_a_run_that_goes_on_publishes_the_other_studies_and_passes_on_warnings(tmp_path):
    fragile(tmp_path, "raises", "warns")
    done = snakemake(tmp_path, "--keep-going", check=False)
    assert done.returncode == 1 and "Studies that need what failed: raises.\n" in done.stdout
    assert "1 of 2 studies are current: results/index.html" in done.stdout
    assert [path.name for path in tmp_path.glob("results/figures/*.png")] == ["warns.png"]
    assert "Warning: It did not converge.\n" in done.stdout and "More words" not in done.stdout
    snakemake(tmp_path, "--report", "report.html")
    assert "warns-" in (tmp_path / "report.html").read_text("utf-8")
    nothing = snakemake(tmp_path, "--report", "r.html", "--config", "studies=raises", check=False)
    assert nothing.returncode == 1 and "No figure is current" in nothing.stdout


def test_a_terminal_gets_a_bar_for_each_stage_and_then_a_summary(tmp_path):
    fragile(tmp_path, "finds_nothing")
    ours, theirs = pty.openpty()
    command, shown = snakemake_command(["--until", "figure"]), b""
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while more := terminal.read(4096):
                shown += more
    assert process.returncode == 0
    drawn, _, end = shown.decode().rpartition("\x1b[?25h")
    assert re.search(r"source .*━.*1/1", drawn) and re.search(r"of \d+ jobs: .* so far", drawn)
    made = len(list(tmp_path.glob("results/logs/*/*.log")))
    assert f"Made {made} results" in end and "jobid" not in drawn + end
    # The figure has its fixed name, although the run stopped before it published.
    assert (tmp_path / "results/figures/finds_nothing.png").exists()
    assert not (tmp_path / "results/index.html").exists()


@pytest.mark.skipif(signal.getsignal(signal.SIGINT) == signal.SIG_IGN, reason="in the background")
@pytest.mark.parametrize("cold", ["", "1"])
def test_jobs_that_an_interruption_ends_are_no_failures(tmp_path, cold):
    fragile(tmp_path, "interrupts")
    study = {"question": "Does it stop?", "bounds": {"kind": "fragile", "fault": "interrupts"}}
    write_study(tmp_path, "interrupts", study | {"figure": {"kind": "intervals"}})
    done = snakemake(tmp_path, "--until", "bounds", check=False, env={"TRANSFERBOUNDS_COLD": cold})
    assert done.returncode == 1 and "Interrupted. Run the same command" in done.stdout
    assert not re.search("fail|Error|Traceback", done.stdout)


def test_snakemakes_own_options_bring_back_its_output(tmp_path):
    fragile(tmp_path, "finds_nothing")
    loud = snakemake(tmp_path, "--printshellcmds", "--until", "factory").stdout
    assert "localrule factory:" in loud and "Made" not in loud
