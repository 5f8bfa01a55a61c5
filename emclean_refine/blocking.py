"""Candidates: for each record, the few that are most like it, found through its rarer tokens."""

import os
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from emclean_refine.features.bags import Bag, Space, squares
from emclean_refine.features.columns import Kind
from emclean_refine.features.profile import Profile
from emclean_refine.features.rivals import Rivals, best_first, places
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Floats, Integers, Pairs

VISITS = 3000  # records that one search may meet: this keeps the work linear in the rows
FEW_WORDS = 8  # records shorter than this are also searched by 3-grams, which survive a typo
NEIGHBOURS = 10  # that a search returns; twice as many within one table, where groups are larger
FEWEST_NEIGHBOURS = 3
SEARCHED_PAIRS = 600_000  # in large tables the neighbours become fewer, to stay near this
KEPT = 6  # of each record's neighbours in the other table
PER_ROW = 20  # candidates, on average, for a row of the smaller table
BATCH = 50_000


@dataclass(frozen=True, eq=False)
class Candidates:
    pairs: Pairs  # sorted, each once
    similarity: Floats


def candidates(profile: Profile, progress: Progress = SILENT) -> Candidates:
    rows = [np.arange(size) for size in profile.sizes]
    count = int(np.clip(SEARCHED_PAIRS // sum(profile.sizes), FEWEST_NEIGHBOURS, NEIGHBOURS))
    pairs = neighbours(profile, Pairs(*rows), count * (1 + profile.single), progress)
    similarity = profile.similarity(pairs, progress)
    if profile.single:
        return Candidates(pairs, similarity)
    place = np.minimum(places(pairs.left, similarity), places(pairs.right, similarity))
    # Each record keeps its best candidate; the others share the room that is left.
    merit = np.where(place == 0, 2, np.where(place < KEPT, similarity, -1))
    room = min(max(PER_ROW * min(profile.sizes), int((place == 0).sum())), int((merit >= 0).sum()))
    kept = np.sort(np.argsort(-merit, kind="stable")[:room])
    return Candidates(pairs[kept], similarity[kept])


def rivals(profile: Profile, pairs: Pairs) -> Rivals:
    """The best partners in the whole tables of the records that these pairs name."""
    found = neighbours(profile, Pairs(np.unique(pairs.left), np.unique(pairs.right)), 3)
    return Rivals(found, profile.similarity(found), profile.single)


def neighbours(profile: Profile, asked: Pairs, count: int, progress: Progress = SILENT) -> Pairs:
    """Up to `count` partners for each of the `asked` left rows and right rows, in each space."""
    kinds: list[Kind] = ["words", "grams"] if profile.length < FEW_WORDS else ["words"]
    found = []
    for space in (profile.spaces[kind] for kind in kinds):
        if profile.single:
            rows = np.union1d(asked.left, asked.right)
            pairs = _search(space, space.left, rows, space.left, count + 1, progress)
            found.append(pairs[pairs.left != pairs.right].ordered.keys)
        else:
            found.append(_search(space, space.left, asked.left, space.right, count, progress).keys)
            pairs = _search(space, space.right, asked.right, space.left, count, progress)
            found.append(pairs.flipped.keys)
    keys = np.sort(np.concatenate(found))
    return Pairs.of(keys[np.diff(keys, prepend=-1) > 0])


def _search(
    space: Space, own: Bag, rows: Integers, other: Bag, count: int, progress: Progress
) -> Pairs:
    index = sparse.vstack(
        [_unit(space.vectors(other, part)) for part in _batches(np.arange(other.size))], "csr"
    ).T.tocsr()
    visits = np.diff(index.indptr)
    found = Pairs(rows[:0], rows[:0])
    for part in progress(_batches(rows), "Finding candidates"):
        queries = _affordable(space.vectors(own, part), visits)
        best = sp_matmul_topn(
            sparse.csr_matrix(queries), sparse.csr_matrix(index), count, n_threads=os.cpu_count()
        )
        found += Pairs(np.repeat(part, np.diff(best.indptr)), best.indices.astype(np.int64))
    return found


def _batches(rows: Integers) -> list[Integers]:
    return np.array_split(rows, len(rows) // BATCH + 1)


def _unit(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix.data /= np.repeat(np.sqrt(squares(matrix)), np.diff(matrix.indptr))
    return matrix


def _affordable(queries: sparse.csr_array, visits: Integers) -> sparse.csr_array:
    """Each row's tokens that tell the most for their cost, as far as its visits reach."""
    costs = visits[queries.indices]
    queries.data[(costs == 0) | (costs > VISITS)] = 0
    queries.eliminate_zeros()
    costs = visits[queries.indices]
    rows = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
    dear = np.flatnonzero((np.bincount(rows, costs) > VISITS)[rows])
    order = dear[best_first(rows[dear], queries.data[dear] / costs[dear])]
    spent = np.cumsum(costs[order])
    before = (spent - costs[order])[np.searchsorted(rows[order], rows[order])]
    queries.data[order[spent - before > VISITS]] = 0
    queries.eliminate_zeros()
    return queries
