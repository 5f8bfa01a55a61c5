"""A column, tokenised once. Rows point to distinct values, values to chunks, chunks to tokens."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from emclean_refine.features.census import Census, Counts
from emclean_refine.features.chunks import TEXT, Chunks, Kind, Strings, flags, joined, listing
from emclean_refine.features.spelling import LONGEST as LONGEST_NUMBER
from emclean_refine.features.spelling import Spellings
from emclean_refine.features.tokens import fold
from emclean_refine.model.tables import Integers, Texts

LONGEST = 2000  # characters of a value that are compared
SHORT = 12  # chunks; the tokens of a longer value weigh less, so that it cannot drown the others
ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+|[\xad\u200b\u2060\ufeff]")
LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})


class Folded:
    """A column's distinct cells, without differences of case, spacing or Latin accents."""

    def __init__(self, cells: Texts) -> None:
        self.codes, distinct = pd.factorize(cells)
        texts = pc.utf8_slice_codeunits(pa.array(distinct, TEXT), 0, LONGEST)
        odd = flags(pc.match_substring_regex(texts, r"[^ -~]|  |^ | $"))
        plain = pa.array(list(map(_plain, texts.filter(odd).to_pylist())), TEXT)
        self._texts = pc.replace_with_mask(pc.ascii_lower(texts), odd, plain)
        # Most values can be no date or amount, and Arrow sees that far sooner than Python.
        self._numeric = flags(pc.match_substring_regex(self._texts, r"^.{0,12}\d"))
        self._numeric &= pc.utf8_length(self._texts).to_numpy() <= LONGEST_NUMBER
        self._numeric &= ~flags(pc.ascii_is_alnum(self._texts))
        counts = np.bincount(self.codes, minlength=len(distinct))[self._numeric]
        self.spellings = Spellings(self._texts.filter(self._numeric).to_pylist(), counts.tolist())

    def respelt(self, votes: Integers) -> Strings:
        respelt = pa.array(self.spellings.respelt(votes), TEXT)
        return pc.replace_with_mask(self._texts, self._numeric, respelt)


def _plain(text: str) -> str:
    bare = ACCENTS.sub("", unicodedata.normalize("NFD", fold(text))).translate(LETTERS)
    return unicodedata.normalize("NFC", bare).strip()


class Column:
    """A part of a column is given the `votes` of the whole on the spelling of its numbers."""

    def __init__(self, cells: Texts, votes: Integers | None = None) -> None:
        self.key = object()  # stands for it in a cache, without keeping it alive
        folded = Folded(cells)
        spelt = folded.respelt(folded.spellings.votes if votes is None else votes)
        encoded = spelt.dictionary_encode()
        self.values: Strings = encoded.dictionary
        self.codes: Integers = encoded.indices.to_numpy()[folded.codes]
        split = pc.ascii_split_whitespace(self.values)
        pieces, lengths = split.flatten().dictionary_encode(), np.diff(split.offsets.to_numpy())
        self.chunks = Chunks(pieces.dictionary)
        # A row for each value, with the weight of each of its chunks.
        self.pieces = listing(pieces.indices.to_numpy(), lengths, len(pieces.dictionary))
        counts = np.bincount(self.codes, minlength=len(self.values))
        filled = counts[pc.binary_length(self.values).to_numpy() > 0].sum()
        occurrences = (counts @ self.pieces).astype(np.float32)
        self.shares = (SHORT / np.maximum(lengths, SHORT)).astype(np.float32)
        self.pieces.data = np.repeat(self.shares, lengths)
        # Each value without spaces or punctuation; blank if it has nothing else.
        self.squashed: Strings = joined(self.chunks.squashed.take(pieces.indices), lengths)
        tokens = self.chunks.tokens.items()
        self.census = Census(
            len(cells),
            int(filled),
            int(counts @ lengths),
            {kind: Counts(own.hashes, occurrences @ own.matrix) for kind, own in tokens},
        )
        self._postings: dict[Kind, sparse.csr_array] = {}

    def postings(self, kind: Kind) -> sparse.csr_array:
        """A row for each token, with its weight in each of the column's rows."""
        if kind not in self._postings:
            values = self.pieces @ self.chunks.tokens[kind].matrix
            np.minimum(values.data, 1, out=values.data)
            self._postings[kind] = values[self.codes].T.tocsr()
        return self._postings[kind]
