"""Records and columns keep their identity from one version of a table to the next.

A record's id is fixed when it is first seen. It is not read from the id column again, so that
column can be edited, renamed or removed like any other.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import pandas as pd

from emclean_refine.model.job import SIDES, Attribute, Cell, Json, Setup, Side, Version, cell_text
from emclean_refine.model.recent import Recent
from emclean_refine.model.tables import Tables, Texts
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import Sheet, text_frame


def successor(
    known: Version,
    sheet: Sheet,
    applied: Sequence[Json | None] | None,
    id_column: str | None,
    first: Collection[str],
) -> Version:
    """The version that `sheet` shows, after `applied` was done to `known`.

    `applied` is None where the way from one to the other is unknown. `first` names the columns
    that the job began with.
    """
    unnamed = Version([], sheet.columns, _origins(known, sheet, applied or [], first))
    moved = applied is None or any(map(operations.moves_rows, applied))
    if not moved and sheet.rows == len(known.ids):
        return Version(known.ids, sheet.columns, unnamed.origins)
    touched = {
        unnamed.origins.get(name) or known.origins.get(name)
        for operation in applied or []
        if operation and (name := operations.subject(operation))
    }
    return Version(
        _align(known, unnamed, sheet, id_column, touched), sheet.columns, unnamed.origins
    )


def _origins(
    known: Version, sheet: Sheet, applied: Iterable[Json | None], first: Collection[str]
) -> dict[str, str]:
    origins = dict(known.origins)
    for operation in applied:
        if operation and operation["op"] == "core/column-removal":
            origins.pop(operation["columnName"], None)
        elif names := operations.renames(operation):
            old, new = names
            origin = origins.pop(old, None)
            # A cleaned copy that takes the name of a removed column takes its place too.
            if new in first and new not in origins.values():
                origins[new] = new
            elif origin:
                origins[new] = origin
    kept = {name: origin for name, origin in origins.items() if name in sheet.columns}
    return {
        name: kept.get(name) or (f"{name} #{sheet.history.head}" if name in kept.values() else name)
        for name in sheet.columns
    }


def _align(
    known: Version,
    new: Version,
    sheet: Sheet,
    id_column: str | None,
    touched: Collection[str | None],
) -> list[str]:
    """Find each row among the known ones: by id cell, by all cells, then by some of them."""
    shared = [origin for origin in new.origins.values() if origin in known.origins.values()]
    by_id = [id_column] if id_column and id_column in shared else []
    untouched = [origin for origin in shared if origin not in touched]
    # Each pass: the columns to compare, and whether rows that agree in them are interchangeable.
    passes = [
        ([] if id_column in touched else by_id, False),
        (shared, True),
        (untouched, False),
        (by_id, False),
    ]
    ids: dict[int, str] = {}
    spare = list(range(len(known.ids)))
    for columns, interchangeable in passes:
        waiting = [row for row in range(sheet.rows) if row not in ids]
        if not (columns and waiting):
            continue
        candidates = _by_content(known, columns, spare)
        for content, rows in _by_content(new, columns, waiting).items():
            found = candidates.get(content, [])
            if interchangeable or (len(rows) == len(found) == 1 and any(content)):
                ids.update(zip(rows, (known.ids[row] for row in found), strict=False))
        taken = set(ids.values())
        spare = [row for row in spare if known.ids[row] not in taken]

    used, id_name = set(known.ids), new.named(id_column)
    for row in range(sheet.rows):
        if row not in ids:
            own = cell_text(new.columns[id_name][row]).strip() if id_name else ""
            ids[row] = own if own and own not in used else f"+{sheet.history.head}.{row + 1}"
            used.add(ids[row])
    return [ids[row] for row in range(sheet.rows)]


def _by_content(
    version: Version, origins: Sequence[str], rows: Iterable[int]
) -> dict[tuple[str, ...], list[int]]:
    columns = [version.columns[name] for origin in origins if (name := version.named(origin))]
    grouped = defaultdict(list)
    for row in rows:
        grouped[tuple(cell_text(column[row]) for column in columns)].append(row)
    return grouped


def changed_records(before: Version, after: Version, origin: str) -> list[str]:
    """The records in both versions whose cell in one column differs."""
    old_name, new_name = before.named(origin), after.named(origin)
    if old_name is None or new_name is None:
        return []
    old, new = before.columns[old_name], after.columns[new_name]
    if old == new and before.ids == after.ids:
        return []
    was = dict(zip(before.ids, old, strict=True))
    return [
        record for record, cell in zip(after.ids, new, strict=True) if was.get(record, cell) != cell
    ]


def attributes(
    setup: Setup, versions: dict[Side, Version]
) -> dict[str, dict[str, dict[Side, str]]]:
    """The job's attributes that still have both columns, and new columns that share a name."""
    far: Side = "right" if "right" in versions else "left"
    left, right = versions["left"], versions[far]
    pairs = [(left.named(a.left), right.named(a.right)) for a in setup.attributes]
    pairs += [
        (name, name)
        for name, origin in left.origins.items()
        if name in right.origins
        and (origin not in setup.columns["left"] or right.origins[name] not in setup.columns[far])
        and origin != setup.sources["left"].id_column
        and right.origins[name] != setup.sources[far].id_column
    ]
    found: dict[str, dict[str, dict[Side, str]]] = {}
    for first, second in pairs:
        if first and second:
            origins: dict[Side, str] = {"left": left.origins[first], "right": right.origins[second]}
            found.setdefault(
                origins["left"], {"origins": origins, "columns": {"left": first, "right": second}}
            )
    return found


def tables(
    setup: Setup,
    versions: dict[Side, Version],
    paired: Sequence[Attribute],
    made: Recent[Any] | None = None,
) -> Tables:
    """What an engine sees of the versions: the columns that take part in matching, as text.

    With `made`, a column that versions share is converted once.
    """
    recent, keep = made or Recent(), 2 * sum(len(each.columns) + 1 for each in versions.values())

    def once(make: Callable[[Any], Any], cells: Sequence[Cell]) -> Any:
        # The list is kept with its result, so that no other can come to have its id.
        return recent.get((make, id(cells)), lambda: (cells, make(cells)), keep)[1]

    frames = {}
    for side, version in versions.items():
        used = {a.column(s) for a in paired for s in SIDES if s == side or s not in versions}
        columns = {
            name: once(_texts, cells)
            for name, cells in version.columns.items()
            if name in used or setup.compares(side, version.origins[name])
        }
        frames[side] = pd.DataFrame(columns, once(_index, version.ids), dtype=object, copy=False)
    return Tables(frames["left"], frames.get("right", frames["left"]), tuple(paired))


def _texts(cells: list[Cell]) -> Texts:
    return text_frame({"": cells})[""].to_numpy(object)


def _index(ids: list[str]) -> "pd.Index[Any]":
    return pd.Index(ids, dtype=object)
