"""Records, or their values in one column, as bags of tokens weighted by rarity."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from emclean_refine.features.census import Vocabulary
from emclean_refine.features.columns import Column
from emclean_refine.model.tables import Flags, Floats, Integers


class Bag:
    """One table's side: the tokens of one kind, from any number of its columns."""

    def __init__(
        self, columns: Sequence[Column], vocabulary: Vocabulary, weights: Sequence[float] = (1,)
    ) -> None:
        self.columns, self.vocabulary, self.weights = columns, vocabulary, weights
        tokens = [column.chunks.tokens[vocabulary.kind] for column in columns]
        self.places = [vocabulary.places(own.hashes) for own in tokens]
        self._matrices = [own.matrix for own in tokens]

    def rows(self, rows: Integers) -> sparse.csr_array:
        return self.values([column.codes[rows] for column in self.columns])

    def values(self, codes: Sequence[Integers]) -> sparse.csr_array:
        """A vector for each row of values, which `codes` gives column by column."""
        pieces, tokens = [], []
        for column, own, weight, matrix, places in zip(
            self.columns, codes, self.weights, self._matrices, self.places, strict=True
        ):
            # Only the chunks that occur here, so that few rows cost little in a large table.
            part = column.pieces[own]
            used, numbers = distinct(part.indices, part.shape[1])
            found = matrix[used]
            shape = len(own), len(used)
            pieces.append(sparse.csr_array((part.data * weight, numbers, part.indptr), shape))
            shape = len(used), len(self.vocabulary.hashes)
            tokens.append(
                sparse.csr_array((found.data, places[found.indices], found.indptr), shape)
            )
        if len(pieces) > 1:
            pieces, tokens = [sparse.hstack(pieces, "csr")], [sparse.vstack(tokens, "csr")]
        vectors = pieces[0] @ tokens[0]
        vectors.data = np.minimum(vectors.data, 1) * self.vocabulary.rarity[vectors.indices]
        return vectors


def distinct(numbers: Integers, limit: int) -> tuple[Integers, Integers]:
    """`np.unique` with its inverse, for numbers under a limit, without the sort."""
    seen = np.zeros(limit, bool)
    seen[numbers] = True
    used, places = np.flatnonzero(seen), np.empty(limit, np.int32)
    places[used] = np.arange(len(used))
    return used, places[numbers]  # type: ignore[return-value]


def among(keys: Integers, ordered: Integers) -> Flags:
    """`np.isin`, where the keys to look among are sorted already."""
    if not len(ordered):
        return np.zeros(len(keys), bool)
    found: Flags = ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys
    return found


def ratio(part: Floats, whole: Floats) -> Floats:
    """NaN where the whole is nothing."""
    share: Floats = np.divide(part, whole, out=np.full(len(whole), np.nan), where=whole > 0)
    return share


def squares(matrix: sparse.csr_array) -> Floats:
    return row_sums(matrix, matrix.data**2)


def row_sums(matrix: sparse.csr_array, values: Floats) -> Floats:
    """For each row, the sum of `values`, which stand in the places of its entries."""
    return _by_row(np.add, matrix, values)


def row_maxima(matrix: sparse.csr_array, values: Floats) -> Floats:
    return _by_row(np.maximum, matrix, values)


def _by_row(reduce: np.ufunc, matrix: sparse.csr_array, values: Floats) -> Floats:
    filled = matrix.indptr[1:] > matrix.indptr[:-1]
    result = np.zeros(matrix.shape[0])
    result[filled] = reduce.reduceat(values[: matrix.nnz], matrix.indptr[:-1][filled])
    return result


def entry_rows(matrix: sparse.csr_array) -> Integers:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def refilled(matrix: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """The matrix with `values` in the places of its entries, and none where they are 0."""
    cells = values.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy()
    result = sparse.csr_array(cells, matrix.shape)
    result.eliminate_zeros()
    return result
