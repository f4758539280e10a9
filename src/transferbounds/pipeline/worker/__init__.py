"""Runs one job from its JSON file: `python -m transferbounds.pipeline.worker JOB.json THREADS`."""

from transferbounds.pipeline.worker.client import FAILED as FAILED
from transferbounds.pipeline.worker.client import QUIET_VARIABLE as QUIET_VARIABLE
from transferbounds.pipeline.worker.client import SOCKET_VARIABLE as SOCKET_VARIABLE

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Opens each line of a job's log that the terminal should show.
NOTED = "transferbounds note: "
