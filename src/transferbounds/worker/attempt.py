"""Runs a job with its output in its log, and words the outcome for the terminal."""

import json
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from transferbounds.core.errors import InputError
from transferbounds.worker import FAILED, NOTED
from transferbounds.worker.execute import execute


def attempt(description: str, threads: int) -> tuple[int, str]:
    """The exit status, and a message for the terminal."""
    order = json.loads(Path(description).read_bytes())
    log = Path(order["log"])
    with log.open("w", buffering=1) as file, redirect_stdout(file), redirect_stderr(file):
        try:
            started = time.process_time()
            notice = execute(order, threads)
            for line in notice.splitlines():
                print(f"{NOTED}{line}")
            print(f"work: {time.process_time() - started:.3f} CPU seconds")
            return 0, notice
        except InputError as error:
            if error.__cause__:
                traceback.print_exception(error.__cause__)
            print(f"{FAILED}{error}")
            return 1, f"{FAILED}{error}\n  (in {order['stage']} job {order['key']})"
        except Exception as error:
            traceback.print_exc()
            print(f"{FAILED}{type(error).__name__}: {error} (details in {log})")
            return 1, f"{FAILED}{type(error).__name__}: {error}\n  (details in {log})"
