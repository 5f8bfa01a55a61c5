"""Pairs that share a record compete for it."""

import numpy as np

from emclean_refine.model.tables import Floats, Integers, Pairs


def best_first(records: Integers, scores: Floats) -> Integers:
    """The order that groups by record, each record's highest score first."""
    by_score = np.argsort(-scores, kind="stable")
    return by_score[np.argsort(records[by_score], kind="stable")]


def places(records: Integers, scores: Floats) -> Integers:
    """Each entry's place among those of its record, from 0."""
    order = best_first(records, scores)
    result = np.empty(len(order), np.int64)
    result[order] = np.arange(len(order)) - np.searchsorted(records[order], records[order])
    return result


class Rivals:
    """Each record's two best partners among some scored pairs, none of which is listed twice."""

    def __init__(self, pairs: Pairs, scores: Floats, single: bool, floor: float = 0) -> None:
        if single:
            pairs, scores = pairs + pairs.flipped, np.tile(scores, 2)
        self._left = _Best(pairs, scores, floor)
        self._right = self._left if single else _Best(pairs.flipped, scores, floor)

    def of(self, pairs: Pairs) -> Floats:
        """In two rows: the left record's best other score, and the right's. At least `floor`."""
        return np.stack([self._left.other(pairs), self._right.other(pairs.flipped)])


class _Best:
    def __init__(self, pairs: Pairs, scores: Floats, floor: float) -> None:
        size = int(pairs.left.max(initial=0)) + 2  # the last place stands for all later records
        self._first, self._second = np.full((2, size), float(floor))
        np.maximum.at(self._first, pairs.left, scores)
        self._partner = np.full(size, -1)
        top = scores == self._first[pairs.left]
        self._partner[pairs.left[top]] = pairs.right[top]
        rest = pairs.right != self._partner[pairs.left]
        np.maximum.at(self._second, pairs.left[rest], scores[rest])

    def other(self, pairs: Pairs) -> Floats:
        at = np.minimum(pairs.left, len(self._first) - 1)
        own = self._partner[at] == pairs.right
        return np.asarray(np.where(own, self._second[at], self._first[at]))
