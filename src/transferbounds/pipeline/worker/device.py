"""Chooses where torch trains, and sets torch up for that."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from transferbounds.core.errors import InputError

_ABSENT = "torch finds no GPU here"


def gpu_problem() -> str:
    """Why torch cannot train on a GPU, or nothing if it can."""
    import torch

    if not torch.cuda.is_available():
        return _ABSENT
    # A card counts as available even if the build has no code for it, or another user holds it.
    try:
        ones = torch.ones(2, 2, device="cuda")
        (ones @ ones).sum().item()
    except RuntimeError as error:
        built_for = ", ".join(torch.cuda.get_arch_list())
        said = str(error).strip().partition("\n")[0]
        return f"this torch, built for {built_for}, cannot use the GPU ({said})"
    return ""


def no_gpu(problem: str) -> InputError:
    return InputError(
        f"device=cuda, but {problem}. Use device=auto or device=cpu, or run where a GPU is free, "
        "with a CUDA build of torch that supports it."
    )


def choose_device(setting: str) -> tuple[str, str]:
    """The device, and why a GPU that may be there was passed over."""
    if setting == "cpu":
        return "cpu", ""
    # Unless the cluster hides them, a job sees the GPUs that were given to others.
    on_slurm = "SLURM_JOB_ID" in os.environ
    if setting == "auto" and on_slurm and "CUDA_VISIBLE_DEVICES" not in os.environ:
        return "cpu", "Slurm gave this job no GPU"
    if (problem := gpu_problem()) and setting == "cuda":
        raise no_gpu(problem)
    return "cpu" if problem else "cuda", "" if problem == _ABSENT else problem


@contextmanager
def training_on(setting: str, threads: int) -> Iterator[tuple[str, str]]:
    """The device, and a line for the terminal if the choice was ours.

    The process may be a caller's, so torch is left as it was found.
    """
    import torch

    device, reason = choose_device(setting)
    with ExitStack() as undo:
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads)
        # Weights that decay to denormal numbers would slow a CPU many times over.
        undo.callback(torch.set_flush_denormal, sys.float_info.min / 2 == 0)
        torch.set_flush_denormal(True)
        if device == "cuda":
            # Convolutions would otherwise round to 10 bits.
            cudnn = torch.backends.cudnn
            undo.callback(setattr, cudnn, "allow_tf32", cudnn.allow_tf32)
            cudnn.allow_tf32 = False
        line = f"device={setting}: training on {device} with {torch.get_num_threads()} thread(s)"
        line += f", since {reason}" if reason else ""
        if setting != "auto":
            print(line)
        yield device, line if setting == "auto" else ""
