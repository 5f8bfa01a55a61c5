"""Telling OpenRefine which records' cells to set, while the user may be changing the table."""

import hashlib
from collections.abc import Iterator, Mapping

from emclean_refine.model.job import Cell, Json, Version
from emclean_refine.openrefine import operations

DIGITS = 6
TEXT = 'if(isNonBlank(value), if(type(value) == "string", value, ""), "")'
FINGERPRINT = f' + " " + sha1({TEXT}).substring(0, {DIGITS})'


def row_keys(version: Version, id_column: str | None) -> tuple[str, dict[str, str]]:
    """A GREL expression that tells the rows apart, and its value for each record."""
    if name := version.named(id_column):
        ids = [cell for cell in version.columns[name] if cell and isinstance(cell, str)]
        if len(set(ids)) == len(version.ids):
            return operations.cell_value(name), dict(zip(version.ids, ids, strict=True))
    return operations.POSITION, {record: str(row) for row, record in enumerate(version.ids)}


def unless_edited(
    version: Version, id_column: str | None, column: str, wanted: Mapping[str, Cell]
) -> Iterator[Json]:
    """Operations that set cells by record, and pass over any whose text is not `version`'s."""
    key, keys = row_keys(version, None if column == version.named(id_column) else id_column)
    changes = {
        f"{keys[record]} {_fingerprint(cell)}": wanted[record]
        for record, cell in zip(version.ids, version.columns[column], strict=True)
        if wanted[record] != cell
    }
    return operations.set_cells(column, key + FINGERPRINT, changes)


def guarded(operation: Json | None) -> bool:
    """Whether `unless_edited` made an operation. OpenRefine keeps no other mark of its author."""
    found = operations.expressions_of(operation) if operation else []
    return any(expression.endswith(FINGERPRINT) for expression in found)


def _fingerprint(cell: Cell) -> str:
    text = cell if isinstance(cell, str) else ""
    return hashlib.sha1(text.encode(errors="replace")).hexdigest()[:DIGITS]
