"""Partitioned tables as this process knows them: their ids, and where each record is."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from emclean_refine.features.measures import filled
from emclean_refine.files import reading
from emclean_refine.files.records import Records, identify
from emclean_refine.model.job import Attribute
from emclean_refine.model.progress import Progress
from emclean_refine.model.tables import Integers, Tables
from emclean_refine.partitioned.scheduler import Workers, partitions
from emclean_refine.workflow.inputs import Inputs, Task

CONTENT = "content"


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of one file: their `rows` in it, and their `positions` in the table as matched."""

    path: Path
    how: reading.Reading
    columns: list[str]
    rows: Integers
    positions: Integers

    def load(self) -> pd.DataFrame:
        cells = reading.read(self.path, self.how)[self.columns]
        return cells.take(self.rows).set_axis(pd.Index(self.positions))

    def only(self, positions: Integers) -> Part:
        kept = np.isin(self.positions, positions, kind="table")
        return replace(self, rows=self.rows[kept], positions=self.positions[kept])


@dataclass(frozen=True)
class Layout:
    """What the first partition says of its table."""

    header: list[str]
    id_column: str | None
    compared: list[str]


class Partitioned:
    """`task` holds ids and, in place of the cells, a digest by which exact copies are known."""

    def __init__(self, inputs: Inputs, workers: Workers, progress: Progress) -> None:
        self._how = reading.Reading(inputs.encoding, inputs.separator)
        self._paths = list(map(partitions, inputs.named.values()))
        layouts, attributes = workers.submit(_lay_out, inputs, self._paths, self._how).result()
        self._layouts: list[Layout] = layouts
        self._sizes, records = [], []
        for name, paths, layout in zip(inputs.named.values(), self._paths, layouts, strict=True):
            futures = [workers.submit(_skim, path, self._how, layout) for path in paths]
            skimmed = workers.results(futures, progress, "Reading ids")
            self._sizes.append(list(map(len, skimmed)))
            records.append(identify(pd.concat(skimmed), name, layout.id_column and "id"))
        frames = [each.cells[[CONTENT]] for each in records]
        self.task = Task(
            dict(zip(inputs.named, records, strict=True)), Tables(frames[0], frames[-1], attributes)
        )

    def parts(self, tables: Tables) -> list[list[Part]]:
        """For each side of `tables`, which hold any of the task's records in any order."""
        sides = []
        for paths, sizes, layout, records, chosen in zip(
            self._paths,
            self._sizes,
            self._layouts,
            self.task.records.values(),
            (tables.left, tables.right),
            strict=False,
        ):
            places = np.split(chosen.index.get_indexer(records.cells.index), np.cumsum(sizes)[:-1])
            sides.append(
                [
                    Part(path, self._how, layout.compared, np.flatnonzero(own >= 0), own[own >= 0])
                    for path, own in zip(paths, places, strict=True)
                    if (own >= 0).any()
                ]
            )
        return sides


def _lay_out(
    inputs: Inputs, sides: list[list[Path]], how: reading.Reading
) -> tuple[list[Layout], tuple[Attribute, ...]]:
    firsts: list[Records] = []
    for paths in sides:
        frames = (reading.read(path, how) for path in paths)
        frame = next((frame for frame in frames if len(frame)), pd.DataFrame())
        firsts.append(identify(frame, str(paths[0].parent), inputs.id_column))
    tables = Task.of(firsts[0], firsts[1] if firsts[1:] else None, inputs.attributes).tables
    layouts = [
        Layout(list(records.cells.columns), records.id_column, list(compared.columns))
        for records, compared in zip(firsts, (tables.left, tables.right), strict=False)
    ]
    return layouts, tables.attributes


def _skim(path: Path, how: reading.Reading, layout: Layout) -> pd.DataFrame:
    frame = reading.partition(path, how, layout.header)
    cells = frame[layout.compared]
    known = np.any([filled(cells[name].to_numpy(object)) for name in cells.columns], axis=0)
    digests = pd.util.hash_pandas_object(cells, index=False).to_numpy().astype(str)
    ids = {"id": frame[layout.id_column].to_numpy(object)} if layout.id_column else {}
    return pd.DataFrame({**ids, CONTENT: np.where(known, digests, "")}, dtype=object)
