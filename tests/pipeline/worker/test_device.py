"""How torch is set up for a job that trains."""

import sys

import pytest
import torch
from plugins import TARGET, last_jobs, run, write_plugin

from transferbounds.pipeline.worker.device import training_on


def state():
    return torch.get_num_threads(), sys.float_info.min / 2 > 0


def test_torch_is_left_as_it_was_found_even_after_an_error():
    before = state()
    with pytest.raises(KeyError), training_on("cpu", before[0] + 1):
        assert state() == (before[0] + 1, False)
        raise KeyError
    assert state() == before == (before[0], True)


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
        assert state() == (3, True)
    finally:
        torch.set_num_threads(threads)
