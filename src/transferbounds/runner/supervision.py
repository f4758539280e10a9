"""What a run sets up around its jobs: a lock, a check for the GPU, and the warm process."""

import atexit
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

from transferbounds.core.errors import InputError
from transferbounds.core.lock import locked
from transferbounds.planner.modules import OWN_ROOT
from transferbounds.worker import SOCKET_VARIABLE, THREAD_VARIABLES
from transferbounds.worker.device import NO_GPU

_UNTIL_EXIT = ExitStack()
atexit.register(_UNTIL_EXIT.close)


def _package_path() -> str:
    """A PYTHONPATH under which a new process imports this very copy of the package."""
    root = str(OWN_ROOT)
    if os.pathsep in root and os.pathsep in (root := os.path.relpath(root)):
        raise InputError(f"Python cannot import from {OWN_ROOT}. Remove the colon from that path.")
    return os.pathsep.join(dict.fromkeys(filter(None, [root, os.environ.get("PYTHONPATH")])))


def worker_variables() -> dict[str, str]:
    defaults = {
        # Otherwise glibc returns large tensors to the kernel, and every step faults them in again.
        "MALLOC_MMAP_THRESHOLD_": 32 << 20,
        "MALLOC_TRIM_THRESHOLD_": 256 << 20,
        # Torch's optimisers make this folder, by default among the temporary ones, and leave it.
        "TORCHINDUCTOR_CACHE_DIR": Path(".snakemake/torch").absolute(),
    }
    kept = {name: os.environ.get(name, str(value)) for name, value in defaults.items()}
    return {"PYTHONPATH": _package_path(), **kept}


def lock_directory() -> None:
    """Until this process ends. Snakemake's own lock would outlive a run that is killed."""
    _UNTIL_EXIT.enter_context(locked(Path()))


def cancel_timers(keep: int) -> None:
    """Cancels the timers that Snakemake has pending, but for the newest `keep`.

    To limit its rate of jobs, which no option turns off, Snakemake 9.27 looks again a second after
    each look, and every finished job starts another such chain. In a long run they fill a core.
    One chain serves the limit as well.
    """
    timers = [
        thread
        for thread in threading.enumerate()
        if isinstance(thread, threading.Timer)
        and not thread.finished.is_set()
        and getattr(thread.function, "__module__", "").startswith("snakemake.")
    ]
    for timer in timers[: max(0, len(timers) - keep)]:
        timer.cancel()


def check_gpu() -> None:
    probe = "import torch; raise SystemExit(not torch.cuda.is_available())"
    if subprocess.run([sys.executable, "-P", "-c", probe], capture_output=True).returncode:
        raise InputError(NO_GPU)


def start_warm_process() -> None:
    """See `worker.warm`. Its socket has a name but no file, so a kill leaves nothing behind."""
    address = f"transferbounds-{os.urandom(12).hex()}"
    variables = worker_variables() | dict.fromkeys(THREAD_VARIABLES, "1")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{address}")
        listener.listen(socket.SOMAXCONN)
        _UNTIL_EXIT.enter_context(
            subprocess.Popen(
                [sys.executable, "-P", "-m", "transferbounds.worker.warm", str(listener.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                env=os.environ | variables,
            )
        )
    os.environ[SOCKET_VARIABLE] = address
