"""Runs one job from its JSON file: `python -m transferbounds.pipeline.worker JOB.json THREADS`."""

from transferbounds.pipeline.worker.client import CONSOLE_VARIABLE as CONSOLE_VARIABLE
from transferbounds.pipeline.worker.client import ERROR_PREFIX as ERROR_PREFIX
from transferbounds.pipeline.worker.client import SOCKET_VARIABLE as SOCKET_VARIABLE

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Starts each line of a job's log that the terminal should show.
NOTICE_PREFIX = "transferbounds note: "
