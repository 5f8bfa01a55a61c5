"""A table's records: text cells, each row under its id."""

import re
from dataclasses import dataclass

import pandas as pd

from emclean_refine.files import cells, header
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.linking import WRITTEN

ID = "id"


@dataclass(frozen=True, eq=False)
class Records:
    name: str  # for messages
    cells: pd.DataFrame  # every column, indexed by record id
    id_column: str | None

    @property
    def data(self) -> pd.DataFrame:
        """The columns that may be compared: ids are never features, nor are written links."""
        barred = [
            name for name in self.cells if name == self.id_column or str(name).startswith(WRITTEN)
        ]
        return self.cells.drop(columns=barred)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The text that the table would have as a file. A named index counts as a column."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"A table must be a pandas DataFrame, not {type(table).__name__}.")
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    if levels:
        table = table.reset_index(levels)
    names = [cells.text(name) for name in table.columns]
    return cells.frame(names, [cells.texts(column) for _, column in table.items()])


def identify(table: pd.DataFrame, name: str, id_column: str | None = None) -> Records:
    """Index a table of text by its id column or, where it has none, by row number from 1."""
    header.require_distinct(table.columns, name)
    if not len(table):
        raise InputError(f"{name} has no rows.")
    column = find_column(table, id_column or ID)
    if column is None:
        if id_column:
            raise InputError(f'{name} has no column "{id_column}". It has {listed(table.columns)}.')
        numbers = [str(number) for number in range(1, len(table) + 1)]
        return Records(name, table.set_axis(pd.Index(numbers, dtype=object)), None)
    ids = pd.Index([value.strip() for value in table[column]], dtype=object)
    remedy = "Give each record its own id, or name another column with --id."
    if "" in ids:
        row = list(ids).index("") + 1
        raise InputError(f'{name}: row {row} has no id in column "{column}". {remedy}')
    if not ids.is_unique:
        repeats = listed(ids[ids.duplicated()].unique(), 3)
        raise InputError(f'{name}: column "{column}" repeats the id {repeats}. {remedy}')
    return Records(name, table.set_axis(ids), column)


def find_column(table: pd.DataFrame, wanted: str) -> str | None:
    """The column of that name, or else of that name in another case or with other marks for `_`."""

    def plain(name: str) -> str:
        return re.sub(r"[\s._-]+", "_", name.strip().casefold())

    if wanted in table.columns:
        return wanted
    return next((column for column in table.columns if plain(column) == plain(wanted)), None)
