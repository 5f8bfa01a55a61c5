"""The connection to a Dask scheduler, whose workers can read the same paths as this process."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from emclean_refine.files import reading
from emclean_refine.model.errors import InputError
from emclean_refine.model.progress import Progress
from emclean_refine.workflow.inputs import project_name

CONNECT_SECONDS = 10

Future = Any


class Workers:
    """Every task starts from the files, so Dask can do again what a lost worker held."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future:
        return self._client.submit(work, *arguments, pure=False)

    def results(self, futures: Sequence[Future], progress: Progress, doing: str) -> list[Any]:
        return [future.result() for future in progress(futures, doing)]


@contextlib.contextmanager
def connected(address: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            '--scheduler needs the dask extra: python -m pip install "emclean-refine[dask]"'
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    with client:
        if not client.nthreads():
            raise InputError(f"The scheduler at {address} has no workers.")
        try:
            yield Workers(client)
        except distributed.KilledWorker as error:
            raise InputError(
                "Workers keep dying on one task. Give them more memory, or smaller partitions."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise InputError(f"The scheduler at {address} has stopped.") from error


def partitions(source: str) -> list[Path]:
    if project_name(source):
        raise InputError("--scheduler works on files and folders of them, not on projects.")
    return reading.partitions(Path(source).resolve())
