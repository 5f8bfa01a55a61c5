"""Hand edits on another table. Each finds its record by id or by content, never by position."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from emclean_refine.model.job import Cell, Json, cell_text
from emclean_refine.openrefine import operations
from emclean_refine.recipes.executor import Table
from emclean_refine.recipes.recipe import Edit

Row = dict[str, Cell]


def apply(table: Table, edits: Sequence[Edit]) -> list[str | None]:
    """Make a run of edits at once. For each, why it was not made, or None."""
    before = _candidates(table, edits)
    rows = {at: dict(row) for at, row in before.items()}
    marks: dict[tuple[bool, int], str] = {}  # each row's last star, and its last flag
    reasons = []
    for edit in edits:
        found, reason = _find(edit, rows)
        reasons.append(reason)
        for at in found:
            if edit.mark:
                marks[edit.mark.endswith("star"), at] = edit.mark
            elif edit.column:
                rows[at][edit.column] = edit.new
    for each in _operations(edits, before, rows, marks):
        table.apply(each)
    return reasons


def _candidates(table: Table, edits: Sequence[Edit]) -> dict[int, Row]:
    """By position, every row that an edit may mean. To fetch the whole table would be slow."""
    wanted = defaultdict(set)
    for edit in edits:
        column = max(edit.record, key=lambda name: len(cell_text(edit.record[name])))
        wanted[column].add(cell_text(edit.record[column]))
    found: dict[int, Row] = {}
    for column, texts in wanted.items():
        found |= table.rows(column, texts)
    return dict(sorted(found.items()))


def _find(edit: Edit, rows: Mapping[int, Row]) -> tuple[list[int], str | None]:
    key = [(column, cell_text(cell)) for column, cell in edit.record.items()]
    found = [at for at, row in rows.items() if all(cell_text(row[c]) == text for c, text in key)]
    name = "the record with " + ", ".join(f'{column} "{text}"' for column, text in key)
    if not found:
        return [], f"{name} is absent"
    if edit.twin:
        if len(found) != edit.twin[1]:
            return [], f"{name} was one of {edit.twin[1]} alike, and there are {len(found)} here"
        found = [found[edit.twin[0] - 1]]
    if edit.column:
        old, held = cell_text(edit.old), [cell_text(rows[at][edit.column]) for at in found]
        if old not in held:
            return [], f'{name} has "{held[0]}" in {edit.column}, not "{old}"'
        found = [at for at, text in zip(found, held, strict=True) if text == old]
    return found, None


def _operations(
    edits: Sequence[Edit],
    before: Mapping[int, Row],
    after: Mapping[int, Row],
    marks: Mapping[tuple[bool, int], str],
) -> Iterator[Json]:
    columns = list(dict.fromkeys(edit.column for edit in edits if edit.column))
    changed = {
        column: {
            at: row[column] for at, row in after.items() if row[column] is not before[at][column]
        }
        for column in columns
    }
    key, keys = _keys(edits, before, columns)
    for mark in sorted(set(marks.values())):
        yield operations.mark_rows(
            mark, key, [keys[at] for (_, at), m in marks.items() if m == mark]
        )
    for column, cells in changed.items():
        yield from operations.set_cells(column, key, {keys[at]: cell for at, cell in cells.items()})


def _keys(
    edits: Sequence[Edit], rows: Mapping[int, Row], edited: Sequence[str]
) -> tuple[str, dict[int, str]]:
    """A GREL key for the rows found: their id, which reads better in a history, where it can be."""
    [column, *others] = {column for edit in edits for column in edit.record}
    ids = {at: cell for at, row in rows.items() if isinstance(cell := row[column], str) and cell}
    if others or column in edited or len(set(ids.values())) < len(rows):
        return operations.POSITION, {at: str(at) for at in rows}
    return operations.cell_value(column), ids


def operation(edit: Edit) -> Json:
    """The edit as an ordinary operation, which changes nothing where its record is absent."""
    cells = edit.record | ({edit.column: edit.old} if edit.column else {})
    tests = [_holds(operations.cell_value(column), cell) for column, cell in cells.items()]
    chosen = f"toString(and(true, {', '.join(tests)}))"
    if edit.mark:
        return operations.mark_rows(edit.mark, chosen, ["true"])
    [made] = operations.set_cells(edit.column or "", chosen, {"true": edit.new})
    return made


def _holds(value: str, cell: Cell) -> str:
    if not (text := cell_text(cell)):
        return f"isBlank({value})"
    if isinstance(cell, dict):
        return f"jsonize({value}) == {operations.quote(json.dumps(text))}"
    if isinstance(cell, str | bool):
        return f"toString({value}) == {operations.quote(text)}"
    return f'if(type({value}) == "number", {value} == toNumber("{text}"), false)'
