"""Within one table: groups of records, joined while their pairs are matches on average."""

import heapq
from collections import defaultdict

import numpy as np
from scipy.special import expit

from emclean_refine.model.tables import Floats, Integers, Pairs

EXPECTED = 5  # candidates between two large groups of one entity; a missing one counts as 0

Bond = tuple[float, int]  # between two groups: the sum of the chances, and their number


def cluster(size: int, pairs: Pairs, logits: Floats, threshold: float) -> Integers:
    """For each record, one record of its group. An infinite logit is the user's answer."""
    chances = np.where(np.isfinite(logits), expit(logits), logits)
    drawn = np.zeros(size, bool)
    for rows in (pairs.left, pairs.right):
        drawn[rows[chances >= threshold]] = True
    near = drawn[pairs.left] & drawn[pairs.right]
    groups = _Groups(threshold)
    edges = list(
        zip(
            pairs.left[near].tolist(),
            pairs.right[near].tolist(),
            chances[near].tolist(),
            strict=True,
        )
    )
    for left, right, chance in edges:
        groups.bonds[left][right] = groups.bonds[right][left] = min(chance, 1.0), 1
    for left, right, chance in edges:
        if chance == np.inf:
            groups.join(groups.leader(left), groups.leader(right))
    for left, right, chance in edges:
        if chance >= threshold:
            groups.offer(groups.leader(left), groups.leader(right))
    groups.settle()
    leaders = np.arange(size)
    leaders[drawn] = [groups.leader(record) for record in np.flatnonzero(drawn).tolist()]
    return leaders


class _Groups:
    """Average linkage on a sparse graph."""

    def __init__(self, threshold: float) -> None:
        self.bonds: dict[int, dict[int, Bond]] = defaultdict(dict)
        self._threshold = threshold
        self._sizes: dict[int, int] = defaultdict(lambda: 1)
        self._joined: dict[int, int] = {}
        self._offers: list[tuple[float, int, int]] = []

    def leader(self, record: int) -> int:
        while record in self._joined:
            record = self._joined[record]
        return record

    def _strength(self, first: int, second: int) -> float:
        total, count = self.bonds[first].get(second, (0.0, 1))
        return total / max(count, min(self._sizes[first] * self._sizes[second], EXPECTED))

    def offer(self, first: int, second: int) -> None:
        if (strength := self._strength(first, second)) >= self._threshold:
            heapq.heappush(self._offers, (-strength, first, second))

    def settle(self) -> None:
        while self._offers:
            offered, first, second = heapq.heappop(self._offers)
            if self._strength(first, second) >= -offered:
                self.join(first, second)
            else:
                self.offer(first, second)

    def join(self, first: int, second: int) -> None:
        if first == second:
            return
        small, large = sorted((first, second), key=self._sizes.__getitem__)
        self._joined[small] = large
        self._sizes[large] += self._sizes[small]
        for other, (total, count) in self.bonds.pop(small).items():
            del self.bonds[other][small]
            if other != large:
                known = self.bonds[large].get(other, (0.0, 0))
                self.bonds[large][other] = self.bonds[other][large] = (
                    known[0] + total,
                    known[1] + count,
                )
                self.offer(large, other)
