"""Sizes batches to the memory that is free."""

import torch

from transferbounds.core.memory import free_bytes
from transferbounds.core.specs import BATCH_MB

# As many local jobs share a GPU, unless the profile says otherwise.
_GPU_SHARES = 4


def room(device: str) -> int:
    """How many values of four bytes one batch may hold, with all that is computed from it."""
    if device == "cpu":
        return min(BATCH_MB * 10**6, free_bytes() // 2) // 4
    # To the driver, what torch keeps for reuse is taken.
    kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return (torch.cuda.mem_get_info(device)[0] + kept) // _GPU_SHARES // 4


def fitting(values: int, each: int, most: int) -> int:
    """How many items of `each` values fit in `values`: at most `most`, and at least one."""
    return max(1, min(most, values // each))
