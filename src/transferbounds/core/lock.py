"""One run at a time in a folder."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from transferbounds.core.errors import InputError

# The lock of the workflow and of `gc`, within the working directory.
WORKFLOW_LOCK = ".snakemake/transferbounds.lock"
# 524 is the kernel's own ENOTSUPP, which Python does not name.
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, 524)


@contextmanager
def locked(folder: Path, lock_file: str = ".lock") -> Iterator[None]:
    """Locks the folder, which is made if need be. The kernel unlocks it if the run is killed."""
    lock = FileLock(folder / lock_file, blocking=False, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is active in {folder.absolute()}. Wait for it to end."
        ) from None
    except OSError as error:
        if error.errno in _NO_FLOCK:
            raise InputError(
                f"The file system of {folder.absolute()} has no flock, which keeps two runs "
                "apart. Work in a folder on another one, or have it mounted with flock."
            ) from None
        raise InputError(
            f"Cannot write {folder / lock_file}: {error.strerror}. Use a folder that you can "
            "write to, and move away any file that stands in that path."
        ) from None
    try:
        yield
    finally:
        lock.release()
