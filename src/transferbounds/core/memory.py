"""How much more of the host's memory this process may take."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# By a cgroup's controller, which version 2 leaves unnamed: the file with its limit, and the entry
# of `memory.stat` that counts what the kernel cannot drop.
_LIMITS = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def _left_in_groups() -> Iterator[int]:
    """The bytes left in each cgroup that holds this process, as a container's or a cluster's."""
    if not _OWN_GROUPS.exists():
        return
    for line in _OWN_GROUPS.read_text().splitlines():
        _, controller, name = line.split(":", 2)
        if controller not in _LIMITS:
            continue
        limit_file, used_entry = _LIMITS[controller]
        group = Path(name.lstrip("/"))
        for ancestor in (group, *group.parents):
            folder = _GROUPS / controller / ancestor
            # A group without a limit lacks the file, or has the word `max` in it.
            with suppress(OSError, ValueError, KeyError):
                limit = int((folder / limit_file).read_text())
                lines = (folder / "memory.stat").read_text().splitlines()
                statistics = dict(entry.split() for entry in lines)
                yield limit - int(statistics[used_entry])


def _left_of_request() -> Iterator[int]:
    """The bytes left of a Slurm job's request. Some clusters enforce that with no cgroup."""
    names = ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE")
    per_node, per_cpu, cpus = (int(os.environ.get(name) or 0) for name in names)
    if megabytes := per_node or per_cpu * cpus:
        yield (megabytes << 20) - psutil.Process().memory_info().rss


def free_bytes() -> int:
    """The least that the machine, the cgroups and a Slurm request leave to this process."""
    left = [psutil.virtual_memory().available, *_left_in_groups(), *_left_of_request()]
    return max(0, int(min(left)))
