"""A column, tokenised once. Tokens are hashed, so columns need no shared vocabulary."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from emclean_refine.features.spelling import quantities, respell
from emclean_refine.features.tokens import fold
from emclean_refine.model.tables import Flags, Floats, Integers, Texts

Kind = Literal["words", "grams", "numbers"]
KINDS: tuple[Kind, ...] = ("words", "grams", "numbers")

LONGEST = 2000  # characters of a value that are compared
ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+|[\xad\u200b\u2060\ufeff]")
LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\u0131": "i"})
# Anything but ASCII's punctuation and Unicode's counts as a letter: \w misses combining vowels.
LETTER = r"[^\x00-@\[-`{-\xbf\u2000-\u2bff\u3000-\u303f]"
PART = re.compile(rf"{LETTER}+|\d+(?:\.\d+)?")
MIXED = re.compile(r"(?=.*\d)(?=.*[^\d.])")
GRAM_SLOTS = 1 << 18
CODE_LENGTHS = range(4, 25)
MIX = np.uint64(0x9E3779B97F4A7C15)


def plain(text: str) -> str:
    """Folded, and without Latin accents or invisible marks."""
    if text.isascii():
        return " ".join(text.lower().split())
    bare = ACCENTS.sub("", unicodedata.normalize("NFD", fold(text))).translate(LETTERS)
    return unicodedata.normalize("NFC", bare).strip()


def hash_width(rows: int) -> int:
    """Enough slots that few of the tables' tokens share one."""
    return 1 << int(np.clip(np.log2(rows + 1) + 6, 18, 24))


def _matrix(columns: NDArray[np.integer[Any]], lengths: Integers, width: int) -> sparse.csr_array:
    ends = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    cells = np.ones(len(columns), np.float32), columns.astype(np.int32), ends
    return sparse.csr_array(cells, (len(lengths), width))


class Column:
    """Rows point to distinct values, values to chunks between spaces, and chunks to tokens."""

    def __init__(self, cells: Texts, width: int, key: Hashable) -> None:
        self.key = key  # equal for equal cells
        self._width = width
        codes, distinct = pd.factorize(cells)
        spelt = np.array(respell([plain(text[:LONGEST]) for text in distinct]), object)
        merged, self.values = pd.factorize(spelt)
        self.codes: Integers = merged[codes]
        self.counts = np.bincount(self.codes, minlength=len(self.values))
        self.filled = float(self.counts[self.values != ""].sum() / max(len(cells), 1))
        split = pc.ascii_split_whitespace(pa.array(self.values, pa.large_string()))
        chunks = split.flatten().dictionary_encode()
        self._chunks: list[str] = chunks.dictionary.to_pylist()
        lengths = np.diff(split.offsets.to_numpy())
        self.chunks = _matrix(chunks.indices.to_numpy(), lengths, len(self._chunks))
        self._tokens: dict[Kind, sparse.csr_array] = {}
        self._counts: dict[Kind, tuple[Integers, Floats]] = {}

    def width(self, kind: Kind) -> int:
        return GRAM_SLOTS if kind == "grams" else self._width

    @cached_property
    def _parts(self) -> list[list[str]]:
        return [
            [chunk] if chunk.isalpha() or chunk.isdecimal() else PART.findall(chunk)
            for chunk in self._chunks
        ]

    @cached_property
    def squashed_chunks(self) -> Texts:
        """Each chunk without its punctuation: `ps-lx350` is `pslx350`."""
        return np.array(list(map("".join, self._parts)), object)

    @cached_property
    def squashed(self) -> Texts:
        """Each value without spaces or punctuation; blank if it has nothing else."""
        pieces = pa.array(self.squashed_chunks, pa.large_string()).take(self.chunks.indices)
        lists = pa.LargeListArray.from_arrays(self.chunks.indptr, pieces)
        joined = pc.binary_join(lists, pa.scalar("", pa.large_string()))
        return np.asarray(joined.to_numpy(zero_copy_only=False))

    @cached_property
    def is_code(self) -> Flags:
        """Which chunks look like a model number or another code."""
        return np.array(
            [
                len(chunk) in CODE_LENGTHS
                and (len(chunk) > 4 if chunk.isdecimal() else bool(MIXED.match(chunk)))
                for chunk in self.squashed_chunks
            ],
            bool,
        )

    @cached_property
    def quantities(self) -> Floats:
        return quantities(self.values.tolist())

    @cached_property
    def chunk_counts(self) -> Floats:
        return np.asarray(self.counts @ self.chunks, np.float64)

    def tokens(self, kind: Kind) -> sparse.csr_array:
        """A row for each chunk, a column for each hashed token."""
        if kind not in self._tokens:
            self._tokens[kind] = self._grams() if kind == "grams" else self._words(kind)
        return self._tokens[kind]

    def counts_of(self, kind: Kind) -> tuple[Integers, Floats]:
        """The tokens that occur, and how often."""
        if kind not in self._counts:
            matrix = self.tokens(kind)
            tokens, places = np.unique(matrix.indices, return_inverse=True)
            weights = np.repeat(self.chunk_counts, np.diff(matrix.indptr))
            self._counts[kind] = tokens, np.bincount(places, weights).astype(np.float64)
        return self._counts[kind]

    def _words(self, kind: Kind) -> sparse.csr_array:
        lists: Sequence[list[str]]
        if kind == "numbers":
            lists = [[part for part in parts if part[0].isdecimal()] for parts in self._parts]
        else:
            lists = [[*parts, "".join(parts)] if len(parts) > 1 else parts for parts in self._parts]
        words = np.array(list(chain.from_iterable(lists)), object)
        slots = pd.util.hash_array(words, categorize=False) % np.uint64(self._width)
        return _matrix(slots, np.fromiter(map(len, lists), np.int64, len(lists)), self._width)

    def _grams(self) -> sparse.csr_array:
        """Three characters around each character of a chunk."""
        text = " ".join(["", *self.squashed_chunks, ""])
        points = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
        grams = (points[:-2] << np.uint64(42)) | (points[1:-1] << np.uint64(21)) | points[2:]
        grams = grams[points[1:-1] != ord(" ")] * MIX
        slots = ((grams ^ (grams >> np.uint64(32))) * MIX >> np.uint64(40)) % np.uint64(GRAM_SLOTS)
        lengths = np.fromiter(map(len, self.squashed_chunks), np.int64, len(self._chunks))
        return _matrix(slots, lengths, GRAM_SLOTS)
