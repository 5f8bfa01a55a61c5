"""Python as the executor, for recipes in which every step is a repair."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping

import pandas as pd

from emclean_refine.features.tokens import each
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Cell, Json, Side
from emclean_refine.openrefine.client import imported
from emclean_refine.recipes.recipe import Edit, RecipeStep
from emclean_refine.repairs.rule import Rule


def suffices(steps: Iterable[RecipeStep]) -> bool:
    return all(not isinstance(step.change, Edit) and Rule.of(step.change) for step in steps)


def repaired(frame: pd.DataFrame, operations: Iterable[Json]) -> pd.DataFrame:
    """A table of text after the operations. Each row stands alone, so any part gives its own part.

    Rules see cells as OpenRefine would have imported them; a cell they leave is kept as it was.
    """
    frame = frame.copy(deep=False)
    for operation in operations:
        rule, own = _rule(operation), {imported(name): name for name in frame.columns}
        given = {name: frame[own[name]].to_numpy(object) for name in (rule.column, *rule.reads)}
        seen = {name: each(imported, cells) for name, cells in given.items()}
        cells = pd.Series(rule(seen), frame.index, object)
        if rule.new:
            frame.insert(min(operation["columnInsertIndex"], frame.shape[1]), rule.new, cells)
        else:
            frame[own[rule.column]] = cells.where(cells != seen[rule.column], given[rule.column])
    return frame


class LocalTable:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame.rename(columns=imported)

    def columns(self) -> list[str]:
        return list(self._frame.columns)

    def check(self, operation: Json) -> None:
        _rule(operation)

    def apply(self, operation: Json) -> str:
        rule, before = _rule(operation), self._frame
        self._frame = repaired(before, [operation])
        count = (self._frame[rule.target] != before.get(rule.target, "")).sum()
        return f"Wrote {count:,} cells in {'new ' if rule.new else ''}column {rule.target}"

    def read(self) -> dict[str, list[Cell]]:
        return {
            name: [text or None for text in each(imported, self._frame[name].to_numpy(object))]
            for name in self._frame.columns
        }

    def rows(self, column: str, texts: Collection[str]) -> dict[int, dict[str, Cell]]:
        raise InputError("Hand edits replay through OpenRefine.")


def _rule(operation: Json) -> Rule:
    if rule := Rule.of(operation):
        return rule
    raise InputError("This step is no repair, and replays only through OpenRefine")


@contextlib.contextmanager
def executor(frames: Mapping[Side, pd.DataFrame], steps: int) -> Iterator[dict[Side, LocalTable]]:
    yield {side: LocalTable(frame) for side, frame in frames.items()}
