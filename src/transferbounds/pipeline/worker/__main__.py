"""Runs the job in this process."""

import os
import sys

from transferbounds.pipeline.worker import THREAD_VARIABLES
from transferbounds.pipeline.worker.client import INTERRUPTED, report


def main(description: str, threads: str = "1") -> int:
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, threads))
    from transferbounds.pipeline.worker.attempt import attempt

    return report(*attempt(description, int(threads)))


if __name__ == "__main__":
    try:
        raise SystemExit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
