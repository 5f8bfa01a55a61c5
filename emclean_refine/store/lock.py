"""One bridge to a job. The system frees the lock when its process ends, however it ends."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from emclean_refine.model.errors import JobError

PATIENCE = 0.5  # seconds; `status` holds the lock for an instant to see whether a bridge runs


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "bridge.lock", thread_local=False)


@contextlib.contextmanager
def held(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = _lock(folder).acquire(PATIENCE)
    except Timeout as error:
        raise JobError(f"Another bridge is running the job in {folder}. Stop it first.") from error
    with lock:
        yield


def taken(folder: Path) -> bool:
    try:
        with _lock(folder).acquire(0):
            return False
    except Timeout:
        return True
