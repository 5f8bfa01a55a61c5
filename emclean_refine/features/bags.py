"""Records, or their values in some columns, as bags of tokens weighted by rarity."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from emclean_refine.features.columns import Column, Kind
from emclean_refine.model.tables import Floats, Integers, Pairs

SHORT = 12  # chunks; the tokens of a longer value weigh less, so that it cannot drown the others


class Bag:
    """One table's side: the tokens of one kind, from any number of its columns."""

    def __init__(
        self, columns: Sequence[Column], kind: Kind, weights: Sequence[float] = ()
    ) -> None:
        self._columns = columns
        self._kind = kind
        self._weights = weights or [1.0] * len(columns)
        self.size = len(columns[0].codes)

    @cached_property
    def _tokens(self) -> sparse.csr_array:
        matrices = [column.tokens(self._kind) for column in self._columns]
        return sparse.vstack(matrices, "csr") if len(matrices) > 1 else matrices[0]

    @cached_property
    def counts(self) -> Floats:
        """How often each token occurs."""
        total = np.zeros(self._columns[0].width(self._kind), np.float32)
        for column in self._columns:
            tokens, counts = column.counts_of(self._kind)
            total[tokens] += counts
        return total  # type: ignore[return-value]

    def rows(self, rows: Integers) -> sparse.csr_array:
        parts = []
        for column, weight in zip(self._columns, self._weights, strict=True):
            part = column.chunks[column.codes[rows]]
            lengths = np.diff(part.indptr)
            shares = (weight * SHORT / np.maximum(lengths, SHORT)).astype(np.float32)
            part.data = np.repeat(shares, lengths)
            parts.append(part)
        chunks = sparse.hstack(parts, "csr") if len(parts) > 1 else parts[0]
        # This is `chunks @ tokens`, without the product's work space for every slot of the hash.
        found = self._tokens[chunks.indices]
        weights = np.repeat(chunks.data, np.diff(found.indptr))
        cells = weights, found.indices, found.indptr[chunks.indptr]
        matrix = sparse.csr_array(cells, (len(rows), found.shape[1]))
        matrix.sum_duplicates()
        np.minimum(matrix.data, 1, out=matrix.data)
        return matrix


class Space:
    """Both tables' bags, and the rarity of tokens across them."""

    def __init__(self, left: Bag, right: Bag) -> None:
        self.left, self.right = left, right

    def vectors(self, bag: Bag, rows: Integers) -> sparse.csr_array:
        """Rarity runs from near 0 for a token in every record to 1 for a token in a single one."""
        matrix, size = bag.rows(rows), np.float32(self.left.size + self.right.size)
        counts = self.left.counts[matrix.indices] + self.right.counts[matrix.indices]
        matrix.data *= np.log1p(size / counts) / np.log1p(size)
        return matrix

    def paired(self, pairs: Pairs) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The left and the right vector of each pair."""

        def side(bag: Bag, rows: Integers) -> sparse.csr_array:
            distinct, places = np.unique(rows, return_inverse=True)
            return self.vectors(bag, distinct)[places]

        return side(self.left, pairs.left), side(self.right, pairs.right)

    def cosine(self, pairs: Pairs) -> Floats:
        left, right = self.paired(pairs)
        products = left.multiply(right)
        return ratio(row_sums(products, products.data), np.sqrt(squares(left) * squares(right)))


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
    filled = np.diff(matrix.indptr) > 0
    result = np.zeros(matrix.shape[0])
    result[filled] = reduce.reduceat(values[: matrix.nnz], matrix.indptr[:-1][filled])
    return result


def present(matrix: sparse.csr_array) -> sparse.csr_array:
    """1 wherever the matrix has an entry."""
    return sparse.csr_array(
        (np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape
    )
