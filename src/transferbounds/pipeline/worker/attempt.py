"""Runs a job with its output in its log, and makes a message of the outcome."""

import json
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from transferbounds.core.errors import InputError
from transferbounds.pipeline.worker import ERROR_PREFIX, NOTICE_PREFIX
from transferbounds.pipeline.worker.description import JobDescription
from transferbounds.pipeline.worker.execute import execute


@contextmanager
def _collecting_warnings() -> Iterator[dict[str, None]]:
    """Collects the first line of each of Python's warnings. The log still gets them whole."""
    lines: dict[str, None] = {}
    with warnings.catch_warnings():
        usual = warnings.showwarning

        def show(message: Warning | str, *where: Any) -> None:
            lines["Warning: " + str(message).strip().partition("\n")[0]] = None
            usual(message, *where)

        warnings.showwarning = show  # type: ignore[assignment]
        yield lines


def attempt(description_file: str, threads: int) -> tuple[int, str]:
    """The exit status, and a message for the terminal."""
    description: JobDescription = json.loads(Path(description_file).read_bytes())
    log = Path(description["log"])
    with log.open("w", buffering=1) as file, redirect_stdout(file), redirect_stderr(file):
        try:
            started = time.process_time()
            with _collecting_warnings() as warning_lines:
                said = execute(description, threads)
            notice = "\n".join([*said.splitlines(), *warning_lines])
            for line in notice.splitlines():
                print(f"{NOTICE_PREFIX}{line}")
            print(f"work: {time.process_time() - started:.3f} CPU seconds")
            return 0, notice
        except InputError as error:
            if error.__cause__:
                traceback.print_exception(error.__cause__)
            print(f"{ERROR_PREFIX}{error}")
            job = f"{description['stage']} job {description['key']}"
            return 1, f"{ERROR_PREFIX}{error}\n  (in {job})"
        except Exception as error:
            traceback.print_exc()
            print(f"{ERROR_PREFIX}{type(error).__name__}: {error} (details in {log})")
            return 1, f"{ERROR_PREFIX}{type(error).__name__}: {error}\n  (details in {log})"
