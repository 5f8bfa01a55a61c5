"""The features of one attribute. Each distinct pair of values is compared once."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from emclean_refine.features.bags import Bag, among, distinct, entry_rows, ratio, row_sums
from emclean_refine.features.chunks import Kind, as_objects, flags
from emclean_refine.features.columns import LONGEST, Column
from emclean_refine.features.overlap import Overlap
from emclean_refine.features.profile import Profile
from emclean_refine.features.spelling import quantities
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Floats, Integers, Pairs

Matrix = NDArray[np.float32]

EDITED = 64  # characters that the edit distance looks at


@dataclass(frozen=True, eq=False)
class _Side:
    column: Column
    codes: Integers  # the values that occur
    places: Integers  # for each pair of values, the place of its own among them

    def amounts(self) -> Floats:
        values = self.column.values.take(self.codes)
        found = np.full((len(values), 2), np.nan)
        whole = flags(pc.match_substring_regex(values, r"^\d{1,40}$"))
        found[whole, 0] = values.filter(whole).cast("float64")
        other = flags(pc.match_substring_regex(values, r"^.{0,5}\d")) & ~whole
        found[other] = quantities(values.filter(other).to_pylist())
        return found[self.places]

    def squashed(self, length: int) -> NDArray[np.object_]:
        texts = pc.utf8_slice_codeunits(self.column.squashed.take(self.codes), 0, length)
        return as_objects(texts)[self.places]


class AttributeFeatures:
    def __init__(self, profile: Profile, attribute: Attribute, pairs: Pairs) -> None:
        columns = profile.left[attribute.left], profile.right[attribute.right]
        values = Pairs(columns[0].codes[pairs.left], columns[1].codes[pairs.right].astype(np.int64))
        keys, places = np.unique(values.keys, return_inverse=True)
        values = Pairs.of(keys)
        left, right = (
            _Side(column, *distinct(codes, len(column.values)))
            for column, codes in zip(columns, (values.left, values.right), strict=True)
        )

        def overlap(kind: Kind) -> Overlap:
            vocabulary = profile.survey.vocabulary(attribute, kind)
            first, second = (
                (Bag([side.column], vocabulary).values([side.codes]), side.places)
                for side in (left, right)
            )
            return Overlap(first, second)

        words, single = overlap("words"), profile.outline.single
        features = [
            *words.features(single),
            *overlap("grams").features(single, brief=True),
            *_spelling(left, right),
            *_amounts(left.amounts(), right.amounts()),
        ]
        self.own: Matrix = np.array(features, np.float32)[:, places]  # a row for each feature
        hashes = profile.survey.vocabulary(attribute, "words").hashes
        self._words = [_Words(side[places], hashes) for side in words.sides]

    def found_in(self, records: list["RecordWords"]) -> list[Floats]:
        """A value may stand in the wrong column, so it is looked for in the whole other record."""
        return [own.share_in(other) for own, other in zip(self._words, records[::-1], strict=True)]


class RecordWords:
    """The words of one record of each pair."""

    def __init__(self, profile: Profile, vectors: sparse.csr_array) -> None:
        self.vocabulary = profile.survey.vocabularies["words"]
        self.keys = np.sort(Pairs(entry_rows(vectors), vectors.indices).keys)


class _Words:
    """Of one value of each pair, by hash, since they outlast the numbering of a vocabulary."""

    def __init__(self, vectors: sparse.csr_array, hashes: NDArray[np.uint64]) -> None:
        used, self._numbers = distinct(vectors.indices, len(hashes))
        self._vectors, self._hashes, self._squares = vectors, hashes[used], vectors.data**2
        self._sizes = row_sums(vectors, self._squares)

    def share_in(self, record: RecordWords) -> Floats:
        words = record.vocabulary.places(self._hashes)[self._numbers]
        found = among(entry_rows(self._vectors) << 32 | words, record.keys)
        return ratio(row_sums(self._vectors, self._squares * found), self._sizes)


def _spelling(left: _Side, right: _Side) -> list[Floats]:
    first, second = left.squashed(LONGEST), right.squashed(LONGEST)
    unknown = np.where((first != "") & (second != ""), 0, np.nan)
    edited = process.cpdist(
        left.squashed(EDITED), right.squashed(EDITED), scorer=OSA.normalized_similarity
    )
    within = np.array([a in b or b in a for a, b in zip(first, second, strict=True)], bool)
    return [feature + unknown for feature in (first == second, edited, within)]


def _amounts(left: Floats, right: Floats) -> list[Floats]:
    """How near two numbers are, in proportion and outright; in one unit where both have one."""
    convertible = ~np.isnan(left[:, 1] + right[:, 1])
    first, second = (side[:, 0] * np.where(convertible, side[:, 1], 1) for side in (left, right))
    apart = abs(first - second)
    unit = np.where(convertible, np.maximum(left[:, 1], right[:, 1]), 1)
    larger = np.maximum(np.maximum(abs(first), abs(second)), 1e-12)
    return [np.maximum(1 - apart / larger, 0), np.exp(-np.log1p(apart / unit) / 3)]
