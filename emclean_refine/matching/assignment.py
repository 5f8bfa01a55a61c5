"""Between two tables: the set of links with the highest total that the relation allows."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.special import expit

from emclean_refine.features.rivals import Rivals, places
from emclean_refine.model.linking import Relation, limited
from emclean_refine.model.tables import Flags, Floats, Pairs

TIE = 1e-3  # logits


def assign(
    pairs: Pairs, logits: Floats, relation: Relation, threshold: float
) -> tuple[Flags, Flags]:
    """The links, and the pairs that are tied for a record and so are not linked.

    An infinite logit is the user's answer, and stands whatever the relation.
    """
    sides = [
        rows for rows, one in zip((pairs.left, pairs.right), limited(relation), strict=True) if one
    ]
    links, tied = logits == np.inf, np.zeros(len(pairs), bool)
    free = (expit(logits) >= threshold) & np.isfinite(logits)
    for rows in sides:
        free &= ~np.isin(rows, rows[links])
    at = np.flatnonzero(free)
    if len(sides) == 2:
        # Chances saturate, so a little of the logit tells two near certainties apart.
        gains = expit(logits[at]) - threshold + 1e-3 * np.logaddexp(0, logits[at])
        chosen = _one_to_one(pairs[at], gains)
    else:
        chosen = places(sides[0][at], logits[at]) == 0 if sides else np.ones(len(at), bool)
    for rows in (side[at] for side in sides):
        level = np.full(rows.max(initial=0) + 1, np.nan)
        level[rows[chosen]] = logits[at][chosen]
        equal = abs(logits[at] - level[rows]) < TIE
        tied[at] |= equal & (np.bincount(rows[equal], minlength=len(level))[rows] > 1)
    links[at[chosen]] = True
    return links & ~tied, tied


def _one_to_one(pairs: Pairs, gains: Floats) -> Flags:
    # Most pairs gain more than both of their rivals together, and so belong to every optimum.
    chosen: Flags = gains > Rivals(pairs, gains, False).of(pairs).sum(axis=0)
    rest = np.flatnonzero(
        ~np.isin(pairs.left, pairs.left[chosen]) & ~np.isin(pairs.right, pairs.right[chosen])
    )
    if len(rest):
        left, right = (
            np.unique(rows[rest], return_inverse=True)[1] for rows in (pairs.left, pairs.right)
        )
        # Whole numbers, on which the solver is sure to end. Each left record may also stay alone.
        alone = sparse.identity(left.max() + 1) * 1.0
        graph = sparse.hstack(
            [sparse.csr_array((np.rint(gains[rest] * 1e7) + 2, (left, right))), alone]
        )
        partners = min_weight_full_bipartite_matching(sparse.csr_matrix(graph), maximize=True)[1]
        chosen[rest] = partners[left] == right
    return chosen
