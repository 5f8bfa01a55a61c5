"""Model numbers and other codes, looked for anywhere in the other record, however punctuated."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from emclean_refine.features.bags import distinct, entry_rows
from emclean_refine.features.census import Census
from emclean_refine.features.chunks import TEXT, as_objects
from emclean_refine.features.columns import Column
from emclean_refine.features.profile import Profile
from emclean_refine.model.tables import Floats, Integers, Pairs

CONVINCING = 8  # characters; a shorter code may be there by chance
MOST = 8  # codes of one record
NEARLY_WITHIN = 200  # characters of the other record in which a code may be nearly there
NEARLY = 70


def code_features(profile: Profile, pairs: Pairs) -> list[tuple[Floats, Floats]]:
    """For each side's codes: the share that is found, the longest found, and the nearest miss."""
    left = _Codes(profile.left, profile.survey.sides[0], pairs.left)
    right = _Codes(profile.right, profile.survey.sides[1], pairs.right)
    return list(zip(left.found_in(right), right.found_in(left), strict=True))


class _Codes:
    def __init__(self, named: dict[str, Column], whole: dict[str, Census], rows: Integers) -> None:
        # The shorter columns first: a code in a long description is more often of another thing.
        columns = [named[name] for name in sorted(named, key=lambda name: whole[name].chunks)]
        rows, self._places = distinct(rows, len(columns[0].codes))
        values = [column.squashed.take(column.codes[rows]) for column in columns]
        texts = pc.binary_join_element_wise(*values, pa.scalar("|", TEXT))
        self._texts = as_objects(texts)
        self._beginnings = as_objects(pc.utf8_slice_codeunits(texts, 0, NEARLY_WITHIN))
        owners, codes = [], []
        for column in columns:
            pieces = column.pieces[column.codes[rows]]
            chosen = column.chunks.is_code[pieces.indices]
            owners.append(entry_rows(pieces)[chosen])
            codes.append(column.chunks.squashed.take(pieces.indices[chosen]))
        owner = np.concatenate(owners)
        order = np.argsort(owner, kind="stable")
        ordered = pa.concat_arrays(codes).take(order)
        self._codes = as_objects(ordered)
        self._weights = np.minimum(pc.utf8_length(ordered).to_numpy() / CONVINCING, 1)
        self._starts = np.searchsorted(owner[order], np.arange(len(rows) + 1))

    def found_in(self, other: "_Codes") -> list[Floats]:
        counts = np.minimum(np.diff(self._starts), MOST)[self._places]
        pair = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(pair)) - (np.cumsum(counts) - counts)[pair]
        at, record = self._starts[self._places[pair]] + within, other._places[pair]
        codes, weight = self._codes[at], self._weights[at]
        found = np.fromiter(map(str.__contains__, other._texts[record], codes), bool, len(pair))
        near = found.astype(float)
        tried = np.flatnonzero(~found & (weight > 0.5))
        near[tried] = 0.01 * process.cpdist(
            codes[tried],
            other._beginnings[record[tried]],
            scorer=fuzz.partial_ratio,
            score_cutoff=NEARLY,
        )
        longest, nearest = np.zeros((2, len(counts))) + np.where(counts > 0, 0, np.nan)
        starts = (np.cumsum(counts) - counts)[counts > 0]
        longest[counts > 0] = np.maximum.reduceat(found * weight, starts)
        nearest[counts > 0] = np.maximum.reduceat(near * weight, starts)
        share = np.bincount(pair, found, len(counts)) / np.where(counts > 0, counts, np.nan)
        return [share, longest, nearest]
