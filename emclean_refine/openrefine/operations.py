"""OpenRefine's operations as JSON: reading what they touch, and writing our own."""

import copy
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from emclean_refine.model.job import Cell, Json
from emclean_refine.openrefine import expressions
from emclean_refine.openrefine.expressions import quote as quote

# Operations that leave every row where it is. Any other may move rows.
IN_PLACE = re.compile(
    r"core/(text-transform|mass-edit|fill-down|blank-down|column-.*|recon.*|row-star|row-flag)"
)
# Operations that change no value, although they name a column.
NO_VALUES = re.compile(r"core/(recon.*|column-move.*|column-rename)")
RESHAPING = re.compile(
    r"core/(column-(addition.*|removal|split)|row-(removal|addition|duplicate-removal|keep-matched)"
    r"|multivalued.*|transpose.*|key-value-columnize|extend-reconciled-data|column-multi-removal)"
)
COLUMN_KEYS = ("columnName", "baseColumnName")
# Every key, in an operation, a facet or a sorting, whose value names columns that must exist.
READ_KEYS = (
    *COLUMN_KEYS,
    *("oldColumnName", "columnNames", "keyColumnName", "valueColumnName", "noteColumnName"),
    *("startColumnName", "column", "criteria", "cx", "cy"),
)
MADE_KEYS = ("newColumnName", "combinedColumnName")
INDEX_KEYS = ("columnInsertIndex", "index")
EXPRESSION_KEYS = ("expression", "urlExpression", "ex", "ey")
# Operations that use nothing but their project.
CONTAINED = re.compile(
    r"core/(text-transform|mass-edit|fill-down|blank-down|denormalize|key-value-columnize"
    r"|column-(addition|(multi-)?removal|rename|move(-(left|right|first|last))?|reorder|split)"
    r"|row-(star|flag|removal|reorder|addition|duplicate-removal|keep-matched)"
    r"|multivalued-cell-(split|join)|transpose-(columns-into-rows|rows-into-columns)"
    r"|recon-(clear-similar-cells|discard-judgments|match-best-candidates|copy-across-columns))"
)
NETWORKED = re.compile(r"core/(column-addition-by-fetching-urls|extend-reconciled-data|recon)")
POSITION = "toString(rowIndex)"  # the key for rows that nothing else tells apart
EDITED = re.compile(r"Edit single cell on row (\d+), column (.*)", re.DOTALL)
MARKED = re.compile(r"(Star|Unstar|Flag|Unflag) row (\d+)")
# OpenRefine takes 1 MiB a form, and percent-encoding triples a byte.
MOST_BYTES = 300_000
WRAPPING = 10  # bytes around an item


@dataclass(frozen=True)
class ByHand:
    """A change to one row, for which OpenRefine keeps no operation."""

    row: int  # from 0
    column: str | None = None  # where a cell was edited
    mark: str | None = None  # else "star", "unstar", "flag" or "unflag"


def by_hand(description: str) -> ByHand | None:
    if found := EDITED.fullmatch(description):
        return ByHand(int(found[1]) - 1, column=found[2])
    if found := MARKED.fullmatch(description):
        return ByHand(int(found[2]) - 1, mark=found[1].lower())
    return None


def cell_value(column: str) -> str:
    return f"cells[{quote(column)}].value"


def moves_rows(operation: Json | None) -> bool:
    return operation is not None and not IN_PLACE.fullmatch(operation["op"])


def reshapes(operation: Json | None) -> bool:
    return operation is not None and bool(RESHAPING.fullmatch(operation["op"]))


def subject(operation: Json) -> str | None:
    """The column whose values an operation changes or derives from."""
    if NO_VALUES.fullmatch(operation["op"]):
        return None
    return next((operation[key] for key in COLUMN_KEYS if key in operation), None)


def renames(operation: Json | None) -> tuple[str, str] | None:
    """A column's old and new name. One that is split and removed lives on as its first part."""
    if operation and operation["op"] == "core/column-rename":
        return operation["oldColumnName"], operation["newColumnName"]
    if operation and operation["op"] == "core/column-split" and operation["removeOriginalColumn"]:
        return operation["columnName"], f"{operation['columnName']} 1"
    return None


def index_keys(operation: Json) -> list[str]:
    """The keys that hold a place among the columns. Added rows have an index of their own kind."""
    found = [key for key in INDEX_KEYS if key in operation]
    return [] if operation["op"] == "core/row-addition" else found


def parts(operation: Json) -> list[Json]:
    """The operation, its facets and its sorting criteria: whatever can name a column."""
    facets = (operation.get("engineConfig") or {}).get("facets") or []
    return [operation, *facets, *((operation.get("sorting") or {}).get("criteria") or [])]


def expressions_of(operation: Json) -> list[str]:
    return [part[key] for part in parts(operation) for key in EXPRESSION_KEYS if part.get(key)]


def map_columns(operation: Json, rename: Callable[[str], str]) -> Json:
    """A copy in which each column that is read, in facets and expressions too, is renamed."""
    mapped = copy.deepcopy(operation)
    mapped.pop("description", None)
    for part in parts(mapped):
        for key in READ_KEYS:
            if (named := part.get(key)) and key not in made(mapped):
                part[key] = rename(named) if isinstance(named, str) else list(map(rename, named))
        for key in EXPRESSION_KEYS:
            if part.get(key):
                part[key] = expressions.map_columns(part[key], rename)
    return mapped


def made(operation: Json) -> dict[str, str]:
    """By key, the new columns that an operation names."""
    transposed = operation["op"] == "core/transpose-columns-into-rows"
    keys = [*MADE_KEYS, *(["keyColumnName", "valueColumnName"] if transposed else [])]
    return {key: operation[key] for key in keys if operation.get(key)}


def needs(operation: Json) -> list[str]:
    """The columns that an operation names and that must exist."""
    found: dict[str, str] = {}
    map_columns(operation, lambda column: found.setdefault(column, column))
    return list(found)


def reach(operation: Json) -> str | None:
    """What an operation can do beyond changing its own table, if anything."""
    if NETWORKED.fullmatch(operation["op"]):
        return "reaches the network"
    if not CONTAINED.fullmatch(operation["op"]):
        return f"is {operation['op']}, which may run code or reach the network"
    return next(filter(None, map(expressions.reach, expressions_of(operation))), None)


def choosing(expression: str, values: Iterable[str], column: str = "") -> Json:
    """The rows for which a GREL expression gives one of the values."""
    facet = {
        "type": "list",
        "name": "records",
        "columnName": column,
        "expression": f"grel:{expression}",
        "selection": [{"v": {"v": value, "l": value}} for value in values],
    }
    return {"facets": [facet], "mode": "row-based"}


def mark_rows(mark: str, key: str, values: Iterable[str]) -> Json:
    """The operation that stars, unstars, flags or unflags the rows with one of those keys."""
    name, field = ("star", "starred") if mark.endswith("star") else ("flag", "flagged")
    return {"op": f"core/row-{name}", "engineConfig": choosing(key, values), field: mark == name}


def set_cells(column: str, key: str, values: Mapping[str, Cell]) -> Iterator[Json]:
    """Operations that set a column's cell in each row for which the GREL `key` gives a key.

    Stars, flags and reconciliation stay as they are.
    """
    common = {"engineConfig": {"facets": [], "mode": "row-based"}, "columnName": column}
    edits, blanks = [], []
    for record, cell in values.items():
        if isinstance(cell, dict) and "v" in cell:
            edits.append({"from": [record], "to": cell["v"], "type": "date"})
        elif cell is None or isinstance(cell, dict):
            blanks.append({"v": record, "l": record})
        else:
            edits.append({"from": [record], "to": cell})
    for part in batches(edits):
        yield {**common, "op": "core/mass-edit", "expression": f"grel:{key}", "edits": part}
    # A mass edit cannot empty a cell.
    for part in batches(blanks):
        yield {
            **common,
            "op": "core/text-transform",
            "engineConfig": choosing(key, (blank["v"] for blank in part), column),
            "expression": "grel:null",
            "onError": "keep-original",
        }


def batches(items: list[Json]) -> Iterator[list[Json]]:
    """The items in runs that each fit into one request."""
    part: list[Json] = []
    size = 0
    for item in items:
        length = len(json.dumps(item)) + WRAPPING
        if part and size + length > MOST_BYTES:
            yield part
            part, size = [], 0
        part.append(item)
        size += length
    if part:
        yield part
