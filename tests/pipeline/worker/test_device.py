"""The choice of a device. The cards are mocks: none of this needs a GPU, or shows one at work."""

import sys

import pytest
import torch
from plugins import TARGET, last_jobs, run, write_plugin

from transferbounds import InputError
from transferbounds.pipeline.worker.device import choose_device, training_on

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
    assert [choose_device(each)[0] for each in ("auto", "cuda", "cpu")] == ["cuda", "cuda", "cpu"]


def test_a_card_that_the_build_cannot_use_is_passed_over_or_refused(card):
    card(NO_CODE)
    with training_on("auto", 1) as (device, line):
        assert device == "cpu"
        assert line.endswith(f"built for sm_75, sm_90, cannot use the GPU ({NO_CODE})")
    with pytest.raises(InputError, match=r"device=cuda, but .*no kernel image.*Use device=auto"):
        choose_device("cuda")


def test_on_slurm_auto_takes_only_a_card_that_the_job_was_given(card, monkeypatch):
    card()
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert choose_device("auto") == ("cpu", "Slurm gave this job no GPU")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert choose_device("auto") == ("cuda", "")


def state():
    return torch.get_num_threads(), sys.float_info.min / 2 > 0, torch.backends.cudnn.allow_tf32


def test_torch_is_left_as_it_was_found_even_after_an_error(card):
    card()
    before = state()
    with pytest.raises(KeyError), training_on("cuda", before[0] + 1):
        assert state() == (before[0] + 1, False, False)
        raise KeyError
    assert state() == before == (before[0], True, True)


def test_a_run_in_the_caller_s_process_leaves_its_numbers_alone(here):
    code = """
    @extend("target", trains=True, uses_source=False)
    def flushed(job):
        import sys
        assert sys.float_info.min / 2 == 0
        yield {"replicate": 0, "quantity": "nothing", "value": 0}
    """
    write_plugin(here, code, target=TARGET | {"kinds": ["flushed"]})
    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        run(last_jobs())
        assert state()[:2] == (3, True)
    finally:
        torch.set_num_threads(threads)
