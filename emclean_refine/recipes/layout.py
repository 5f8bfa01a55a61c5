"""A table's columns, followed through operations without running them."""

import re
from collections.abc import Container, Iterable

from emclean_refine.model.job import Json
from emclean_refine.openrefine import operations

ANY_NAME = re.compile(r".+", re.DOTALL)


class Layout:
    """Some operations make as many columns as the data calls for. Those are known by pattern."""

    def __init__(self, columns: Iterable[str]) -> None:
        self.columns = list(columns)
        self._patterns: list[re.Pattern[str]] = []

    def may_have(self, column: str) -> bool:
        return column in self.columns or any(p.fullmatch(column) for p in self._patterns)

    def apply(self, operation: Json) -> None:
        column = operation.get("columnName") or ""
        match operation["op"].removeprefix("core/"):
            case "column-rename":
                at = self._remove(operation["oldColumnName"])
                self.columns.insert(at, operation["newColumnName"])
            case "column-removal":
                self._remove(column)
            case "column-multi-removal":
                self._remove_all(operation.get("columnNames") or [])
            case "column-move":
                self._remove(column)
                self.columns.insert(min(operation["index"], len(self.columns)), column)
            case (
                "column-move-left" | "column-move-right" | "column-move-first" | "column-move-last"
            ):
                at = self._remove(column)
                to = {"left": max(at - 1, 0), "right": at + 1, "first": 0}
                self.columns.insert(
                    to.get(operation["op"].split("-")[-1], len(self.columns)), column
                )
            case "column-reorder":
                self.columns, self._patterns = list(operation["columnNames"]), []
            case "column-split" | "transpose-rows-into-columns":
                self._patterns.append(re.compile(re.escape(column) + r" \d+"))
                if operation.get("removeOriginalColumn", True):
                    self._remove(column)
            case "transpose-columns-into-rows":
                at = self._place(operation.get("startColumnName"))
                count = operation.get("columnCount") or 0
                made = operations.made(operation).values()
                self.columns[at : at + count if count > 0 else None] = made
            case "key-value-columnize":
                self._remove_all(operations.needs(operation))
                self._patterns.append(ANY_NAME)
            case _ if name := operation.get("newColumnName"):
                at = operation.get("columnInsertIndex") or 0
                self.columns.insert(min(at, len(self.columns)), name)
            case _ if not operations.CONTAINED.fullmatch(operation["op"]):
                self._patterns.append(ANY_NAME)

    def without(self, operation: Json, hidden: Container[str]) -> Json:
        """The next operation, with its places counted in a table that lacks those columns."""
        operation = dict(operation)
        if "columnNames" in operation:
            operation["columnNames"] = [c for c in operation["columnNames"] if c not in hidden]
        moved = operation.get("columnName") if "index" in operation else None
        others = [column for column in self.columns if column != moved]
        for key in operations.index_keys(operation):
            operation[key] -= sum(column in hidden for column in others[: operation[key]])
        return operation

    def _place(self, column: str | None) -> int:
        return self.columns.index(column) if column in self.columns else len(self.columns)

    def _remove(self, column: str) -> int:
        at = self._place(column)
        del self.columns[at : at + 1]
        return at

    def _remove_all(self, columns: Iterable[str]) -> None:
        for column in columns:
            self._remove(column)
