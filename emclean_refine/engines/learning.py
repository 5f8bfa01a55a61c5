"""What labels teach: corrections to a prior, so that twenty help and twenty thousand decide."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from emclean_refine.engines import logistic
from emclean_refine.engines.kernel import Kernel
from emclean_refine.features.bags import distinct, row_maxima, row_sums
from emclean_refine.features.comparison import WHOLE, Comparison, Matrix
from emclean_refine.features.rivals import Rivals
from emclean_refine.model.tables import Flags, Floats, Integers

PENALTY = 6.0
LOOSE = 1.0  # the penalty on the intercept and on the prior's own weight
PRIOR_UNIT = 8.0  # logits
DEFIANT, SLIPS = 7.0, 6  # logits against a label; so many such labels are no slips
KERNEL_FROM = 40, 200  # labels of the rarer class, over which its share grows
KERNEL = 0.7


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known of some pairs without labels."""

    comparison: Comparison
    features: Matrix  # standardised
    groups: Integers
    prior: Floats  # logits
    single: bool

    @cached_property
    def matrix(self) -> Matrix:
        leading = np.column_stack([np.ones(len(self.prior)), self.prior / PRIOR_UNIT])
        return np.hstack([leading, self.features], dtype=np.float32)

    @cached_property
    def words(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The shared and the unshared words, numbered densely."""
        both = self.comparison.shared, self.comparison.unshared
        used, places = distinct(np.append(both[0].indices, both[1].indices), both[0].shape[1])
        first, second = (
            sparse.csr_array((matrix.data, part, matrix.indptr), (matrix.shape[0], len(used)))
            for matrix, part in zip(both, np.split(places, [both[0].nnz]), strict=True)
        )
        return first, second


class Lesson:
    """A linear model; then a second with what the first and the labels say of words and rivals;
    and, given enough labels, a kernel model beside that."""

    def __init__(self, evidence: Evidence, train: Integers, labels: Flags) -> None:
        self._prior = evidence.prior
        start = self._fit(evidence.matrix, train, labels)
        first = self._logits(evidence.matrix, start)
        context = _context(evidence, train, labels, expit(first))
        self._matrix = np.hstack([evidence.matrix, context], dtype=np.float32)
        self._groups = np.concatenate([[WHOLE] * 2, evidence.groups, [WHOLE] * context.shape[1]])
        start = np.append(start, np.zeros(context.shape[1]))
        self._coefficients = self._fit(self._matrix, train, labels, start)
        self._share = float(np.interp(min(labels.sum(), (~labels).sum()), KERNEL_FROM, [0, KERNEL]))
        if self._share:
            known = self._matrix[train]
            linear = self._logits(known, self._coefficients, train)
            self._kernel = Kernel(known, labels, linear, np.sqrt(abs(self._coefficients) + 0.05))

    def _fit(
        self, matrix: Matrix, train: Integers, labels: Flags, start: Floats | None = None
    ) -> Floats:
        penalties = np.append([LOOSE, LOOSE], np.full(matrix.shape[1] - 2, PENALTY))
        prior = self._prior[train]
        # One or two labels that defy all evidence are more likely slips than lessons.
        odd = np.where(labels, -prior, prior) > DEFIANT
        weights = np.where(odd, min(odd.sum() / SLIPS, 1) ** 3, 1)
        return logistic.fit(matrix[train], labels, penalties, prior, weights, start)

    def _logits(self, matrix: Matrix, coefficients: Floats, at: Any = slice(None)) -> Floats:
        return np.asarray(self._prior[at] + matrix @ coefficients.astype(np.float32))

    def logits(self, asked: Integers, without: int | None = None) -> Floats:
        """`without` names an attribute, by its place, that is taken as unknown."""
        matrix = self._matrix[asked]
        matrix[:, self._groups == without] = 0
        logits = self._logits(matrix, self._coefficients, asked)
        if self._share and len(asked):
            logits += self._share * (self._kernel.logits(matrix, logits) - logits)
        return logits


def _context(evidence: Evidence, train: Integers, labels: Flags, chances: Floats) -> Floats:
    """Features drawn from the other labelled pairs. A pair's own label never reaches its own."""
    known, matched = np.zeros((2, len(chances)))
    known[train], matched[train] = 1, labels
    errors, doubts = matched - known * chances, known * chances * (1 - chances)

    def others(words: sparse.csr_array, values: Floats) -> Floats:
        own = np.repeat(values, np.diff(words.indptr))
        return np.asarray((values @ words)[words.indices] - own)

    shared, unshared = evidence.words
    # The words on which the first model went wrong.
    columns = [row_sums(w, others(w, errors) / (others(w, doubts) + 2)) for w in evidence.words]
    # The words that one record of a match seldom has alone: "upgrade", but not "new".
    dropped, kept = others(unshared, matched), (matched @ shared)[unshared.indices]
    usual = 0.6
    surprise = -np.log((dropped + usual) / (dropped + kept + 1) / usual)
    columns += [
        row_sums(unshared, surprise) / 3,
        np.maximum(row_maxima(unshared, surprise), 0),
        row_sums(unshared, np.maximum(surprise, 0)) / 2,
    ]
    pairs = evidence.comparison.pairs
    taken = 2 * Rivals(pairs, np.where(known > 0, matched, chances), evidence.single).of(pairs)
    return np.column_stack([*columns, *(np.sort(taken, axis=0) if evidence.single else taken)])
