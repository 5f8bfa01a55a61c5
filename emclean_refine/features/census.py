"""What is counted over a whole column. The counts of its parts add up to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emclean_refine.features.chunks import KINDS, Hashes, Kind


@dataclass(frozen=True, eq=False)
class Counts:
    hashes: Hashes  # of the tokens that occur, sorted
    counts: NDArray[np.float32]

    @classmethod
    def total(cls, parts: Sequence[Counts]) -> Counts:
        if len(parts) == 1:
            return parts[0]
        hashes = np.concatenate([part.hashes for part in parts])
        order = np.argsort(hashes, kind="stable")  # which merges sorted runs
        hashes, counts = hashes[order], np.concatenate([part.counts for part in parts])[order]
        starts = np.flatnonzero(np.append(len(hashes) > 0, hashes[1:] != hashes[:-1]))
        return cls(hashes[starts], np.add.reduceat(counts, starts))


@dataclass(frozen=True, eq=False)
class Census:
    rows: int
    filled: int  # rows that are not blank
    chunks: int
    tokens: dict[Kind, Counts]

    @classmethod
    def total(cls, parts: Sequence[Census]) -> Census:
        sums = np.sum([(part.rows, part.filled, part.chunks) for part in parts], axis=0).tolist()
        tokens = {kind: Counts.total([part.tokens[kind] for part in parts]) for kind in KINDS}
        return cls(sums[0], sums[1], sums[2], tokens)


class Vocabulary:
    """The tokens of some left and some right columns, numbered from 0."""

    def __init__(self, left: Sequence[Census], right: Sequence[Census], kind: Kind) -> None:
        self.kind = kind
        sides = [Counts.total([column.tokens[kind] for column in own]) for own in (left, right)]
        self.size = max(left[0].rows + right[0].rows, 1)
        both, size = Counts.total(sides), np.float32(self.size)
        self.hashes = both.hashes
        # From near 0 for a token in every record to 1 for a token in a single one.
        self.rarity = np.log1p(size / both.counts) / np.log1p(size)
        self.counts = np.zeros((2, len(self.hashes)), np.float32)  # on the left, and on the right
        for counts, side in zip(self.counts, sides, strict=True):
            counts[self.places(side.hashes)] = side.counts

    def places(self, hashes: Hashes) -> NDArray[np.int32]:
        return np.searchsorted(self.hashes, hashes).astype(np.int32)
