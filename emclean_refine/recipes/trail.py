"""A table under replay, with its records followed from step to step where that is asked for."""

import re
from collections.abc import Collection

import pandas as pd

from emclean_refine.model.job import Cell, Json, Version, cell_text
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import History, Sheet, text_frame
from emclean_refine.recipes.executor import Table
from emclean_refine.workflow import identity

# An import may alter control characters: OpenRefine's turns each line end into a line feed.
FRAGILE = re.compile("[\0-\x08\x0b-\x1f]")
EXAMPLES = 3


class Trail:
    """A `Table` that also knows its present `version`. Reading costs time, so it reads late."""

    def __init__(self, table: Table, source: pd.DataFrame | None, id_column: str | None) -> None:
        self._table, self._id_column = table, id_column
        self._applied: list[Json] = []  # since `_version`
        self._version: Version | None = None
        self._reads = 0
        self.first = table.columns()
        self._names = {} if source is None else dict(zip(self.first, source.columns, strict=True))
        # By column and row: what the import made of a cell, and what the file holds.
        self._altered: dict[str, dict[str, tuple[str, str]]] = {}
        for column, name in self._names.items():
            if source is not None and FRAGILE.search("".join(texts := source[name].tolist())):
                rows = zip(self.version.ids, self.version.columns[column], texts, strict=True)
                self._altered[column] = {
                    row: (cell_text(cell), text)
                    for row, cell, text in rows
                    if cell_text(cell) != text
                }
        self._rows = set(self.version.ids) if self._altered else set()

    def columns(self) -> list[str]:
        return self._table.columns()

    def check(self, operation: Json) -> None:
        self._table.check(operation)

    def rows(self, column: str, texts: Collection[str]) -> dict[int, dict[str, Cell]]:
        return self._table.rows(column, texts)

    def read(self) -> dict[str, list[Cell]]:
        return self.version.columns

    def apply(self, operation: Json) -> str:
        # Rows that move are found again by their cells, so no other step may come between.
        watched = self._altered and operations.moves_rows(operation)
        if watched:
            self.read()
        result = self._table.apply(operation)
        self._applied.append(operation)
        if watched:
            self.read()
        return result

    @property
    def version(self) -> Version:
        """The table now. A record's id is its row number when it was first read."""
        if self._version is None or self._applied:
            columns = self._table.read()
            rows = max(map(len, columns.values()), default=0)
            self._reads += 1
            if self._version is None:
                self._version = _first(columns, rows)
            else:
                sheet = Sheet(History([{"id": self._reads}], []), [], columns, rows)
                self._version = identity.successor(
                    self._version, sheet, self._applied, self._id_column, self.first
                )
            self._applied = []
        return self._version

    def result(self) -> pd.DataFrame:
        """The table as text, with the file's own text in each cell that is as it was imported."""
        version = self.version
        columns = dict(version.columns)
        for origin, altered in self._altered.items():
            if name := version.named(origin):
                by_text = dict(altered.values())  # for rows that could not be followed
                columns[name] = cells = list(columns[name])
                for at, (row, cell) in enumerate(zip(version.ids, cells, strict=True)):
                    if row in altered and altered[row][0] == cell_text(cell):
                        cells[at] = altered[row][1]
                    elif row not in self._rows and isinstance(cell, str):
                        cells[at] = by_text.get(cell, cell)
        return text_frame(columns).rename(columns=self._names)


def _first(columns: dict[str, list[Cell]], rows: int) -> Version:
    return Version(list(map(str, range(1, rows + 1))), columns, {name: name for name in columns})


def unchanged(frame: pd.DataFrame) -> Version:
    """A table that has no steps."""
    return _first({name: frame[name].tolist() for name in frame.columns}, len(frame))


def changes(before: Version, after: Version) -> Json:
    """What lies between two versions: counts, and a few examples."""
    was, now = ({record: at for at, record in enumerate(v.ids)} for v in (before, after))
    cells, examples = 0, []
    for name, origin in after.origins.items():
        if old := before.named(origin):
            records = identity.changed_records(before, after, origin)
        else:
            records = [
                r for r, cell in zip(after.ids, after.columns[name], strict=True) if cell_text(cell)
            ]
        cells += len(records)
        examples += [
            {
                "row": now[record] + 1,
                "column": name,
                "old": cell_text(before.columns[old][was[record]]) if old else "",
                "new": cell_text(after.columns[name][now[record]]),
            }
            for record in records[:EXAMPLES]
        ]
    return {
        "cells": cells,
        "rows_added": len(now.keys() - was.keys()),
        "rows_removed": len(was.keys() - now.keys()),
        "examples": examples[:EXAMPLES],
    }
