"""Sets torch up for a job that trains."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from transferbounds.core.device import choose_device, running_on


@contextmanager
def training_on(setting: str, threads: int) -> Iterator[tuple[str, str]]:
    """Yields the device, and a line for the terminal if "auto" chose it.

    The process may be a caller's, so torch is left as it was found.
    """
    import torch

    device, reason = choose_device(setting)
    with ExitStack() as undo:
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads)
        # Weights that decay to denormal numbers would slow a CPU many times over.
        was_flushing = sys.float_info.min / 2 == 0
        undo.callback(torch.set_flush_denormal, was_flushing)
        torch.set_flush_denormal(True)
        undo.enter_context(running_on(device))
        line = f"device={setting}: training on {device} with {torch.get_num_threads()} thread(s)"
        if reason:
            line += f", since {reason}"
        if setting == "auto":
            yield device, line
        else:
            print(line)
            yield device, ""
