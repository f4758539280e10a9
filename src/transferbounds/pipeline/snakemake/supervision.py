"""What a run sets up around its jobs: a lock, a check for the GPU, and the warm process."""

import atexit
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from transferbounds.core.device import NO_JIT_VARIABLE, no_gpu_error
from transferbounds.core.errors import InputError
from transferbounds.core.lock import WORKFLOW_LOCK, locked
from transferbounds.pipeline.planner.modules import OWN_ROOT
from transferbounds.pipeline.planner.syntax import PACKAGE, sha
from transferbounds.pipeline.worker import SOCKET_VARIABLE, THREAD_VARIABLES

_UNTIL_EXIT = ExitStack()
atexit.register(_UNTIL_EXIT.close)


def _folder_with_package_alone() -> Path:
    """A folder that holds a link to this package, and none of the libraries installed beside it."""
    folder = Path(".snakemake/packages", sha(os.fsencode(OWN_ROOT))).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / PACKAGE).symlink_to(OWN_ROOT / PACKAGE)
    return folder


def _python_path(folder: Path) -> str:
    """A PYTHONPATH under which a new process imports this very copy of the package."""
    root = str(folder)
    if os.pathsep in root:
        root = os.path.relpath(root)
    if os.pathsep in root:
        raise InputError(f"Python cannot import from {folder}. Remove the colon from that path.")
    return os.pathsep.join(dict.fromkeys(filter(None, [root, os.environ.get("PYTHONPATH")])))


def worker_variables(in_conda: bool = False) -> dict[str, str]:
    """The environment of a job. With `in_conda`, its libraries are those of the rules' own."""
    defaults = {
        # Otherwise glibc returns large tensors to the kernel, and every step faults them in again.
        "MALLOC_MMAP_THRESHOLD_": 32 << 20,
        "MALLOC_TRIM_THRESHOLD_": 256 << 20,
        # Torch's optimisers make this folder, by default among the temporary ones, and leave it.
        "TORCHINDUCTOR_CACHE_DIR": Path(".snakemake/torch").absolute(),
        NO_JIT_VARIABLE: 1,
    }
    kept = {name: os.environ.get(name, str(value)) for name, value in defaults.items()}
    return {
        "PYTHONPATH": _python_path(_folder_with_package_alone() if in_conda else OWN_ROOT),
        **kept,
    }


def lock_directory() -> None:
    """Locks it until this process ends. Snakemake's own lock would outlive a killed run."""
    _UNTIL_EXIT.enter_context(locked(Path(), WORKFLOW_LOCK))


def check_gpu() -> None:
    """Tries the GPU in another process, since this one would hold its memory for the whole run."""
    probe = "from transferbounds.core.device import gpu_problem; print(gpu_problem())"
    command, env = [sys.executable, "-P", "-c", probe], os.environ | worker_variables()
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        last = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise no_gpu_error(f"torch failed while it looked for a GPU ({last})")
    if problem := done.stdout.strip():
        raise no_gpu_error(problem)


def start_warm_process() -> None:
    """Starts `worker.warm`. Its socket has a name but no file, so a kill leaves nothing behind."""
    # Only Linux has such sockets.
    if sys.platform != "linux" or os.environ.get("TRANSFERBOUNDS_COLD"):
        return
    address = f"transferbounds-{os.urandom(12).hex()}"
    variables = worker_variables() | dict.fromkeys(THREAD_VARIABLES, "1")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{address}")
        listener.listen(socket.SOMAXCONN)
        _UNTIL_EXIT.enter_context(
            subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "transferbounds.pipeline.worker.warm",
                    str(listener.fileno()),
                ],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                env=os.environ | variables,
            )
        )
    os.environ[SOCKET_VARIABLE] = address
