"""A repair: the rules that make one change to both tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from emclean_refine.model.job import Attribute, Side
from emclean_refine.model.tables import Tables, Texts
from emclean_refine.repairs.rule import Rule


@dataclass(frozen=True)
class Repair:
    description: str
    attribute: Attribute  # that it mends, or that its new column comes from
    rules: tuple[tuple[Side, Rule], ...]  # for a lone table, all on the left

    @property
    def new(self) -> str | None:
        """The column that it adds, which becomes one more attribute."""
        return next((rule.new for _, rule in self.rules if rule.new), None)


def frames(tables: Tables) -> dict[Side, pd.DataFrame]:
    return {"left": tables.left} if tables.single else {"left": tables.left, "right": tables.right}


class Cells(Mapping[str, Texts]):
    """A frame as rules read it."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame

    def __getitem__(self, column: str) -> Texts:
        return self._frame[column].to_numpy(object)

    def __iter__(self) -> Iterator[str]:
        return iter(self._frame.columns)

    def __len__(self) -> int:
        return self._frame.shape[1]


def apply(tables: Tables, repairs: Iterable[Repair]) -> Tables:
    """The tables after the repairs, in order. The given ones stay as they are."""
    changed = {side: frame.copy(deep=False) for side, frame in frames(tables).items()}
    attributes = list(tables.attributes)
    for repair in repairs:
        for side, rule in repair.rules:
            frame = changed[side]
            cells = pd.Series(rule(Cells(frame)), frame.index, object)
            if rule.new:
                frame.insert(list(frame.columns).index(rule.column) + 1, rule.new, cells)
            else:
                frame[rule.column] = cells
        if repair.new:
            attributes.append(Attribute(repair.new, repair.new))
    return Tables(changed["left"], changed.get("right", changed["left"]), tuple(attributes))
