"""Model numbers and other codes, looked for anywhere in the other record, however punctuated."""

from collections.abc import Collection

import numpy as np
from rapidfuzz import fuzz, process

from emclean_refine.features.columns import Column
from emclean_refine.features.profile import Profile
from emclean_refine.model.tables import Floats, Integers, Pairs, Texts

CONVINCING = 8  # characters; a shorter code may be there by chance
MOST = 8  # codes of one record
NEARLY_WITHIN = 200  # characters of the other record in which a code may be nearly there
NEARLY = 70


def code_features(profile: Profile, pairs: Pairs) -> list[tuple[Floats, Floats]]:
    """For each side's codes: the share that is found, the longest found, and the nearest miss."""
    left, right = (
        _Codes(profile.left.values(), pairs.left),
        _Codes(profile.right.values(), pairs.right),
    )
    return list(zip(left.found_in(right), right.found_in(left), strict=True))


class _Codes:
    def __init__(self, columns: Collection[Column], rows: Integers) -> None:
        distinct, self._places = np.unique(rows, return_inverse=True)
        # The shorter columns first: a code in a long description is more often of another thing.
        columns = sorted(columns, key=lambda column: column.chunk_counts.sum())
        values = zip(*(column.squashed[column.codes[distinct]] for column in columns), strict=True)
        self._texts: Texts = np.array(list(map("|".join, values)), object)
        owners, codes = [], []
        for column in columns:
            chunks = column.chunks[column.codes[distinct]]
            chosen = column.is_code[chunks.indices]
            owners.append(np.repeat(np.arange(len(distinct)), np.diff(chunks.indptr))[chosen])
            codes.append(column.squashed_chunks[chunks.indices[chosen]])
        owner = np.concatenate(owners)
        order = np.argsort(owner, kind="stable")
        self._codes: Texts = np.concatenate(codes)[order]
        self._starts = np.searchsorted(owner[order], np.arange(len(distinct) + 1))

    def found_in(self, other: "_Codes") -> list[Floats]:
        counts = np.minimum(np.diff(self._starts), MOST)[self._places]
        pair = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(pair)) - (np.cumsum(counts) - counts)[pair]
        codes = self._codes[self._starts[self._places[pair]] + within]
        texts = other._texts[other._places[pair]]
        found = np.fromiter(map(str.__contains__, texts, codes), bool, len(pair))
        weight = np.minimum(np.fromiter(map(len, codes), int, len(pair)) / CONVINCING, 1)
        near = found.astype(float)
        tried = np.flatnonzero(~found & (weight > 0.5))
        near[tried] = 0.01 * process.cpdist(
            codes[tried],
            [text[:NEARLY_WITHIN] for text in texts[tried]],
            scorer=fuzz.partial_ratio,
            score_cutoff=NEARLY,
        )
        longest, nearest = np.full((2, len(counts)), np.nan)
        np.fmax.at(longest, pair, found * weight)
        np.fmax.at(nearest, pair, near * weight)
        share = np.bincount(pair, found, len(counts)) / np.where(counts > 0, counts, np.nan)
        return [share, longest, nearest]
