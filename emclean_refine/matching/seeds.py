"""Pairs that need no label: those that stand clear of all others, and their runners-up."""

import numpy as np

from emclean_refine.blocking import Candidates
from emclean_refine.features.rivals import best_first
from emclean_refine.model.tables import Flags, Floats

CLEAR = 0.12  # the drop in similarity that sets a record's partners apart from the rest


def seeds(found: Candidates, scores: Floats, single: bool, least: float) -> tuple[Flags, Flags]:
    """The likely matches, and the likely non-matches that come nearest to them.

    Each record's candidates are cut at their widest gap. A pair above a clear gap for both of its
    records is taken as a match, and the first pair below that gap as the hardest non-match.
    """
    pairs = found.pairs
    if not len(pairs):
        return np.zeros(0, bool), np.zeros(0, bool)
    records = np.append(pairs.left, pairs.right + (0 if single else pairs.left.max() + 1))
    order = best_first(records, np.tile(scores, 2))
    owner, ranked, place = records[order], np.tile(scores, 2)[order], np.arange(len(order))
    first = np.diff(owner, prepend=-1) != 0
    last, group, starts = np.append(first[1:], True), np.cumsum(first) - 1, np.flatnonzero(first)
    drops = np.where(
        last, np.where(first, ranked - least / 2, 0), ranked - np.append(ranked[1:], 0)
    )
    widest = np.maximum.reduceat(drops, starts)[group]
    cut = np.minimum.reduceat(np.where(drops >= widest, place, len(place)), starts)[group]
    clear, next_below = np.empty((2, len(order)), bool)
    clear[order], next_below[order] = (place <= cut) & (widest >= CLEAR), place == cut + 1
    matches = clear.reshape(2, -1).all(axis=0) & (scores >= least)
    matched = np.zeros(records.max() + 1, bool)
    matched[records[np.tile(matches, 2)]] = True
    return matches, (next_below & matched[records]).reshape(2, -1).any(axis=0) & ~matches
