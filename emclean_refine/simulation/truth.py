"""The true values of the tables, which the simulated user puts back an attribute at a time."""

from collections.abc import Iterable, Sequence

import pandas as pd

from emclean_refine.files.records import Records
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Tables


def aligned(tables: Tables, left: Records, right: Records | None) -> Tables:
    """The true records in the order of the tables' own. A lone table has only the left."""

    def rows(truth: Records, table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
        if lacking := [name for name in columns if name not in truth.cells.columns]:
            raise InputError(f"{truth.name} has no column {listed(lacking)}.")
        if len(absent := table.index.difference(truth.cells.index)):
            raise InputError(f"{truth.name} has no record with the id {listed(absent, 3)}.")
        return truth.cells.loc[table.index]

    return Tables(
        rows(left, tables.left, [attribute.left for attribute in tables.attributes]),
        rows(right or left, tables.right, [attribute.right for attribute in tables.attributes]),
        tables.attributes,
    )


def restored(tables: Tables, truth: Tables, names: Iterable[str]) -> Tables:
    """The tables with the true values in the named attributes. Their rows are in one order."""
    wanted = set(names)
    left = tables.left.copy()
    right = left if tables.single else tables.right.copy()
    for attribute in tables.attributes:
        if attribute.name in wanted:
            left[attribute.left] = truth.left[attribute.left]
            right[attribute.right] = truth.right[attribute.right]
    return Tables(left, right, tables.attributes)


def wrong_cells(tables: Tables, truth: Tables) -> dict[str, int]:
    """By attribute, how many cells differ from their true value."""
    counts = {}
    for attribute in tables.attributes:
        columns = zip(tables.columns(attribute), truth.columns(attribute), strict=True)
        left, right = (int((given != true).sum()) for given, true in columns)
        alone = tables.single and attribute.left == attribute.right
        counts[attribute.name] = left if alone else left + right
    return counts
