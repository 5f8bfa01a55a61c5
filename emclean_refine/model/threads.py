"""Work on all cores. numpy, scipy and Arrow let other threads run while they compute."""

import functools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from emclean_refine.model.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")

COUNT = min(os.cpu_count() or 1, 8)
NAME = "emclean-worker"


@functools.cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, which must be loaded by now)

    return ThreadpoolController()


def each(
    work: Callable[[T], R],
    parts: Sequence[T],
    progress: Progress = SILENT,
    doing: str = "",
    *,
    together: bool = True,
) -> list[R]:
    """The results in the order of the parts. Work within such work stays on its own thread."""
    if len(parts) < 2 or not together or threading.current_thread().name.startswith(NAME):
        return [work(part) for part in progress(parts, doing)]
    pool = ThreadPoolExecutor(COUNT, NAME)
    try:
        with _libraries().limit(limits=1, user_api="blas"):  # its own threads would fight these
            jobs = [pool.submit(work, part) for part in parts]
            return [job.result() for job in progress(jobs, doing)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
