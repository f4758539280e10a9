"""Chooses where torch trains."""

from transferbounds.core.errors import InputError

NO_GPU = (
    "device=cuda, but torch finds no GPU here. Use device=auto or device=cpu, or install the "
    "CUDA build of torch on a machine that has one."
)


def choose_device(setting: str, threads: int) -> tuple[str, str]:
    """The device, and a line for the terminal if the choice was ours."""
    import torch

    torch.set_num_threads(threads)
    # Weights that decay to denormal numbers would slow a CPU many times over.
    torch.set_flush_denormal(True)
    device = "cuda" if setting != "cpu" and torch.cuda.is_available() else "cpu"
    if setting == "cuda" and device == "cpu":
        raise InputError(NO_GPU)
    if device == "cuda":
        # Convolutions would otherwise round to 10 bits.
        torch.backends.cudnn.allow_tf32 = False
    line = f"device={setting}: training on {device} with {torch.get_num_threads()} thread(s)"
    if setting == "auto":
        return device, line
    print(line)
    return device, ""
