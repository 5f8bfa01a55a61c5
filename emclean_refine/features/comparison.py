"""The features of pairs: for each attribute, and for the whole records. Unknown is NaN."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from emclean_refine.features.bags import Bag, Space, present, ratio, row_maxima, row_sums, squares
from emclean_refine.features.cache import Recent
from emclean_refine.features.codes import code_features
from emclean_refine.features.columns import Column
from emclean_refine.features.profile import Profile
from emclean_refine.model.tables import Floats, Integers, Pairs

Matrix = NDArray[np.float32]
Vectors = tuple[sparse.csr_array, sparse.csr_array]

WHOLE = -1  # the group of the features that belong to no attribute
EDITED = 64  # characters that the edit distance looks at
STEADY = 0.1  # added to each spread, so that a feature that hardly varies is not blown up


@dataclass(frozen=True, eq=False)
class Comparison:
    pairs: Pairs
    features: Matrix
    groups: Integers  # for each feature, the place of its attribute, or WHOLE
    shared: sparse.csr_array  # the words in both records
    unshared: sparse.csr_array  # the words in one

    def __getitem__(self, at: Integers) -> Comparison:
        parts = self.pairs[at], self.features[at], self.groups, self.shared[at], self.unshared[at]
        return Comparison(*parts)


class Scale:
    """Standardises features. An unknown goes to the mean, and so is evidence for neither side."""

    def __init__(self, features: Matrix) -> None:
        known = ~np.isnan(features)
        counts = np.maximum(known.sum(axis=0), 1)
        mean = np.where(known, features, 0).sum(axis=0, dtype=np.float64) / counts
        squared = np.where(known, features, 0) ** 2
        spread = np.sqrt(np.maximum(squared.sum(axis=0, dtype=np.float64) / counts - mean**2, 0))
        self.varying = spread > 1e-3
        self._mean = mean[self.varying].astype(np.float32)
        self._spread = (spread[self.varying] + STEADY).astype(np.float32)

    def __call__(self, features: Matrix) -> Matrix:
        scaled: Matrix = (features[:, self.varying] - self._mean) / self._spread
        scaled[np.isnan(scaled)] = 0
        return scaled


class Comparer:
    """Remembers each attribute's features for as long as its columns and the pairs stay."""

    def __init__(self, *, remember: bool = True) -> None:
        self._attributes: Recent[tuple[Matrix, Vectors]] = Recent()
        self._remember = remember

    def __call__(self, profile: Profile, pairs: Pairs) -> Comparison:
        keep, keys = 3 * len(profile.attributes) * self._remember, pairs.keys.tobytes()
        records = {kind: space.paired(pairs) for kind, space in profile.spaces.items()}
        words = present(records["words"][0]), present(records["words"][1])
        blocks = []
        for attribute in profile.attributes:
            left, right = profile.columns(attribute)
            own, vectors = self._attributes.get(
                (left.key, right.key, keys, profile.single),
                lambda: _attribute(left, right, pairs, profile.single),  # noqa: B023
                keep,
            )
            # A value may stand in the wrong column, so look for it in the whole other record.
            found = (
                ratio(squares(value.multiply(record)), squares(value))
                for value, record in zip(vectors, words[::-1], strict=True)
            )
            blocks.append(np.column_stack([own, *_sided(*found, single=profile.single)]))
        whole = [f for vectors in records.values() for f in _overlap(*vectors, profile.single)]
        for both in code_features(profile, pairs):
            whole += _sided(*both, single=profile.single)
        blocks.append(np.column_stack(whole))
        groups = np.repeat([*range(len(blocks) - 1), WHOLE], [block.shape[1] for block in blocks])
        shared, unshared = words[0].multiply(words[1]), abs(words[0] - words[1])
        return Comparison(pairs, np.hstack(blocks, dtype=np.float32), groups, shared, unshared)


def _sided(left: Floats, right: Floats, *, single: bool) -> list[Floats]:
    """Within one table a pair has no left and right."""
    return [np.fmin(left, right), np.fmax(left, right)] if single else [left, right]


def _overlap(left: sparse.csr_array, right: sparse.csr_array, single: bool) -> list[Floats]:
    """The cosine; how much of each side the other holds; and the weight of what is not shared."""
    products = left.multiply(right)
    both, sizes = present(products), [squares(left), squares(right)]
    unknown = np.where(sizes[0] * sizes[1] > 0, 0, np.nan)
    dot = row_sums(products, products.data)
    alone = [side - side.multiply(both) for side in (left, right)]
    rests = [squares(side) + unknown for side in alone]
    return [
        ratio(dot, np.sqrt(sizes[0] * sizes[1])),
        *_sided(1 - ratio(rests[0], sizes[0]), 1 - ratio(rests[1], sizes[1]), single=single),
        np.log1p(dot) + unknown,
        np.sqrt(row_maxima(products, products.data)) + unknown,
        *_sided(np.log1p(rests[0]), np.log1p(rests[1]), single=single),
        *_sided(*(row_maxima(side, side.data) + unknown for side in alone), single=single),
    ]


def _attribute(left: Column, right: Column, pairs: Pairs, single: bool) -> tuple[Matrix, Vectors]:
    words = Space(Bag([left], "words"), Bag([right], "words")).paired(pairs)
    grams = Space(Bag([left], "grams"), Bag([right], "grams")).paired(pairs)
    values = Pairs(left.codes[pairs.left], right.codes[pairs.right])
    features = [
        *_overlap(*words, single),
        *_overlap(*grams, single)[:3],
        *_spelling(left, right, values),
        *_amounts(left.quantities[values.left], right.quantities[values.right]),
    ]
    return np.column_stack(features).astype(np.float32), words


def _spelling(left: Column, right: Column, values: Pairs) -> list[Floats]:
    keys, places = np.unique(values.keys, return_inverse=True)
    first, second = left.squashed[Pairs.of(keys).left], right.squashed[Pairs.of(keys).right]
    unknown = np.where((first != "") & (second != ""), 0, np.nan)
    edited = process.cpdist(
        [text[:EDITED] for text in first],
        [text[:EDITED] for text in second],
        scorer=OSA.normalized_similarity,
    )
    within = np.array([a in b or b in a for a, b in zip(first, second, strict=True)], bool)
    return [(feature + unknown)[places] for feature in (first == second, edited, within)]


def _amounts(left: Floats, right: Floats) -> list[Floats]:
    """How near two numbers are, in proportion and outright; in one unit where both have one."""
    convertible = ~np.isnan(left[:, 1] + right[:, 1])
    first, second = (side[:, 0] * np.where(convertible, side[:, 1], 1) for side in (left, right))
    apart = abs(first - second)
    unit = np.where(convertible, np.maximum(left[:, 1], right[:, 1]), 1)
    larger = np.maximum(np.maximum(abs(first), abs(second)), 1e-12)
    return [np.maximum(1 - apart / larger, 0), np.exp(-np.log1p(apart / unit) / 3)]
