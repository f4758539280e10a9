"""Chooses the size of a batch so that it fits in the memory that is free."""

import torch

from transferbounds.core.memory import free_bytes
from transferbounds.core.specs import BATCH_MB

# This many local jobs share one GPU, unless the profile says otherwise.
_JOBS_PER_GPU = 4
_BYTES_PER_VALUE = 4


def batch_budget(device: str) -> int:
    """How many float32 values one batch may hold on `device`, with all that is computed from it."""
    if device == "cpu":
        return min(BATCH_MB * 10**6, free_bytes() // 2) // _BYTES_PER_VALUE
    free, _ = torch.cuda.mem_get_info(device)
    # The driver counts the memory that torch keeps for reuse as taken, but torch can still use it.
    reusable = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return (free + reusable) // _JOBS_PER_GPU // _BYTES_PER_VALUE


def batch_size(budget: int, item_values: int, most: int) -> int:
    """How many items of `item_values` values each fit in `budget`: from 1 up to `most`."""
    return max(1, min(most, budget // item_values))
