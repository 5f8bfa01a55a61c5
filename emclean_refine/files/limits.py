"""The most that a file may hold. Sizes are checked before the memory for them is taken."""

from emclean_refine.model.errors import InputError

BYTES = 4_000_000_000
ROWS = 20_000_000
COLUMNS = 16_384  # as many as a spreadsheet has
CELLS = 200_000_000
CHARACTERS = 10_000_000  # in one cell


def require(name: str, *, size: int = 0, rows: int = 0, columns: int = 0, cell: int = 0) -> None:
    for found, most, unit in (
        (size, BYTES, "bytes"),
        (rows, ROWS, "rows"),
        (columns, COLUMNS, "columns"),
        (rows * columns, CELLS, "cells"),
        (cell, CHARACTERS, "characters in one cell"),
    ):
        if found > most:
            raise InputError(
                f"{name} has {found:,} {unit}, and the limit is {most:,}. "
                "Split the table, or leave out what matching does not need."
            )
