"""Reading a project again, at the cost of the columns that have changed."""

import contextlib
import re
from collections.abc import Callable

from emclean_refine.model.job import Cell, Json
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import ALL_ROWS, Client, History, RefusedError, Sheet

ONE_COLUMN = re.compile(r"core/(text-transform|mass-edit|fill-down|blank-down|column-addition)")
# The export does not tell a date from a text, nor an error from a blank. So a blank gives
# 1, and any cell that is no text gives something else.
CELL = 'if(isNull(c), "1", if(type(c.value) == "string", jsonize(c.value), "0"))'
UNSAFE = re.compile(r"[{}\\]")  # within a template

Columns = dict[str, list[Cell]]


def read(client: Client, project: int, known: Callable[[int], Columns | None]) -> Sheet:
    """`known` gives the columns as they were after a history entry, or 0, where it has them."""
    with contextlib.suppress(RefusedError):
        history = client.history(project)
        applied = client.operations(project)
        columns = _patched(client, project, history, applied, known)
        # As in a whole read, the listing of operations waits for a change that is under way.
        if columns and (client.operations(project), client.history(project)) == (applied, history):
            return Sheet(history, applied, columns, len(next(iter(columns.values()))))
    return client.read(project)


def _patched(
    client: Client,
    project: int,
    history: History,
    applied: list[Json | None],
    known: Callable[[int], Columns | None],
) -> Columns | None:
    line, changed = [0, *history.done], set()
    if len(applied) != len(history.past):
        return None
    for at in reversed(range(len(line))):
        if (before := known(line[at])) is not None:
            columns = {
                name: _texts(client, project, name) if name in changed else before.get(name)
                for name in client.columns(project)
            }
            return None if None in columns.values() else columns  # type: ignore[return-value]
        if not at or (names := _written(applied[at - 1], history.past[at - 1])) is None:
            return None
        changed |= names
    return None


def _written(operation: Json | None, entry: Json) -> set[str] | None:
    """The columns that an entry may have changed; None if it could be any."""
    if operation is None:
        hand = operations.by_hand(entry["description"])
        return None if hand is None else {hand.column} if hand.column else set()
    if ONE_COLUMN.fullmatch(operation["op"]):
        return {operation.get("newColumnName") or operation["columnName"]}
    return None


def _texts(client: Client, project: int, name: str) -> list[Cell] | None:
    if UNSAFE.search(name):
        return None
    cells: list[Cell] = client.post(
        "export-rows",
        project,
        format="template",
        engine=ALL_ROWS,
        preview=True,  # or the template would replace the user's own
        prefix='{"cells": [',
        template="{{" + f"with(cells[{operations.quote(name)}], c, {CELL})" + "}}",
        separator=",",
        suffix="]}",
    )["cells"]
    if 0 in cells or None in cells:
        return None
    return [None if cell == 1 else cell for cell in cells]
