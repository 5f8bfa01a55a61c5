"""The chunks of text between spaces, and their tokens. A token is a 64-bit number that stands for
the same text everywhere, so columns and partitions are tokenised apart."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from emclean_refine.model.tables import Flags, Integers, Texts

Kind = Literal["words", "grams", "numbers"]
KINDS: tuple[Kind, ...] = ("words", "grams", "numbers")
Hashes = NDArray[np.uint64]
Strings = Any  # an Arrow array of TEXT

TEXT = pa.large_string()
# Anything but ASCII's punctuation and Unicode's counts as a letter: \w misses combining vowels.
LETTER = r"[^\x00-@\[-`{-\xbf\u2000-\u2bff\u3000-\u303f]"
PART_OR_END = re.compile(rf"{LETTER}+|\d+(?:\.\d+)?| ")
SHORTEST_CODE, LONGEST_CODE = 4, 24


@dataclass(frozen=True, eq=False)
class Tokens:
    hashes: Hashes  # sorted
    matrix: sparse.csr_array  # a row for each chunk, a column for each hash


class Chunks:
    def __init__(self, texts: Strings) -> None:
        compound = ~flags(pc.or_(pc.ascii_is_alpha(texts), pc.ascii_is_decimal(texts)))
        found = pa.array(PART_OR_END.findall(_spaced(texts.filter(compound))), TEXT)
        ends = flags(pc.equal(found, " "))
        parts, lengths = found.filter(~ends), np.diff(np.flatnonzero(ends), prepend=-1) - 1
        # Each chunk without its punctuation: `ps-lx350` is `pslx350`.
        self.squashed: Strings = pc.replace_with_mask(texts, compound, joined(parts, lengths))
        # A chunk's words are its parts and, if it has several, their whole.
        whole = ~compound
        whole[compound] = lengths > 1
        owners = np.append(np.repeat(np.flatnonzero(compound), lengths), np.flatnonzero(whole))
        words = pa.concat_arrays([parts, self.squashed.filter(whole)])
        hashes = pd.util.hash_array(as_objects(words), categorize=False)
        numeric = flags(pc.utf8_is_decimal(pc.utf8_slice_codeunits(words, 0, 1)))
        numeric[len(parts) :] &= ~compound[whole]
        sizes = pc.utf8_length(self.squashed).to_numpy()
        self.tokens: dict[Kind, Tokens] = {
            "words": _tokens(owners, hashes, len(texts)),
            "grams": _tokens(np.repeat(np.arange(len(texts)), sizes), self._grams(), len(texts)),
            "numbers": _tokens(owners[numeric], hashes[numeric], len(texts)),
        }
        # Which chunks look like a model number or another code.
        mixed = flags(pc.match_substring_regex(self.squashed, r"\d[^\d.]|[^\d.]\d"))
        decimal = flags(pc.utf8_is_decimal(self.squashed)) & (sizes > SHORTEST_CODE)
        self.is_code = (decimal | mixed) & (sizes >= SHORTEST_CODE) & (sizes <= LONGEST_CODE)

    def _grams(self) -> Hashes:
        """Three characters around each character of a chunk."""
        text = f" {_spaced(self.squashed)}"
        points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        at = np.flatnonzero(points != ord(" "))
        grams = np.zeros(len(at), np.uint64)
        for step in (-1, 0, 1):
            grams <<= np.uint64(21)
            grams |= points[at + step]
        return grams


def _spaced(texts: Strings) -> str:
    """One string, with a space after each text: far quicker to work on than many."""
    return f"{joined(texts, np.array([len(texts)]), ' ')[0].as_py()} " if len(texts) else ""


def _tokens(owners: Integers, hashes: Hashes, size: int) -> Tokens:
    codes, distinct = pd.factorize(hashes)
    order = np.argsort(distinct)
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    numbers = places[codes[np.argsort(owners, kind="stable")]]
    return Tokens(
        distinct[order], listing(numbers, np.bincount(owners, minlength=size), len(order))
    )


def listing(columns: NDArray[np.integer[Any]], lengths: Integers, width: int) -> sparse.csr_array:
    """Rows of those lengths, with a 1 for each of their `columns`."""
    ends = np.append(0, np.cumsum(lengths)).astype(np.int32)
    cells = np.ones(len(columns), np.float32), columns.astype(np.int32), ends
    return sparse.csr_array(cells, (len(lengths), width))


def joined(pieces: Strings, lengths: Integers, between: str = "") -> Strings:
    lists = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(lengths)), pieces)
    return pc.binary_join(lists, pa.scalar(between, TEXT))


def as_objects(texts: Strings) -> Texts:
    return np.asarray(texts.to_numpy(zero_copy_only=False))


def flags(answers: Any) -> Flags:
    return np.array(answers.to_numpy(zero_copy_only=False), bool)
