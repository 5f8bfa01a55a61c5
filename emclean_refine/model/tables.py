"""The records to match, and the contract of whatever matches them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emclean_refine.model.job import Attribute

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Tables:
    """Two tables of text, indexed by record id. A blank cell is the empty string.

    To find duplicates within one table, `right` is `left`.
    """

    left: pd.DataFrame
    right: pd.DataFrame
    attributes: tuple[Attribute, ...]

    @property
    def single(self) -> bool:
        return self.left is self.right

    def columns(self, attribute: Attribute) -> tuple[Texts, Texts]:
        return (
            self.left[attribute.left].to_numpy(object),
            self.right[attribute.right].to_numpy(object),
        )

    def locate(self, pairs: pd.DataFrame) -> Pairs:
        """The rows that `left_id` and `right_id` name; -1 where a record is gone."""
        return Pairs(
            self.left.index.get_indexer(pd.Index(pairs["left_id"])).astype(np.int64),
            self.right.index.get_indexer(pd.Index(pairs["right_id"])).astype(np.int64),
        )

    def values(self, attribute: Attribute, pairs: Pairs) -> tuple[Texts, Texts]:
        """One attribute's two values for each pair; blank where a record is gone."""
        left, right = (
            np.append(column, np.array([""], object)) for column in self.columns(attribute)
        )
        return left[pairs.left], right[pairs.right]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of records, as row positions in the left and the right table."""

    left: Integers
    right: Integers

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: Flags | Integers | slice) -> Pairs:
        return Pairs(self.left[chosen], self.right[chosen])

    def __add__(self, more: Pairs) -> Pairs:
        return Pairs(np.append(self.left, more.left), np.append(self.right, more.right))

    @classmethod
    def of(cls, keys: Integers) -> Pairs:
        return cls(keys >> 32, keys & 0xFFFFFFFF)

    @classmethod
    def merged(cls, parts: Sequence[Integers]) -> Pairs:
        """The pairs of all those keys, sorted and each once."""
        keys = np.concatenate(parts)
        keys.sort()
        return cls.of(keys[np.diff(keys, prepend=-1) > 0])

    @property
    def keys(self) -> Integers:
        """One number for each pair, which sorts by the left row and then the right."""
        return self.left.astype(np.int64) << 32 | self.right

    @property
    def flipped(self) -> Pairs:
        return Pairs(self.right, self.left)

    @property
    def ordered(self) -> Pairs:
        """Within one table: the lower row first."""
        return Pairs(np.minimum(self.left, self.right), np.maximum(self.left, self.right))

    @property
    def present(self) -> Flags:
        return (self.left >= 0) & (self.right >= 0)


class Matcher(Protocol):
    def __call__(self, train: Integers, labels: Flags, asked: Integers) -> Floats:
        """Learn from the pairs at `train`, and score those at `asked`: 0.5 or more is a match."""


class Engine(Protocol):
    """A matcher seen as a black box. It may keep a cache from one call to the next."""

    def prepare(self, tables: Tables, pairs: Pairs, seed: int) -> Matcher:
        """Do the work that needs no labels, once for all folds."""
