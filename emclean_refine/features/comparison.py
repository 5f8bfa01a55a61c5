"""The features of pairs: for each attribute, and for the whole records. Unknown is NaN."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

import numpy as np
from scipy import sparse

from emclean_refine.features.attributes import AttributeFeatures, RecordWords
from emclean_refine.features.attributes import Matrix as Matrix
from emclean_refine.features.bags import refilled
from emclean_refine.features.chunks import KINDS, Kind
from emclean_refine.features.codes import code_features
from emclean_refine.features.overlap import Overlap, sided
from emclean_refine.features.profile import Index, Profile
from emclean_refine.model import threads
from emclean_refine.model.job import Attribute
from emclean_refine.model.progress import SILENT
from emclean_refine.model.recent import Recent
from emclean_refine.model.tables import Floats, Integers, Pairs

WHOLE = -1  # the group of the features that belong to no attribute
REMEMBERED = 20_000  # pairs of one version, at least, however many batches they make
STEADY = 0.1  # added to each spread, so that a feature that hardly varies is not blown up


@dataclass(frozen=True, eq=False)
class Comparison:
    pairs: Pairs
    features: Matrix
    groups: Integers  # for each feature, the place of its attribute, or WHOLE
    similarity: Floats
    shared: sparse.csr_array  # the words in both records
    unshared: sparse.csr_array  # the words in one

    def __getitem__(self, at: Integers) -> Comparison:
        rest = self.similarity[at], self.shared[at], self.unshared[at]
        return Comparison(self.pairs[at], self.features[at], self.groups, *rest)

    @classmethod
    def joined(cls, pairs: Pairs, parts: Sequence[Comparison]) -> Comparison:
        return cls(
            pairs,
            np.vstack([part.features for part in parts]),
            parts[0].groups,
            np.concatenate([part.similarity for part in parts]),
            sparse.vstack([part.shared for part in parts], "csr"),
            sparse.vstack([part.unshared for part in parts], "csr"),
        )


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


def compare(index: Index, pairs: Pairs, comparer: Comparer | None = None) -> Comparison:
    return Comparison.joined(pairs, index.each(comparer or Comparer(0), pairs, SILENT, ""))


class Comparer:
    """Remembers each attribute's features for so many `versions` of its columns and the pairs."""

    def __init__(self, versions: int = 3) -> None:
        self._attributes: Recent[AttributeFeatures] = Recent()
        self._versions = versions

    def __call__(self, profile: Profile, pairs: Pairs) -> Comparison:
        attributes, single = profile.outline.attributes, profile.outline.single
        keys = pairs.keys.tobytes()

        def whole(kind: Kind) -> tuple[Overlap, list[Floats]]:
            overlap = profile.overlap(kind, pairs)
            return overlap, overlap.features(single)

        def own(attribute: Attribute) -> AttributeFeatures:
            return self._attributes.get(
                (profile.left[attribute.left].key, profile.right[attribute.right].key, keys),
                lambda: AttributeFeatures(profile, attribute, pairs),
                self._versions * len(attributes) * (1 + REMEMBERED // profile.outline.batch),
            )

        works: list[Any] = [partial(whole, kind) for kind in KINDS]
        works += [partial(code_features, profile, pairs), *(partial(own, a) for a in attributes)]
        (words, first), (grams, second), (_, third), codes, *parts = threads.each(call, works)
        records = [RecordWords(profile, side) for side in words.sides]
        blocks = [[*part.own, *sided(*part.found_in(records), single=single)] for part in parts]
        coded = [feature for both in codes for feature in sided(*both, single=single)]
        blocks.append([*first, *second, *third, *coded])
        return Comparison(
            pairs,
            np.array([feature for block in blocks for feature in block], np.float32).T,
            np.repeat([*range(len(parts)), WHOLE], list(map(len, blocks))),
            profile.blend(words, grams),
            refilled(words.shared, words.shared.data > 0),
            refilled(words.union, words.alone > 0),
        )
