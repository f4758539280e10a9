"""Runs jobs in this process, which spares tests the seconds that Snakemake takes to start.

It uses the planner's jobs and the worker's `execute`, and so makes the same artifacts.
"""

import json

from threadpoolctl import threadpool_limits

from transferbounds.pipeline.snakemake.job_description import describe_job, git_state
from transferbounds.pipeline.snakemake.stored import Stored, remove_partial_files
from transferbounds.pipeline.worker.execute import execute


def run_jobs(wanted, root, settings, record_commit=False):
    """Makes what `root` lacks of these jobs and their ancestors, and returns the jobs that ran."""
    remove_partial_files(root)
    stored = Stored(root)
    jobs = stored.lacking(list(wanted))
    git = git_state() if record_commit else None
    with threadpool_limits(1):
        for job in jobs:
            # Through JSON, so that the job sees the very values that a worker would.
            execute(json.loads(json.dumps(describe_job(job, root, settings, git))), 1)
    stored.remember(jobs)
    return jobs
