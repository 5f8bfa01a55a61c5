"""Work on all cores. numpy, scipy and Arrow let other threads run while they compute."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from emclean_refine.model.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")

COUNT = min(os.cpu_count() or 1, 8)
NAME = "emclean-worker"


def each(
    work: Callable[[T], R], parts: Sequence[T], progress: Progress = SILENT, doing: str = ""
) -> list[R]:
    """The results in the order of the parts. Work within such work stays on its own thread."""
    if len(parts) < 2 or threading.current_thread().name.startswith(NAME):
        return [work(part) for part in progress(parts, doing)]
    pool = ThreadPoolExecutor(COUNT, NAME)
    try:
        return [job.result() for job in progress([pool.submit(work, p) for p in parts], doing)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
