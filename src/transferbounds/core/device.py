"""Chooses where torch runs, and keeps its arithmetic at full precision there.

Torch is imported inside the functions, so that importing this module costs nothing.
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal, NamedTuple, get_args

from transferbounds.core.errors import InputError, suggest

DeviceSetting = Literal["auto", "cpu", "cuda"]
# On CUDA, torch 2.13 and later compile some batched products through Triton, which needs a C
# compiler and Python's headers. Compute nodes often lack them. Torch reads this on import.
NO_JIT_VARIABLE = "TORCH_DISABLE_NATIVE_JIT"
_NO_GPU = "torch finds no GPU here"


class DeviceChoice(NamedTuple):
    device: str
    """Either "cpu" or "cuda"."""
    reason: str = ""
    """Why "auto" passed over a GPU that the machine may have."""


def _first_line(message: object) -> str:
    return str(message).strip().partition("\n")[0]


def gpu_problem() -> str:
    """Why torch cannot use a GPU, or an empty string if it can."""
    import torch

    # Torch gives the cause, such as a driver that is too old, only in a warning.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        available = torch.cuda.is_available()
    if not available and caught:
        return f"torch cannot start CUDA ({_first_line(caught[0].message)})"
    if not available:
        return _NO_GPU
    # A card counts as available even if the build has no code for it, or another user holds it.
    try:
        ones = torch.ones(2, 2, device="cuda")
        (ones @ ones).sum().item()
    except RuntimeError as error:
        cause = _first_line(error)
        if "kernel image" in cause:
            built_for = ", ".join(torch.cuda.get_arch_list())
            return f"this torch, built for {built_for}, cannot use the GPU ({cause})"
        return f"torch cannot use the GPU ({cause})"
    return ""


def no_gpu_error(problem: str) -> InputError:
    """The error for a user who asked for a GPU that cannot be used."""
    return InputError(
        f"The device is cuda, but {problem}. Choose the device auto or cpu, or run where a GPU is "
        "free, with a CUDA build of torch that supports it."
    )


def choose_device(setting: str) -> DeviceChoice:
    """Like `resolve_device`, but also says why a GPU was passed over."""
    if setting not in get_args(DeviceSetting):
        choices = suggest(setting, get_args(DeviceSetting))
        raise InputError(f"There is no device {setting!r}. {choices}")
    if setting == "cpu":
        return DeviceChoice("cpu")
    # Unless the cluster hides them, a job also sees the GPUs that were given to other jobs.
    on_slurm = "SLURM_JOB_ID" in os.environ
    if setting == "auto" and on_slurm and "CUDA_VISIBLE_DEVICES" not in os.environ:
        return DeviceChoice("cpu", "Slurm gave this job no GPU")
    problem = gpu_problem()
    if not problem:
        return DeviceChoice("cuda")
    if setting == "cuda":
        raise no_gpu_error(problem)
    return DeviceChoice("cpu", "" if problem == _NO_GPU else problem)


def resolve_device(setting: str) -> str:
    """Turns a user's choice of device into the one that torch will use.

    Args:
        setting: "cpu", "cuda", or "auto" for a GPU if one works and the CPU otherwise.

    Returns:
        Either "cpu" or "cuda".

    Raises:
        InputError: If "cuda" was asked for and no GPU works. The message has torch's own cause.

    Example:
        >>> resolve_device("cpu")
        'cpu'
    """
    return choose_device(setting).device


@contextmanager
def full_precision(device: str) -> Iterator[None]:
    """Within the block, float32 products and convolutions on `device` keep all their bits.

    By default a GPU rounds convolutions to TF32, and a caller may have allowed the same for
    matrix products. A certified model must give the same answers wherever it runs. The caller's
    settings are restored afterwards.

    Inside the block on a GPU, `torch.backends.cudnn.flags` raises an error, because it reads
    torch's older switch. Set `torch.backends.cudnn.enabled` itself instead.
    """
    import torch

    backends = torch.backends
    if device == "cpu":
        operations = [backends.mkldnn.matmul, backends.mkldnn.conv, backends.mkldnn.rnn]  # type: ignore[attr-defined]
    else:
        operations = [backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn]  # type: ignore[attr-defined]
    with ExitStack() as undo:
        for operation in operations:
            # "none" leaves the choice to torch, which then uses full precision.
            if operation.fp32_precision not in ("ieee", "none"):
                undo.callback(setattr, operation, "fp32_precision", operation.fp32_precision)
                operation.fp32_precision = "ieee"
        yield


@contextmanager
def running_on(setting: str) -> Iterator[str]:
    """Chooses the device, and runs the block on it at full precision.

    Args:
        setting: As for `resolve_device`.

    Yields:
        Either "cpu" or "cuda".

    Raises:
        InputError: If no GPU works where one was asked for, or if the GPU runs out of memory.
    """
    import torch

    device = resolve_device(setting)
    try:
        with full_precision(device):
            yield device
    except torch.OutOfMemoryError as error:
        raise InputError(
            f"The GPU ran out of memory ({_first_line(error).partition('. GPU')[0]}). "
            "Free it of other programs, use a smaller model, or choose the device cpu."
        ) from error
