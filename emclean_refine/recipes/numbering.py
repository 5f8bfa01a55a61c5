"""Keeping the row numbers that a job adds to a file without ids out of its recipe."""

import itertools
from dataclasses import replace

from emclean_refine.model.job import Json, Side
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import ALL_ROWS
from emclean_refine.recipes.layout import Layout
from emclean_refine.recipes.recipe import Edit, RecipeStep

HELPER = "row number"
OWN = (
    *("core/text-transform", "core/mass-edit", "core/fill-down", "core/blank-down"),
    *("core/column-move", "core/column-removal"),
)


class Numbering:
    """Follows one table's steps, and writes each in two ways.

    Most steps do not care about the numbers. Some rest on them, as the key that holds a record's
    rows together or as the order to sort by. If any does, the recipe numbers the rows itself in
    its first step and removes the numbers in its last.
    """

    def __init__(self, side: Side, columns: list[str]) -> None:
        self._side, self._columns = side, columns
        self._layout = Layout(columns)
        self.name: str | None = columns[0]
        self._needed = False
        self._seen: list[tuple[RecipeStep, str | None, RecipeStep | None]] = []

    def chooses_rows(self, operation: Json) -> bool:
        """Whether the numbers decide what an operation does to other cells."""
        if self.name is None or self._own(operation):
            return False
        keys = ["op", "engineConfig", *operations.EXPRESSION_KEYS]
        return self.name in operations.needs({key: operation.get(key) for key in keys})

    def _own(self, operation: Json) -> bool:
        return operation["op"].startswith(OWN) and operation.get("columnName") == self.name

    def add(self, step: RecipeStep) -> bool:
        """False for a step that neither way keeps."""
        change, name = step.change, self.name
        if isinstance(change, Edit):
            if name is not None and change.column == name:
                return False
            self._seen.append((step, name, step))
            return True
        if name is not None and change.get("oldColumnName") == name:
            self._layout.apply(change)
            self.name = change["newColumnName"]
            return False
        without = change if name is None else self._without(change, name)
        self._seen.append((step, name, replace(step, change=without) if without else None))
        self._layout.apply(change)
        self.name = name if name in self._layout.columns else None
        return True

    def _without(self, operation: Json, name: str) -> Json | None:
        if self._own(operation):
            return None
        operation, columns = self._layout.without(operation, [name]), self._layout.columns
        kind, at = operation["op"], columns.index(name)
        self._needed |= (
            name in operations.needs(operation)
            or "record-based"
            in (operation.get("mode"), operation.get("engineConfig", {}).get("mode"))
            or kind.startswith(("core/transpose", "core/key-value", "core/denormalize"))
            # The split's new columns would hide where the numbers stand.
            or (kind == "core/column-split" and operation["columnName"] in columns[:at])
        )
        return operation

    def finish(self) -> tuple[list[RecipeStep], list[RecipeStep | None], list[RecipeStep]]:
        """The steps to go first, the form of each that was added, and the steps to go last."""
        if not self._needed:
            return [], [without for _, _, without in self._seen], []
        taken = {*self._columns, *self._layout.columns}
        taken.update(column for step, _, _ in self._seen for column in step.needs)
        names = itertools.chain([HELPER], (f"{HELPER} {n}" for n in itertools.count(2)))
        helper = next(name for name in names if name not in taken)
        addition = {
            "op": "core/column-addition",
            "engineConfig": ALL_ROWS,
            "baseColumnName": self._columns[1],
            "expression": "grel:toString(rowIndex + 1)",
            "onError": "set-to-blank",
            "newColumnName": helper,
            "columnInsertIndex": 0,
        }
        removal = {"op": "core/column-removal", "columnName": helper}
        return (
            [RecipeStep(self._side, addition, "Number the rows, as later steps need")],
            [_renamed(step, name, helper) for step, name, _ in self._seen],
            [RecipeStep(self._side, removal, "Remove the row numbers")] if self.name else [],
        )


def _renamed(step: RecipeStep, old: str | None, new: str) -> RecipeStep:
    return step.renamed(lambda column: new if column == old else column)
