"""A request to match, turned to partitions."""

import contextlib
import functools
from collections.abc import Iterator

from emclean_refine.engines.builtin import Builtin
from emclean_refine.model.errors import InputError
from emclean_refine.model.progress import Progress
from emclean_refine.partitioned.index import PartitionedIndex
from emclean_refine.partitioned.scheduler import connected
from emclean_refine.partitioned.tables import Partitioned
from emclean_refine.workflow.inputs import Inputs, Task
from emclean_refine.workflow.matching import Request


@contextlib.contextmanager
def task(address: str, inputs: Inputs, request: Request, progress: Progress) -> Iterator[Task]:
    """Within the block, the request's engine finds the task's records on the workers."""
    if not isinstance(request.engine, Builtin) or request.shape != "links":
        raise InputError(
            "--scheduler gives links, by the builtin engine. "
            "Other shapes and engines need the whole tables in one process."
        )
    with connected(address) as workers:
        source = Partitioned(inputs, workers, progress)
        request.engine.index = functools.partial(PartitionedIndex, source, workers)
        yield source.task
