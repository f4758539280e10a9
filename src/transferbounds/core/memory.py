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
    """Under the limit of each cgroup that holds this process, as a container's or a cluster's."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller in _LIMITS:
            own, (limit, used) = Path(name.lstrip("/")), _LIMITS[controller]
            for folder in (_GROUPS / controller / each for each in (own, *own.parents)):
                # A group without a limit lacks the file, or has the word `max` in it.
                with suppress(OSError, ValueError, KeyError):
                    most, words = int((folder / limit).read_text()), folder / "memory.stat"
                    counts = dict(map(str.split, words.read_text().splitlines()))
                    yield most - int(counts[used])


def _left_of_request() -> Iterator[int]:
    """Some clusters enforce a request by watching the job, with no cgroup."""
    names = ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE")
    whole, each, cpus = (int(os.environ.get(name) or 0) for name in names)
    if megabytes := whole or each * cpus:
        yield (megabytes << 20) - psutil.Process().memory_info().rss


def free_bytes() -> int:
    left = [psutil.virtual_memory().available, *_left_in_groups(), *_left_of_request()]
    return max(0, int(min(left)))
