"""OpenRefine's operations as JSON: reading what they touch, and writing our own."""

import copy
import json
import re
from collections.abc import Callable, Iterator, Mapping

from emclean_refine.model.job import Cell, Json

# Operations that leave every row where it is. Any other may move rows.
IN_PLACE = re.compile(
    r"core/(text-transform|mass-edit|fill-down|blank-down|column-.*|recon.*|row-star|row-flag)"
)
# Operations that change no value, although they name a column.
NO_VALUES = re.compile(r"core/(recon.*|column-move|column-rename)")
RESHAPING = re.compile(
    r"core/(column-(addition.*|removal|split)|row-(removal|addition|duplicate-removal|keep-matched)"
    r"|multivalued.*|transpose.*|key-value-columnize|extend-reconciled-data|multi-column-removal)"
)
COLUMN_KEYS = ("columnName", "baseColumnName")
CELL_REFERENCE = re.compile(
    r"""\bcells(?:\[\s*"((?:[^"\\]|\\.)*)"\s*\]|\[\s*'((?:[^'\\]|\\.)*)'\s*\]|\.(\w+))"""
)
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# OpenRefine takes 1 MiB a form, and percent-encoding triples a byte.
MOST_BYTES = 300_000


def quote(text: str) -> str:
    """A GREL string. GREL has no \\u escape, so JSON's quoting would be wrong."""
    return f'"{text.translate(str.maketrans(ESCAPES))}"'


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "r": "\r", "t": "\t"}.get(m[1], m[1]), text)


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


def map_columns(operation: Json, rename: Callable[[str], str]) -> Json:
    """A copy in which each column that is read, in facets and expressions too, is renamed."""

    def reference(found: re.Match[str]) -> str:
        old = _unquote(next(group for group in found.groups() if group is not None))
        new = rename(old)
        return found[0] if new == old else f"cells[{quote(new)}]"

    mapped = copy.deepcopy(operation)
    mapped.pop("description", None)
    for part in (mapped, *mapped.get("engineConfig", {}).get("facets", [])):
        for key in COLUMN_KEYS:
            if part.get(key):
                part[key] = rename(part[key])
        if part.get("expression"):
            part["expression"] = CELL_REFERENCE.sub(reference, part["expression"])
    return mapped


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
            blanks.append({"v": {"v": record, "l": record}})
        else:
            edits.append({"from": [record], "to": cell})
    for part in _parts(edits):
        yield {**common, "op": "core/mass-edit", "expression": f"grel:{key}", "edits": part}
    # A mass edit cannot empty a cell.
    for part in _parts(blanks):
        facet = {
            "type": "list",
            "name": "records",
            "columnName": column,
            "expression": f"grel:{key}",
            "selection": part,
        }
        yield {
            **common,
            "op": "core/text-transform",
            "engineConfig": {"facets": [facet], "mode": "row-based"},
            "expression": "grel:null",
            "onError": "keep-original",
        }


def _parts(items: list[Json]) -> Iterator[list[Json]]:
    part: list[Json] = []
    size = 0
    for item in items:
        length = len(json.dumps(item))
        if part and size + length > MOST_BYTES:
            yield part
            part, size = [], 0
        part.append(item)
        size += length
    if part:
        yield part
