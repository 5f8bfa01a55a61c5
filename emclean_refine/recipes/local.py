"""Python as the executor, for recipes in which every step is a repair."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping

import pandas as pd

from emclean_refine.features.tokens import each
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Cell, Json, Side
from emclean_refine.recipes.recipe import Edit, RecipeStep
from emclean_refine.repairs.rule import Rule


def suffices(steps: Iterable[RecipeStep]) -> bool:
    return all(not isinstance(step.change, Edit) and Rule.of(step.change) for step in steps)


def imported(text: str) -> str:
    """A text as OpenRefine's import leaves it, with each line end a line feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


class LocalTable:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._cells = {
            imported(name): each(imported, frame[name].to_numpy(object)) for name in frame.columns
        }

    def columns(self) -> list[str]:
        return list(self._cells)

    def check(self, operation: Json) -> None:
        _rule(operation)

    def apply(self, operation: Json) -> str:
        rule, names = _rule(operation), self.columns()
        cells = rule(self._cells)
        count = int((cells != self._cells.get(rule.target, "")).sum())
        if rule.new:
            names.insert(operation["columnInsertIndex"], rule.new)
        self._cells[rule.target] = cells
        self._cells = {name: self._cells[name] for name in names}
        return f"Wrote {count:,} cells in {'new ' if rule.new else ''}column {rule.target}"

    def read(self) -> dict[str, list[Cell]]:
        return {name: [text or None for text in cells] for name, cells in self._cells.items()}

    def rows(self, column: str, texts: Collection[str]) -> dict[int, dict[str, Cell]]:
        raise InputError("Hand edits replay through OpenRefine.")


def _rule(operation: Json) -> Rule:
    if rule := Rule.of(operation):
        return rule
    raise InputError("This step is no repair, and replays only through OpenRefine")


@contextlib.contextmanager
def executor(frames: Mapping[Side, pd.DataFrame], steps: int) -> Iterator[dict[Side, LocalTable]]:
    yield {side: LocalTable(frame) for side, frame in frames.items()}
