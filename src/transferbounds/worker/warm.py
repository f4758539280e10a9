"""A process that imports the heavy libraries once and forks for each local job.

Importing torch takes longer than most jobs' work. This process holds no state of any job and
imports no kind, so a fork gives the same result as a fresh interpreter.
"""

import gc
import json
import os
import select
import socket
import struct
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

# Known to start no thread and to touch no GPU on import, which a fork would not survive.
_FORKABLE = ("numpy", "scipy", "pandas", "pyarrow", "matplotlib", "sklearn", "torch", "jinja2")


def _preload(libraries: list[str]) -> None:
    # Torch's optimisers import its compiler on first use.
    lazy = ["torch._dynamo"] if "torch.optim" in libraries else []
    for name in libraries + lazy:
        if name.partition(".")[0] in _FORKABLE:
            # `from module import name` is listed as both, and only one may be a module.
            with suppress(ImportError):
                import_module(name)
    gc.freeze()


def _die_with(connection: socket.socket) -> None:
    """Ends this fork when Snakemake ends the process that stands for it."""
    with suppress(OSError):
        connection.recv(1)
    os._exit(1)


def _serve_in_fork(connection: socket.socket, description: str) -> None:
    from transferbounds.worker.attempt import attempt

    try:
        threading.Thread(target=_die_with, args=[connection], daemon=True).start()
        connection.sendall(json.dumps(attempt(description, 1)).encode() + b"\n")
    finally:
        os._exit(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _is_own_user(connection: socket.socket) -> bool:
    """A socket without a file has no permissions, and a job is any code at all."""
    peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return bool(struct.unpack("iII", peer)[1] == os.geteuid())


def serve(listener: socket.socket) -> None:
    """Until standard input closes, which it does however the run ends."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        with connection, connection.makefile() as lines:
            if not _is_own_user(connection) or not (line := lines.readline()):
                continue
            description = json.loads(line)
            import_module("transferbounds.worker.attempt")
            _preload(json.loads(Path(description).read_bytes())["libraries"])
            if os.fork() == 0:
                listener.close()
                _serve_in_fork(connection, description)
        _reap(os.WNOHANG)
    _reap(0)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(socket.socket(fileno=int(sys.argv[1])))
