"""From scored pairs to links, with what is in doubt and how good the links are likely to be."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from emclean_refine.matching.assignment import assign
from emclean_refine.matching.clusters import cluster
from emclean_refine.matching.roster import Roster
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Json
from emclean_refine.model.linking import THRESHOLD, Policy, Relation, limited
from emclean_refine.model.tables import Flags, Floats, Integers, Pairs, Tables, Texts

DOUBT = 0.2, 0.8  # chances between these go to review
FAINT = 0.02  # the least chance that counts towards missed matches, or meets a precision
MOST_PAIRS = 30_000_000


class Linking:
    def __init__(
        self, roster: Roster, pairs: Pairs, logits: Floats, relation: Relation, policy: Policy
    ) -> None:
        self.roster, self.pairs, self.logits, self.relation = roster, pairs, logits, relation
        self.chances: Floats = expit(logits)
        self.threshold = policy.threshold or THRESHOLD
        if policy.precision:
            ranked = -np.sort(-self.chances[self._decide(FAINT)[0]])
            precise = ranked[np.cumsum(ranked) >= policy.precision * np.arange(1, len(ranked) + 1)]
            self.threshold = float(precise.min(initial=1.0))
        self.linked, self.tied = self._decide(self.threshold)

    def _decide(self, threshold: float) -> tuple[Flags, Flags]:
        if not self.roster.all.single:
            return assign(self.pairs, self.logits, self.relation, threshold)
        self._leaders = cluster(len(self.roster.distinct.left), self.pairs, self.logits, threshold)
        together = self._leaders[self.pairs.left] == self._leaders[self.pairs.right]
        return together & (self.logits > -np.inf), np.zeros(len(together), bool)

    @cached_property
    def open_chances(self) -> Floats:
        """The chances, less what a rival link has taken of them."""
        chances = self.chances.copy()
        for rows, one in zip(
            (self.pairs.left, self.pairs.right), limited(self.relation), strict=True
        ):
            if one:
                taken = np.bincount(rows, self.chances * self.linked)[rows]
                chances = np.where(self.linked, chances, chances * np.clip(1 - taken, 0, 1))
        return np.where(self.tied, chances / 2, chances)

    @property
    def doubtful(self) -> Flags:
        return self.tied | ((self.open_chances > DOUBT[0]) & (self.open_chances < DOUBT[1]))

    @cached_property
    def groups(self) -> Integers:
        """For each record, the left ones and then any right ones, its cluster's number from 1."""
        tables = self.roster.all
        if tables.single:
            groups = self._leaders[self.roster.originals]
        else:
            links, size = self.pairs[self.linked], len(tables.left) + len(tables.right)
            edges = np.ones(len(links)), (links.left, links.right + len(tables.left))
            groups = connected_components(sparse.coo_array(edges, (size, size)), directed=False)[1]
        return pd.factorize(groups)[0] + 1

    def links(self) -> pd.DataFrame:
        """`left_id`, `right_id`, `score` and `status`; for one table, all pairs of a cluster."""
        if not self.roster.all.single:
            return self.listed(np.flatnonzero(self.linked))
        pairs, originals = _within(self.groups), self.roster.originals
        keys = Pairs(originals[pairs.left], originals[pairs.right]).ordered.keys
        at = pd.Index(self.pairs.keys).get_indexer(pd.Index(keys))
        scored = at >= 0
        # A pair that is linked by way of others is as sure as its cluster is on the whole.
        leaders, size = self._leaders[self.pairs.left[self.linked]], len(self._leaders)
        sums = np.bincount(leaders, self.chances[self.linked], size)
        scores = (sums / np.maximum(np.bincount(leaders, minlength=size), 1))[
            self._leaders[keys >> 32]
        ]
        scores[scored] = np.maximum(scores[scored], self.chances[at[scored]])
        statuses = np.full(len(pairs), "linked", object)
        statuses[scored] = self._statuses(at[scored])
        copies = originals[pairs.left] == originals[pairs.right]
        scores[copies], statuses[copies] = 1, "copy"
        links = pair_frame(self.roster.all, pairs, scores)
        return links.assign(status=statuses, cluster=self.groups[pairs.left]).query(
            'status != "refused"'
        )

    def review(self) -> pd.DataFrame:
        """The ties and the doubtful pairs, linked or not, the most doubtful first."""
        at = np.flatnonzero(self.doubtful)
        at = at[np.argsort(abs(self.open_chances[at] - 0.5).round(4), kind="stable")]
        return self.listed(at).assign(linked=self.linked[at].astype(int))

    def listed(self, at: Integers) -> pd.DataFrame:
        frame = pair_frame(self.roster.distinct, self.pairs[at], self.chances[at])
        return frame.assign(status=self._statuses(at))

    def _statuses(self, at: Integers) -> Texts:
        logits = self.logits[at]
        return np.select(
            [logits == np.inf, logits == -np.inf, self.tied[at], self.doubtful[at]],
            ["labelled", "refused", "tie", "doubtful"],
            "linked",
        ).astype(object)

    def summary(self) -> Json:
        """Each candidate counts by its chance, so the estimate is of the whole tables."""
        chances, tables = self.open_chances, self.roster.all
        links, found = float(self.linked.sum()), float(chances[self.linked].sum())
        matches = found + float(chances[~self.linked & (chances > FAINT)].sum())
        sizes = np.bincount(self.groups)
        alone = sizes[self.groups] == 1
        return {
            "links": int(sizes @ (sizes - 1) // 2 if tables.single else links),
            "clusters": int((sizes > 1).sum()),
            "relation": "clusters" if tables.single else self.relation,
            "threshold": round(self.threshold, 4),
            "review": int(self.doubtful.sum()),
            "ties": int(self.tied.sum()),
            "labels": int(np.isinf(self.logits).sum()),
            "unmatched": {
                "left": int(alone[: len(tables.left)].sum()),
                **({} if tables.single else {"right": int(alone[len(tables.left) :].sum())}),
            },
            "estimate": {
                "f1": round(2 * found / (links + matches), 4),
                "precision": round(found / links, 4),
                "recall": round(found / max(matches, 1e-9), 4),
            }
            if links
            else None,
        }


def pair_frame(tables: Tables, pairs: Pairs, scores: Floats) -> pd.DataFrame:
    ids = (
        tables.left.index.to_numpy(object)[pairs.left],
        tables.right.index.to_numpy(object)[pairs.right],
    )
    frame = pd.DataFrame({"left_id": ids[0], "right_id": ids[1]}, dtype=object)
    return frame.assign(score=scores.round(4))


def _within(groups: Integers) -> Pairs:
    order = np.argsort(groups, kind="stable")
    later = np.searchsorted(groups[order], groups[order], "right") - np.arange(len(order)) - 1
    if later.sum() > MOST_PAIRS:
        raise InputError(
            f"The clusters hold {later.sum():,} pairs, too many to list. Ask for the clusters "
            "themselves, with --shape clusters."
        )
    first = np.repeat(np.arange(len(order)), later)
    steps = np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later) + 1
    return Pairs(order[first], order[first + steps])
