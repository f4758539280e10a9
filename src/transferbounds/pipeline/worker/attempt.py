"""Runs a job with its output in its log, and words the outcome for the terminal."""

import json
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from transferbounds.core.errors import InputError
from transferbounds.pipeline.worker import FAILED, NOTED
from transferbounds.pipeline.worker.execute import execute


@contextmanager
def _heard() -> Iterator[dict[str, None]]:
    """The first line of each of Python's warnings. The log gets them whole, as they come."""
    lines: dict[str, None] = {}
    with warnings.catch_warnings():
        usual = warnings.showwarning

        def show(message: Warning | str, *where: Any) -> None:
            lines["Warning: " + str(message).strip().partition("\n")[0]] = None
            usual(message, *where)

        warnings.showwarning = show  # type: ignore[assignment]
        yield lines


def attempt(description: str, threads: int) -> tuple[int, str]:
    """The exit status, and a message for the terminal."""
    order = json.loads(Path(description).read_bytes())
    log = Path(order["log"])
    with log.open("w", buffering=1) as file, redirect_stdout(file), redirect_stderr(file):
        try:
            started = time.process_time()
            with _heard() as warned:
                notice = "\n".join(filter(None, [execute(order, threads), *warned]))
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
