"""Rows of text, from a delimited file or a sheet, made into a table."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from emclean_refine.files import cells, header, limits
from emclean_refine.files.header import Row
from emclean_refine.model.errors import InputError
from emclean_refine.model.tables import Texts

BATCH = 8192  # cells held as Python strings at a time


def tabulate(rows: Iterator[Row], name: str, height: int, place: Callable[[], str]) -> pd.DataFrame:
    """The table under the header, without its empty rows.

    `height` is the most rows that there can be, and `place` says where the last row read lies.
    """
    top: list[Row] = []
    places: list[str] = []
    for row in islice(_squeezed(rows), header.PROBED_ROWS):
        limits.require(name, columns=len(row))
        top.append(row)
        places.append(place())
    if not any(map(header.filled, top)):
        raise InputError(f"{name} is empty.")
    at = header.position(top)
    names, width = top[at], len(top[at])
    limits.require(name, rows=height, columns=width)
    batches, batch = [], list[str]()
    for number, row in enumerate(chain(top[at + 1 :], rows), at + 1):
        if len(row) != width:
            if header.filled(row[width:]):
                raise InputError(
                    f"{name}, {places[number] if number < len(places) else place()}: "
                    f"{len(row)} cells under a header of {width}. Cells that hold the separator "
                    "must be quoted, and a title needs an empty row under it. If the separator "
                    "is wrong, pass --separator."
                )
            row = (row + [""] * width)[:width]
        if row[0].strip() or header.filled(row):
            batch += row
            if len(batch) > BATCH:
                batches.append(pa.array(batch, pa.large_string()))
                batch = []
    batches.append(pa.array(batch, pa.large_string()))
    flat = pa.concat_arrays(batches)
    batches.clear()
    columns = [_shared(flat.take(np.arange(first, len(flat), width))) for first in range(width)]
    del flat
    pa.default_memory_pool().release_unused()
    return _named(names, columns, f"{name}, {places[at]}", name)


def _squeezed(rows: Iterator[Row]) -> Iterator[Row]:
    """One empty row for each run of them, so that no run can hide the header."""
    was_filled = False
    for row in rows:
        if (is_filled := header.filled(row)) or was_filled:
            yield row
        was_filled = is_filled


def _shared(column: pa.Array) -> Texts:
    """Python strings, one for each distinct value."""
    coded = column.dictionary_encode()
    shared: Texts = coded.dictionary.to_numpy(zero_copy_only=False)[coded.indices.to_numpy()]
    return shared


def _named(names: Row, columns: list[Texts], place: str, name: str) -> pd.DataFrame:
    # Spreadsheets export columns that have neither a name nor a value.
    kept = [at for at, cell in enumerate(names) if cell.strip() or any(map(str.strip, columns[at]))]
    if len(kept) > 1 and not any(names[at].strip() for at in kept[1:]):
        raise InputError(
            f'{place}: "{names[kept[0]]}" is alone above {len(kept)} columns. If it is a title, '
            "leave an empty row under it. If it is the header, name the other columns."
        )
    titles = header.names(names, name)
    return cells.frame([titles[at] for at in kept], [columns[at] for at in kept])
