"""Records that agree in two attributes at once.

In a large table of short fields every name and street is common, and only combinations are rare.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emclean_refine.features.chunks import as_objects
from emclean_refine.features.columns import Column
from emclean_refine.features.survey import Survey
from emclean_refine.model import threads
from emclean_refine.model.tables import Floats, Integers, Pairs

CROWD = 4  # records with one key; a key of more tells too little
BATCH = 1_000_000
MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Keys:
    """A row for each record, and a column for each of the survey's keyed attributes."""

    values: NDArray[np.uint32]  # hashed; 0 is blank
    weights: NDArray[np.float32]  # by rarity

    @classmethod
    def of(cls, survey: Survey, columns: dict[str, Column], side: int, rows: Integers) -> Keys:
        values, weights, vocabulary = [], [], survey.vocabularies["words"]
        for attribute in survey.outline.keyed:
            column = columns[attribute.right if side else attribute.left]
            texts, words = as_objects(column.squashed), column.chunks.tokens["words"]
            hashes = pd.util.hash_array(texts, categorize=False).astype(np.uint32) * (texts != "")
            rarity = vocabulary.rarity[vocabulary.places(words.hashes)]
            values.append(hashes[column.codes[rows]])
            weights.append(np.sqrt(column.pieces @ (words.matrix @ rarity**2))[column.codes[rows]])
        return cls(np.column_stack(values), np.column_stack(weights))

    def _sorted(self, both: tuple[int, int]) -> tuple[NDArray[np.uint64], Integers]:
        """The keys of two attributes, and their rows. A row rides in the low bits of its key,
        since numbers sort far faster than their order is found."""
        first, second = (self.values[:, at].astype(np.uint64) for at in both)
        rows, low = np.flatnonzero((first > 0) & (second > 0)), np.uint64(2**25 - 1)
        mixed = (first << np.uint64(32) | second)[rows] * MIX
        packed = np.sort(mixed & ~low | rows.astype(np.uint64))
        return packed & ~low, (packed & low).astype(np.int64)

    def meeting(self, other: Keys) -> tuple[Pairs, Floats]:
        """The pairs that share a rare key, and the weight of all that they agree in."""

        def join(both: tuple[int, int]) -> Integers:
            (own, rows), (theirs, partners) = self._sorted(both), other._sorted(both)
            starts = np.searchsorted(theirs, own)
            counts = np.searchsorted(theirs, own, "right") - starts
            counts[counts > CROWD] = 0
            at = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
            return Pairs(np.repeat(rows, counts), partners[at]).keys

        def weigh(start: int) -> Floats:
            pairs = found[start : start + BATCH]
            equal = self.values[pairs.left] == other.values[pairs.right]
            return np.asarray(np.einsum("ij,ij->i", equal, self.weights[pairs.left]))

        found = Pairs.merged(threads.each(join, [*combinations(range(self.values.shape[1]), 2)]))
        return found, np.concatenate(threads.each(weigh, range(0, len(found) + 1, BATCH)))
