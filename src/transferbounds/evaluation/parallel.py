"""Runs independent fits side by side."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from transferbounds.core.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    work: Callable[[Item], Result], items: Sequence[Item], description: str, cores: int | None
) -> list[Result]:
    """The result for each item, in their order, on up to `cores` threads or by default on all.

    Threads are enough, since NumPy and LightGBM release Python's lock while they compute.
    """
    threads = min(len(items), cores or os.cpu_count() or 1)
    if threads <= 1:
        return [work(item) for item in track(items, description)]
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(work, item) for item in items]
        return [future.result() for future in track(futures, description)]
    finally:
        pool.shutdown(cancel_futures=True)
