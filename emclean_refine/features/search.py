"""The records that are most like some others, found through their rarer tokens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from emclean_refine.features.bags import Bag, distinct, entry_rows
from emclean_refine.features.chunks import Kind
from emclean_refine.features.columns import Column
from emclean_refine.features.keys import Keys
from emclean_refine.features.rivals import best_first, places
from emclean_refine.features.survey import Survey
from emclean_refine.model import threads
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Floats, Integers, Pairs

VISITS = 3000  # records that one search may meet: this keeps the work linear in the rows
# In large tables only its best few tokens may spend them all, and the others much less.
BEST_TOKENS, THRIFTY_VISITS, SPARE = 5, 500, 100_000_000
BATCH = 50_000
GOLDEN = 0.6180339887


@dataclass(frozen=True, eq=False)
class Found:
    pairs: Pairs  # the row that was asked about, and a row of the other side
    scores: Floats  # comparable only among the pairs of one asked row

    @classmethod
    def joined(cls, parts: Sequence[Found]) -> Found:
        keys = np.concatenate([np.zeros(0, np.int64), *(part.pairs.keys for part in parts)])
        scores = np.concatenate([np.zeros(0, np.float32), *(part.scores for part in parts)])
        return cls(Pairs.of(keys), scores)

    def near(self, share: float) -> Found:
        """Those that score at least that share of their row's best."""
        best = np.zeros(self.pairs.left.max(initial=0) + 1, self.scores.dtype)
        np.maximum.at(best, self.pairs.left, self.scores)
        kept = self.scores >= share * best[self.pairs.left]
        return Found(self.pairs[kept], self.scores[kept])

    def best(self, count: int) -> Found:
        kept = places(self.pairs.left, self.scores) < count
        return Found(self.pairs[kept], self.scores[kept])


@dataclass(frozen=True, eq=False)
class Search:
    """From rows of one `side`, 0 for the left, to the `count` nearest on the other.

    Both steps take the columns of a whole table, or of any part of it.
    """

    way: Kind | Literal["keys"]
    side: int
    count: int

    def queries(self, survey: Survey, columns: dict[str, Column], rows: Integers) -> Any:
        if self.way == "keys":
            return Keys.of(survey, columns, self.side, rows)
        bag = Bag([*columns.values()], survey.vocabularies[self.way], survey.weights[self.side])
        visits = bag.vocabulary.counts[1 - self.side]
        thrift = min(max(THRIFTY_VISITS, SPARE // bag.vocabulary.size), VISITS)
        most = thrift if survey.outline.keyed else VISITS
        parts = threads.each(
            lambda at: _affordable(bag.rows(rows[at]), visits, thrift, most),
            _batches(len(rows)) or [slice(0)],
        )
        return sparse.vstack(parts, "csr")

    def nearest(
        self,
        survey: Survey,
        columns: dict[str, Column],
        positions: Integers,
        asked: Sequence[tuple[Any, Integers]],
        progress: Progress = SILENT,
    ) -> Found:
        """`positions` are those of the columns' rows, and `asked` some queries with theirs."""
        side = 1 - self.side
        # Equal scores are parted by position, so that a table's search equals that of its parts.
        nudges = (1 + 1e-3 * (positions * GOLDEN % 1)).astype(np.float32)
        if self.way == "keys":
            keys, found = Keys.of(survey, columns, side, np.arange(len(positions))), []
            for own, rows in asked:
                pairs, weights = own.meeting(keys)
                met = Found(
                    Pairs(rows[pairs.left], positions[pairs.right]), weights / nudges[pairs.right]
                )
                found.append(met.near(0 if survey.outline.single else 1).best(self.count))
            return Found.joined(found)
        bag = Bag([*columns.values()], survey.vocabularies[self.way], survey.weights[side])
        norms = _norms(bag) * nudges
        return Found.joined(
            [_nearest(*own, bag, norms, positions, self.count, progress) for own in asked]
        )


def _nearest(
    asked: sparse.csr_array,
    rows: Integers,
    bag: Bag,
    norms: Floats,
    positions: Integers,
    count: int,
    progress: Progress,
) -> Found:
    tokens, numbers = distinct(asked.indices, asked.shape[1])
    asked = sparse.csr_matrix((asked.data, numbers, asked.indptr), (len(rows), len(tokens)))
    index = _postings(bag, tokens)
    index.data /= norms[index.indices]
    found = []
    for at in progress(_batches(len(rows)) if index.nnz else [], "Finding candidates"):
        best = sp_matmul_topn(asked[at], index, count, n_threads=threads.COUNT)
        found.append(Found(Pairs(rows[at][entry_rows(best)], positions[best.indices]), best.data))
    return Found.joined(found)


def _batches(count: int) -> list[slice]:
    return [slice(start, start + BATCH) for start in range(0, count, BATCH)]


def _postings(bag: Bag, tokens: Integers) -> sparse.csr_matrix:
    """A row for each of those tokens, with its weight in each record."""
    numbers = np.full(len(bag.vocabulary.hashes), -1, np.int32)
    numbers[tokens] = np.arange(len(tokens))
    parts, owners, weights = [], [], []
    for column, weight, own in zip(bag.columns, bag.weights, bag.places, strict=True):
        wanted = np.flatnonzero(numbers[own] >= 0)
        parts.append(column.postings(bag.vocabulary.kind)[wanted])
        owners.append(numbers[own[wanted]])
        weights.append(np.full(len(wanted), weight, np.float32))
    owner = np.concatenate(owners)
    cells = np.concatenate(weights), (owner, np.arange(len(owner), dtype=np.int32))
    index = sparse.csr_array(cells, (len(tokens), len(owner))) @ sparse.vstack(parts, "csr")
    rarity = np.repeat(bag.vocabulary.rarity[tokens], np.diff(index.indptr))
    index.data = np.minimum(index.data, 1) * rarity
    return sparse.csr_matrix(index)


def _norms(bag: Bag) -> Floats:
    """The records' lengths, were no token repeated. Unlike the true ones they need no vectors."""
    total = np.zeros(len(bag.columns[0].codes), np.float32)
    for column, weight, own in zip(bag.columns, bag.weights, bag.places, strict=True):
        chunks = column.chunks.tokens[bag.vocabulary.kind].matrix @ bag.vocabulary.rarity[own] ** 2
        total += (weight**2 * column.shares * (column.pieces @ chunks))[column.codes]
    return np.sqrt(total)


def _affordable(
    asked: sparse.csr_array, visits: Floats, thrift: int, most: int
) -> sparse.csr_array:
    """Each row's tokens that tell the most for their cost, as far as its visits reach."""
    costs = visits[asked.indices]
    asked.data[(costs == 0) | (costs > most)] = 0
    asked.eliminate_zeros()
    asked.sort_indices()
    costs, rows = visits[asked.indices].astype(np.int64), entry_rows(asked)
    dear = np.flatnonzero((np.bincount(rows, costs) > thrift)[rows])
    order = dear[best_first(rows[dear], asked.data[dear] / costs[dear])]
    spent = np.cumsum(costs[order])
    first = np.searchsorted(rows[order], rows[order])
    allowed = np.where(np.arange(len(order)) - first < BEST_TOKENS, most, thrift)
    asked.data[order[spent - (spent - costs[order])[first] > allowed]] = 0
    asked.eliminate_zeros()
    return asked
