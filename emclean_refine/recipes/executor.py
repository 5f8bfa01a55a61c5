"""What replay asks of whatever carries out operations."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from typing import Protocol

import pandas as pd

from emclean_refine.model.job import Cell, Json, Side


class Table(Protocol):
    """A table that is being changed. Its methods raise an `EmcleanError` where they fail."""

    def columns(self) -> list[str]: ...

    def check(self, operation: Json) -> None:
        """Refuse, without changing anything, an operation that could not be carried out."""

    def apply(self, operation: Json) -> str:
        """Carry out an operation, and say what it did."""

    def read(self) -> dict[str, list[Cell]]:
        """The cells as they are now. Later operations must not change these lists."""

    def rows(self, column: str, texts: Collection[str]) -> dict[int, dict[str, Cell]]:
        """By position, at least the rows with one of these texts in the column. For hand edits."""


# Holds the tables that were read from files for as long as its block lasts. Its second argument
# is the number of steps to come.
Executor = Callable[
    [Mapping[Side, pd.DataFrame], int], AbstractContextManager[Mapping[Side, Table]]
]
