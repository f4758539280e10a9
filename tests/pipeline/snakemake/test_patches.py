"""Each patch works, and is still needed. When a test of the second sort fails, delete the patch."""

import asyncio
import inspect
from importlib.metadata import version
from types import SimpleNamespace

import pytest
import snakemake_executor_plugin_slurm as slurm_plugin
from snakemake.cli import get_argument_parser
from snakemake.jobs import GroupJob
from snakemake.logging import LoggerManager
from snakemake.scheduling import job_scheduler
from snakemake.settings.types import MaxJobsPerTimespan

from transferbounds import InputError
from transferbounds.pipeline.snakemake import patches
from transferbounds.pipeline.snakemake.cluster import choose_status_command


@pytest.mark.parametrize("distribution", patches.PATCHED_VERSIONS)
def test_the_installed_version_is_one_that_is_patched(distribution):
    assert version(distribution) in patches.PATCHED_VERSIONS[distribution]


def scheduler_limited_to(text):
    limit = MaxJobsPerTimespan.parse_choice(text)
    return SimpleNamespace(job_rate_limiter=job_scheduler.JobRateLimiter(limit))


def test_only_the_default_rate_limit_is_removed_and_only_in_known_versions(monkeypatch):
    default = get_argument_parser().get_default("max_jobs_per_timespan")
    usual, users_own, newer = map(scheduler_limited_to, (default, "5/1m", default))
    patches.remove_default_rate_limit(usual)
    patches.remove_default_rate_limit(users_own)
    monkeypatch.setattr(patches, "version", lambda name: "10.0.0")
    patches.remove_default_rate_limit(newer)
    assert usual.job_rate_limiter is None
    assert users_own.job_rate_limiter and newer.job_rate_limiter


def test_still_needed_each_round_of_the_scheduler_starts_another_timer(monkeypatch):
    running = []

    class Timer:
        def __init__(self, *arguments): ...

        def start(self):
            running.append(self)

        def cancel(self):
            running.remove(self)

    monkeypatch.setattr(job_scheduler.threading, "Timer", Timer)
    scheduler = object.__new__(job_scheduler.JobScheduler)
    for _ in range(3):
        scheduler._schedule_reevalutation(1)
    assert len(running) == 3


def test_still_needed_a_snakefile_cannot_bring_a_logger():
    """A new public method may be the way to do so. If it is not, add it here."""
    public = {name for name in vars(LoggerManager) if not name.startswith("_")}
    assert public <= {"get_log_handlers", "get_logfile", "logfile_hint", "setup_logfile", "stop"}


def test_still_needed_a_failed_submission_names_the_rule_that_a_group_lacks():
    assert not hasattr(GroupJob, "rule")
    assert "for rule {job.rule.name}" in inspect.getsource(slurm_plugin.Executor.run_job)


def test_still_needed_preemption_is_no_failure():
    source = inspect.getsource(slurm_plugin.Executor.check_active_jobs)
    failures = source.partition("fail_stati = (")[2].partition(")")[0]
    assert "CANCELLED" in failures and "PREEMPTED" not in failures


def test_a_job_fails_if_it_stays_preempted_and_not_if_it_is_queued_again(monkeypatch):
    answers = [{"1": "PREEMPTED", "2": "PREEMPTED"}, None, {"1": "PREEMPTED", "2": "PENDING"}]

    async def query(command, logger):
        return answers.pop(0), 0.1

    monkeypatch.setattr(slurm_plugin, "query_job_status", query)
    patches.retry_preempted_jobs()
    seen = [asyncio.run(slurm_plugin.query_job_status("squeue", None))[0] for _ in range(3)]
    assert seen == [{"1": "PREEMPTED", "2": "PREEMPTED"}, None, {"1": "CANCELLED", "2": "PENDING"}]


def status_command(storage, job_age):
    settings = SimpleNamespace(status_command="sacct", init_seconds_before_status_checks=40)
    choose_status_command(settings, f"AccountingStorageType = {storage}\nMinJobAge = {job_age} sec")
    return settings.status_command


def test_a_slurm_that_cannot_say_how_jobs_end_is_refused():
    assert status_command("accounting_storage/slurmdbd", 10) == "sacct"
    assert status_command("accounting_storage/none", 300) == "squeue"
    with pytest.raises(InputError, match=r"MinJobAge is 60 s.*200 or more"):
        status_command("(null)", 60)
