"""What a run sets up around its jobs: a lock, a check for the GPU, and the warm process."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from transferbounds.core.errors import InputError
from transferbounds.core.lock import locked
from transferbounds.worker import SOCKET_VARIABLE, THREAD_VARIABLES
from transferbounds.worker.device import NO_GPU

_UNTIL_EXIT = ExitStack()
atexit.register(_UNTIL_EXIT.close)


def _package_path() -> str:
    """A PYTHONPATH under which a new process imports this very copy of the package."""
    folders = [str(Path(__file__).resolve().parents[2]), os.environ.get("PYTHONPATH")]
    return os.pathsep.join(dict.fromkeys(filter(None, folders)))


def worker_variables() -> dict[str, str]:
    """Otherwise glibc returns large tensors to the kernel, and every step faults them in again."""
    heap = {"MALLOC_MMAP_THRESHOLD_": 32 << 20, "MALLOC_TRIM_THRESHOLD_": 256 << 20}
    kept = {name: os.environ.get(name, str(size)) for name, size in heap.items()}
    return {"PYTHONPATH": _package_path(), **kept}


def lock_directory() -> None:
    """Until this process ends. Snakemake's own lock would outlive a run that is killed."""
    _UNTIL_EXIT.enter_context(locked(Path()))


def check_gpu() -> None:
    probe = "import torch; raise SystemExit(not torch.cuda.is_available())"
    if subprocess.run([sys.executable, "-P", "-c", probe], capture_output=True).returncode:
        raise InputError(NO_GPU)


def start_warm_process() -> None:
    """See `worker.warm`. Its socket lies in a folder that only this user can enter."""
    folder = _UNTIL_EXIT.enter_context(tempfile.TemporaryDirectory(prefix="tb-", dir="/tmp"))
    address = str(Path(folder, "warm"))
    variables = worker_variables() | dict.fromkeys(THREAD_VARIABLES, "1")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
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
