"""Hands the job to the warm process if there is one, and otherwise runs it here."""

import json
import os
import socket
import sys
from pathlib import Path

from transferbounds.worker import FAILED, QUIET_VARIABLE, SOCKET_VARIABLE, THREAD_VARIABLES


def _delegate(address: str, description: str) -> tuple[int, str]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"\0{address}")
        connection.sendall(json.dumps(description).encode() + b"\n")
        reply = connection.makefile().readline()
    if not reply:
        with Path(description).with_suffix(".log").open("a") as log:
            print(f"\n{FAILED}The job was killed, perhaps for lack of memory.", file=log)
        return 1, f"The job {description} was killed, perhaps for lack of memory."
    status, message = json.loads(reply)
    return status, message


def main(description: str, threads: str = "1") -> int:
    # The warm process has started its numerical libraries with one thread.
    if threads == "1" and SOCKET_VARIABLE in os.environ:
        status, message = _delegate(os.environ[SOCKET_VARIABLE], description)
    else:
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, threads))
        from transferbounds.worker.attempt import attempt

        status, message = attempt(description, int(threads))
    if message and QUIET_VARIABLE not in os.environ:
        print(message, file=sys.stderr)
    return status


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
