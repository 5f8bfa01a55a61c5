"""A table's records: text cells, each row under its id."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emclean_refine.model.errors import InputError, listed

ID = "id"


@dataclass(frozen=True, eq=False)
class Records:
    name: str  # for messages
    cells: pd.DataFrame  # every column, indexed by record id
    id_column: str | None

    @property
    def data(self) -> pd.DataFrame:
        """The columns that may be compared: ids are never features."""
        return self.cells.drop(columns=[self.id_column] if self.id_column else [])


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Blanks become "", and whole numbers lose the ".0" that a blank beside them brought."""

    def text(value: object) -> str:
        whole = isinstance(value, float | np.floating) and float(value).is_integer()
        return f"{value:.0f}" if whole else str(value)

    cells = table.astype(object).where(table.notna(), "")
    return cells.map(text).astype(object).rename(columns=str)


def identify(table: pd.DataFrame, name: str, id_column: str | None = None) -> Records:
    """Index a table of text by its id column or, where it has none, by row number from 1."""
    if not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()]
        raise InputError(f"{name} has more than one column named {listed(repeated)}.")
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
    """The column of that name, or else of that name in another case or with spaces for `_`."""

    def plain(name: str) -> str:
        return name.strip().casefold().replace(" ", "_")

    if wanted in table.columns:
        return wanted
    return next((column for column in table.columns if plain(column) == plain(wanted)), None)
