"""OpenRefine as the executor: on projects made for a replay, and on the user's own."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from emclean_refine.model.errors import RefineError
from emclean_refine.model.job import Cell, Json, Side
from emclean_refine.openrefine import launcher, operations
from emclean_refine.openrefine.client import Client

SCRATCH_NAME = "emclean-refine replay"
# Heap that a cell takes beside its text, and that a step's history takes for a row beside it.
CELL_BYTES, CHANGE_BYTES = 130, 170
HEADROOM = 2  # for the importer's and the collector's working space
SAMPLED_ROWS = 1000


class ProjectTable:
    def __init__(self, client: Client, project: int) -> None:
        self._client, self._project = client, project

    def columns(self) -> list[str]:
        return list(self._client.columns(self._project))

    def check(self, operation: Json) -> None:
        for expression in operations.expressions_of(operation):
            self._client.parse(self._project, expression)

    def apply(self, operation: Json) -> str:
        return str(self._client.apply(self._project, operation)["description"])

    def read(self) -> dict[str, list[Cell]]:
        return self._client.read(self._project).columns

    def rows(self, column: str, texts: Collection[str]) -> dict[int, dict[str, Cell]]:
        # OpenRefine spells numbers and dates its own way, so it sends every row that has one.
        key = 'if(isBlank(value), "=", if(type(value) == "string", "=" + value, "?"))'
        wanted = [{"v": f"={text}", "l": f"={text}"} for text in texts]
        found = {}
        for batch in operations.batches(wanted):
            engine = operations.choosing(key, ["?", *(each["v"] for each in batch)], column)
            positions, columns = self._client.select(self._project, engine)
            for at, position in enumerate(positions):
                found[position] = {name: cells[at] for name, cells in columns.items()}
        return found


@dataclass(frozen=True)
class Refine:
    """Runs steps in the OpenRefine at `url`, or else in one that it starts and stops."""

    url: str | None
    say: Callable[[str], None]

    @contextlib.contextmanager
    def __call__(
        self, frames: Mapping[Side, pd.DataFrame], steps: int
    ) -> Iterator[dict[Side, ProjectTable]]:
        with contextlib.ExitStack() as stack:
            if self.url:
                (client := Client(self.url)).version()
            else:
                self.say("Starting OpenRefine...")
                client = stack.enter_context(launcher.scratch(heap(frames.values(), steps)))
            tables = {}
            for side, frame in frames.items():
                self.say(f"Loading the {side} table, {len(frame):,} rows...")
                project = client.create(SCRATCH_NAME, frame)
                if self.url:
                    stack.callback(client.delete, project)
                tables[side] = ProjectTable(client, project)
            yield tables


def heap(frames: Collection[pd.DataFrame], steps: int) -> int:
    """Megabytes for the tables, and for a history in which each step rewrites a long column."""
    cells = changes = 0.0
    for frame in frames:
        sample = frame.iloc[:: max(1, len(frame) // SAMPLED_ROWS)]
        # Java takes up to two bytes a character.
        sizes = [2 * sum(map(len, sample[name])) / max(len(sample), 1) for name in sample]
        cells += len(frame) * sum(CELL_BYTES + size for size in sizes)
        changes = max(changes, len(frame) * (CHANGE_BYTES + max(sizes, default=0)))
    return int((HEADROOM * cells + steps * changes) / 2**20)


class _Guarded(ProjectTable):
    """A project of the user's, who may be working in it, and may press Ctrl-C at any moment."""

    def __init__(self, client: Client, project: int, worker: ThreadPoolExecutor) -> None:
        super().__init__(client, project)
        client.settle(project)
        self._worker = worker
        self._done = client.history(project).done
        self._start = self._done[-1] if self._done else 0
        self.touched = False

    def apply(self, operation: Json) -> str:
        self._require_alone()
        self.touched = True
        # Off the main thread, Ctrl-C cannot abandon a request that OpenRefine would still finish.
        entry = self._worker.submit(self._client.apply, self._project, operation).result()
        self._done.append(entry["id"])
        self._require_alone()
        return str(entry["description"])

    def _require_alone(self) -> None:
        if self._client.history(self._project).done != self._done:
            kept = " That change is kept in its Undo / Redo tab." if self.touched else ""
            raise RefineError(f"Someone else changed the project during the replay.{kept}")

    def undo(self) -> None:
        self._client.settle(self._project)
        if self._client.go_to(self._project, self._start).head != self._start:
            raise RefineError("OpenRefine did not undo them.")


@contextlib.contextmanager
def changing(url: str, project: int, name: str) -> Iterator[ProjectTable]:
    """The user's project, put back as it was unless the block ends well."""
    with ThreadPoolExecutor(1) as worker:
        table = _Guarded(Client(url), project, worker)
        try:
            yield table
        except BaseException:
            if table.touched:
                undone = worker.submit(table.undo)
                with contextlib.suppress(RefineError):  # a fetch of URLs could take hours
                    Client(url).post("cancel-processes", project)
                if isinstance(error := undone.exception(), RefineError):
                    raise RefineError(
                        f"The replay stopped, and its steps may still be in {name}. {error} "
                        "Take them back in the project's Undo / Redo tab."
                    ) from error
            raise


@contextlib.contextmanager
def rehearsing(url: str, project: int) -> Iterator[ProjectTable]:
    """A copy of the user's project."""
    client = Client(url)
    with client.copied(project) as copy:
        yield ProjectTable(client, copy)
