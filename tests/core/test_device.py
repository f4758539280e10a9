"""The choice of a device. The cards are mocks: none of this needs a GPU, or shows one at work."""

import warnings
from functools import partial

import pytest
import torch

from transferbounds import InputError
from transferbounds.core.device import choose_device, resolve_device, running_on

NO_CODE = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def card(monkeypatch):
    """Call it with the error that the card's first kernel raises, if any."""
    ones = torch.ones

    def plug_in(error=None):
        def on_card(*shape, device):
            if error:
                raise RuntimeError(f"{error}\nCUDA kernel errors might be asynchronously reported")
            return ones(*shape)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90"])
        monkeypatch.setattr(torch, "ones", on_card)

    for name in ("SLURM_JOB_ID", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    return plug_in


def test_a_card_that_works_is_used_unless_the_cpu_is_asked_for(card):
    card()
    assert [resolve_device(each) for each in ("auto", "cuda", "cpu")] == ["cuda", "cuda", "cpu"]


def test_a_card_that_the_build_cannot_use_is_passed_over_or_refused(card):
    card(NO_CODE)
    device, reason = choose_device("auto")
    assert device == "cpu"
    assert reason.endswith(f"built for sm_75, sm_90, cannot use the GPU ({NO_CODE})")
    with pytest.raises(InputError, match=r"is cuda, but .*no kernel image.*auto or cpu"):
        choose_device("cuda")


def test_on_slurm_auto_takes_only_a_card_that_the_job_was_given(card, monkeypatch):
    card()
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert choose_device("auto") == ("cpu", "Slurm gave this job no GPU")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert choose_device("auto") == ("cuda", "")


def test_the_cause_that_torch_gives_in_a_warning_is_passed_on(card, monkeypatch):
    def is_available():
        warnings.warn("CUDA initialization: The NVIDIA driver is too old", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    assert "driver is too old" in choose_device("auto").reason
    with pytest.raises(InputError, match="driver is too old"):
        resolve_device("cuda")


def test_a_full_card_is_not_blamed_on_the_build(card):
    card("CUDA error: out of memory")
    assert choose_device("auto").reason == "torch cannot use the GPU (CUDA error: out of memory)"


def test_running_out_of_memory_says_so(card):
    card()
    with pytest.raises(InputError, match=r"ran out of memory.*2 GiB.*cpu"), running_on("cuda"):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB. GPU 0 has ...")


def test_a_mistyped_device_is_refused():
    with pytest.raises(InputError, match="no device 'gpu'"):
        resolve_device("gpu")


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_precision_is_full_inside_and_the_callers_own_afterwards(card, request, device):
    card()
    backends = torch.backends
    operations = {
        "cuda": [backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn],
        "cpu": [backends.mkldnn.matmul, backends.mkldnn.conv, backends.mkldnn.rnn],
    }[device]
    for operation in operations:
        restore = partial(setattr, operation, "fp32_precision", operation.fp32_precision)
        request.addfinalizer(restore)
        operation.fp32_precision = "tf32"
    with pytest.raises(KeyError), running_on(device):
        assert {operation.fp32_precision for operation in operations} == {"ieee"}
        raise KeyError
    assert {operation.fp32_precision for operation in operations} == {"tf32"}
