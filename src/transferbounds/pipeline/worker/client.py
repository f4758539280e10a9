"""Hands a job to the warm process if there is one, and otherwise becomes a worker.

Every job starts here, so this is a script for `python -I -S` that imports next to nothing: the
package, `socket` and `json` take longer to import than many jobs take to run.
"""

import _socket
import os
import sys

# Names the socket of the warm process, while a local run has one.
SOCKET_VARIABLE = "TRANSFERBOUNDS_WARM"
# Starts the line in which a job says why it failed.
ERROR_PREFIX = "transferbounds error: "
# Is set while the run's progress display has the terminal. That reads what to show from the logs.
CONSOLE_VARIABLE = "TRANSFERBOUNDS_CONSOLE"
# The status of a job that Ctrl-C ended. Snakemake says so, and a traceback would add nothing.
INTERRUPTED = 130


def line_of(text: str) -> bytes:
    """Encodes any text or path as one line on the socket."""
    return text.encode(errors="surrogatepass").hex().encode() + b"\n"


def text_of(line: bytes) -> str:
    return bytes.fromhex(line.decode()).decode(errors="surrogatepass")


def _run_in_warm_process(address: str, description: str) -> tuple[int, str]:
    connection, reply = _socket.socket(_socket.AF_UNIX), b""
    connection.connect(f"\0{address}")
    connection.sendall(line_of(description))
    while not reply.endswith(b"\n"):
        more = connection.recv(1 << 16)
        if not more:
            with open(description.removesuffix(".json") + ".log", "a") as log:  # noqa: PTH123
                print(f"\n{ERROR_PREFIX}The job was killed, perhaps for lack of memory.", file=log)
            return 1, f"The job {description} was killed, perhaps for lack of memory."
        reply += more
    status, _, message = text_of(reply).partition(" ")
    return int(status), message


def report(status: int, message: str) -> int:
    """Prints the message unless the progress display will, and returns the status."""
    if message and CONSOLE_VARIABLE not in os.environ:
        print(message, file=sys.stderr)
    return status


def main(description: str, threads: str) -> int:
    # The warm process has started its numerical libraries with one thread.
    if threads != "1" or SOCKET_VARIABLE not in os.environ:
        worker = ["-P", "-m", "transferbounds.pipeline.worker", description, threads]
        os.execv(sys.executable, [sys.executable, *worker])
    return report(*_run_in_warm_process(os.environ[SOCKET_VARIABLE], description))


if __name__ == "__main__":
    try:
        raise SystemExit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
