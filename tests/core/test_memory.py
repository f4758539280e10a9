from types import SimpleNamespace

import pytest

from transferbounds.core import memory

MB = 1 << 20


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Writes files of a host that has 8,000 MB free, of which this process holds 100."""
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    held = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=100 * MB))
    free = SimpleNamespace(available=8000 * MB)
    monkeypatch.setattr(
        memory, "psutil", SimpleNamespace(Process=lambda: held, virtual_memory=lambda: free)
    )
    for name in ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE"):
        monkeypatch.delenv(name, raising=False)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


@pytest.mark.parametrize(
    ("files", "left"),
    [
        ({}, 8000),
        ({"own": "0::/job", "job/memory.max": "max"}, 8000),
        (
            {
                "own": "0::/job/step",
                "job/step/memory.max": "max",
                "job/memory.max": 1000 * MB,
                "job/memory.stat": f"anon {300 * MB}\nfile {690 * MB}",
            },
            700,
        ),
        (
            {
                "own": "5:cpu,cpuacct:/other\n4:memory:/job",
                "memory/job/memory.limit_in_bytes": 500 * MB,
                "memory/job/memory.stat": f"rss 0\ntotal_rss {200 * MB}",
            },
            300,
        ),
        ({"own": "0::/", "memory.max": MB, "memory.stat": f"anon {2 * MB}"}, 0),
    ],
)
def test_a_cgroup_limits_what_is_free_and_its_cache_does_not(host, files, left):
    host(files)
    assert memory.free_bytes() == left * MB


@pytest.mark.parametrize(
    ("request_", "left"),
    [
        ({"SLURM_MEM_PER_NODE": "1500"}, 1400),
        ({"SLURM_MEM_PER_CPU": "500", "SLURM_CPUS_ON_NODE": "4"}, 1900),
        ({"SLURM_MEM_PER_NODE": "0"}, 8000),
    ],
)
def test_so_does_a_request_to_slurm(host, monkeypatch, request_, left):
    for name, value in request_.items():
        monkeypatch.setenv(name, value)
    assert memory.free_bytes() == left * MB
