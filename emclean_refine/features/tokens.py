"""Texts as sets of tokens, held in sparse matrices so that many pairs are compared at once."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
from scipy import sparse

from emclean_refine.model.tables import Floats, Texts

Tokenizer = Callable[[str], Iterable[str]]


def fold(text: str) -> str:
    """Text without differences of case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def each(function: Callable[[str], object], texts: Texts) -> Texts:
    """Apply a function once to each distinct text."""
    codes, distinct = pd.factorize(texts)
    return np.fromiter(map(function, distinct), object, len(distinct))[codes]


def trigrams(text: str) -> list[str]:
    padded = f"##{text}$$" if text else ""
    return [padded[at : at + 3] for at in range(len(padded) - 2)]


def incidence(texts: Iterable[str], tokenize: Tokenizer) -> sparse.csr_array:
    """A row for each text, a column for each token, and 1 where the text has the token."""
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    ends = [0]
    for text in texts:
        columns.extend(map(vocabulary.__getitem__, tokenize(text)))
        ends.append(len(columns))
    shape = (len(ends) - 1, len(vocabulary))
    matrix = sparse.csr_array((np.ones(len(columns)), np.array(columns, np.int32), ends), shape)
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


@dataclass(frozen=True, eq=False)
class Overlap:
    """For each pair, the weight of its left tokens, of its right tokens and of those in both."""

    left: Floats
    right: Floats
    shared: Floats

    @classmethod
    def of(cls, left: Texts, right: Texts, tokenize: Tokenizer, *, idf: bool = False) -> "Overlap":
        """Every token weighs 1 or, with `idf`, more the rarer it is among these texts."""
        codes, distinct = pd.factorize(np.concatenate([left, right]))
        matrix = incidence(distinct, tokenize)
        weights = np.ones(matrix.shape[1])
        if idf:
            weights = np.log((len(distinct) + 1) / matrix.sum(axis=0))
        sizes = matrix @ weights
        first, second = codes[: len(left)], codes[len(left) :]
        return cls(sizes[first], sizes[second], matrix[first].multiply(matrix[second]) @ weights)

    def jaccard(self) -> Floats:
        return self._share(self.left + self.right - self.shared)

    def dice(self) -> Floats:
        return self._share((self.left + self.right) / 2)

    def cosine(self) -> Floats:
        return self._share(np.sqrt(self.left * self.right))

    def containment(self) -> Floats:
        return self._share(np.minimum(self.left, self.right))

    def _share(self, whole: Floats) -> Floats:
        known = (self.left > 0) & (self.right > 0)
        share: Floats = np.divide(self.shared, whole, out=np.full(len(whole), np.nan), where=known)
        return share
