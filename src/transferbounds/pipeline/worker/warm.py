"""A process that imports the heavy libraries once and forks for each local job.

Importing torch takes longer than most jobs' work. This process holds no state of any job and
imports no kind, so a fork gives the same result as a fresh interpreter.

`multiprocessing`'s forkserver does the same for the process that started it. Here the jobs are
shell commands, so that the same rules run under conda and on a cluster, and they cannot use one.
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
from functools import cache
from importlib import import_module
from pathlib import Path

from transferbounds.pipeline.worker.client import line_of, text_of

# Known to start no thread and to touch no GPU on import, which a fork would not survive.
_FORKABLE = ("numpy", "scipy", "pandas", "pyarrow", "matplotlib", "sklearn", "torch", "jinja2")


@cache
def _do_first_time_work() -> None:
    """Does once what every job would otherwise repeat.

    Pydantic looks through all installed packages for plugins, and pandas and pyarrow import the
    code that converts between them.
    """
    import pandas as pd
    import pyarrow as pa
    from pydantic import TypeAdapter

    import_module("transferbounds.pipeline.worker.attempt")
    TypeAdapter(int)
    frame = pd.DataFrame({"text": ["a"], "number": [1.0]})
    pa.Table.from_pandas(frame, nthreads=1).to_pandas(use_threads=False)


@cache
def _load(name: str) -> None:
    # `from module import name` is listed as both, and only one may be a module.
    with suppress(ImportError):
        import_module(name)


def _preload(libraries: list[str]) -> None:
    # Torch's optimisers import its compiler on first use.
    lazy = ["torch._dynamo"] if "torch.optim" in libraries else []
    for name in libraries + lazy:
        if name.partition(".")[0] in _FORKABLE:
            _load(name)
    gc.freeze()


def _exit_when_closed(connection: socket.socket) -> None:
    """Ends this fork when Snakemake ends the client that is waiting for it."""
    with suppress(OSError):
        connection.recv(1)
    os._exit(1)


def _serve_in_fork(connection: socket.socket, description: str) -> None:
    from transferbounds.pipeline.worker.attempt import attempt

    try:
        threading.Thread(target=_exit_when_closed, args=[connection], daemon=True).start()
        status, message = attempt(description, 1)
        connection.sendall(line_of(f"{status} {message}"))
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
    """Serves jobs until standard input closes, which it does however the run ends."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as lines:
            if not _is_own_user(connection) or not (line := lines.readline()):
                continue
            description = text_of(line)
            _do_first_time_work()
            _preload(json.loads(Path(description).read_bytes())["libraries"])
            if os.fork() == 0:
                listener.close()
                _serve_in_fork(connection, description)
        _reap(os.WNOHANG)
    _reap(0)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(socket.socket(fileno=int(sys.argv[1])))
