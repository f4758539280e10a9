"""Runs one job, described by a JSON file: `python -m transferbounds.worker JOB.json THREADS`."""

# Names the socket of the warm process, while a local run has one.
SOCKET_VARIABLE = "TRANSFERBOUNDS_WARM"
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# On CUDA, torch 2.13 and later compile some batched products through Triton, which needs a C
# compiler and Python's headers. Compute nodes often lack them. Torch reads this on import.
NO_JIT = "TORCH_DISABLE_NATIVE_JIT"
# Opens the line in which a job says why it failed.
FAILED = "transferbounds error: "
# Opens each line of a job's log that the terminal should show.
NOTED = "transferbounds note: "
# Is set while a run has the terminal to itself, and reads those lines from the logs.
QUIET_VARIABLE = "TRANSFERBOUNDS_QUIET"
