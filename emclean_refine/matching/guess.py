"""The chance that each candidate is a match, from the tables alone.

The seeds train a linear model, which learns the attributes that count. Its *likeness* is near 0.5
for a typical match and -0.5 for a typical runner-up. A pair's *standing* adds its lead over its
rivals, and a mixture fitted to the standings sets the boundary.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emclean_refine.blocking import Candidates
from emclean_refine.engines import logistic
from emclean_refine.features.comparison import Matrix
from emclean_refine.features.rivals import Rivals
from emclean_refine.matching.mixture import Boundary, Usual, boundary
from emclean_refine.matching.seeds import seeds
from emclean_refine.model.linking import Relation, limited
from emclean_refine.model.tables import Floats, Integers, Pairs

MOST_SEEDS = 5000  # of each kind
PENALTY = 0.15  # for each seed
TRUSTED = 15  # seeds of the rarer kind at which the model counts as much as plain similarity
WEAK, COMMON, DOUBT = 0.2, 0.4, 12.0  # a plain likeness; seeds a record; standings
NO_RIVAL = -0.6
WITH_LEAD = Usual(start=-0.5, decay=0.3, hill=1.4, spread=0.45, longest_decay=0.5)
WITHOUT_LEAD = Usual(start=-0.5, decay=0.12, hill=0.5, spread=0.2, longest_decay=0.25)
STRONG = 0.6  # of the typical link's likeness
CLEAR, LEVEL = 0.3, 0.05  # leads
FEW = 1
REPEATING = 0.2  # of the links; with more spare partners than this, a side is taken to repeat


@dataclass(frozen=True, eq=False)
class Likeness:
    coefficients: Floats
    intercept: float
    trust: float
    telling: float  # the plain similarity that begins to suggest a match
    doubt: float = 0  # the standing that a match needs beyond the usual

    def __call__(self, features: Matrix, similarity: Floats) -> Floats:
        # Unlike a matrix product, this gives equal rows equal sums, and so keeps ties.
        learnt = (
            np.einsum("ij,j->i", features, self.coefficients.astype(np.float32)) + self.intercept
        )
        return np.asarray(self.trust * learnt + (1 - self.trust) * self.plain(similarity))

    def plain(self, similarity: Floats) -> Floats:
        return (similarity - self.telling) / (1 - self.telling)


def learn_likeness(
    found: Candidates, single: bool, telling: float, features: Callable[[Integers], Matrix]
) -> Likeness:
    """`features` gives the standardised features of the candidates at some places."""
    kinds = [np.flatnonzero(kind) for kind in seeds(found, found.similarity, single, telling)]
    matches, others = (kind[:: len(kind) // MOST_SEEDS + 1] for kind in kinds)
    matrix = features(np.append(matches, others))
    rarer = min(len(matches), len(others))
    if rarer < 2:
        return Likeness(np.zeros(matrix.shape[1]), 0, 0, telling)
    labels = np.arange(len(matrix)) < len(matches)
    weights = np.where(labels, 0.5 / len(matches), 0.5 / len(others))
    penalties = np.append(np.full(matrix.shape[1], PENALTY), 1e-6)
    padded = np.column_stack([matrix, np.ones(len(matrix), np.float32)])
    coefficients = logistic.fit(padded, labels, penalties, weights=weights)
    values = padded @ coefficients
    coefficients /= max(np.median(values[labels]) - np.median(values[~labels]), 0.1)
    # Tables with nothing in common give seeds too, but few and weak ones.
    weak = WEAK - (np.median(found.similarity[matches]) - telling) / (1 - telling)
    records = min(len(np.unique(rows)) for rows in (found.pairs.left, found.pairs.right))
    doubt = DOUBT * max(weak, 0) * max(1 - len(kinds[0]) / records / COMMON, 0)
    return Likeness(coefficients[:-1], coefficients[-1], rarer / (rarer + TRUSTED), telling, doubt)


def standings(pairs: Pairs, likeness: Floats, relation: Relation) -> tuple[Floats, Boundary]:
    sides = list(limited(relation))
    if not any(sides):
        return likeness, boundary(likeness, WITHOUT_LEAD)
    rivals = Rivals(pairs, likeness, False, NO_RIVAL).of(pairs)[sides].max(axis=0)
    # An exact tie casts no doubt on a pair, only on the choice, which the assignment leaves open.
    if (tied := rivals == likeness).any():
        others = Rivals(pairs[~tied], likeness[~tied], False, NO_RIVAL)
        rivals[tied] = others.of(pairs[tied])[sides].max(axis=0)
    standing = 2 * likeness - rivals
    return standing, boundary(standing[likeness >= rivals], WITH_LEAD)


def infer_relation(pairs: Pairs, likeness: Floats) -> Relation:
    """A side repeats if many of its records clearly prefer a partner that another prefers too.

    Variants of one product also crowd around each other's partners, but prefer none clearly.
    """
    leads = likeness - Rivals(pairs, likeness, False, NO_RIVAL).of(pairs)
    mutual = (leads >= 0).all(axis=0) & (likeness > 0)
    if not mutual.any():
        return "one-to-one"
    strong = likeness >= STRONG * np.median(likeness[mutual])
    links = len(np.unique(pairs.left[mutual]))
    level = (leads[:, mutual & strong] < LEVEL).all(axis=0)
    if links > FEW and level.mean() > 0.5:
        return "many-to-many"
    left, right = (
        len(np.unique(own[sure])) - len(np.unique(other[sure])) > max(REPEATING * links, FEW)
        for own, other, sure in zip(
            (pairs.left, pairs.right),
            (pairs.right, pairs.left),
            strong & (leads > CLEAR),
            strict=True,
        )
    )
    if left:
        return "many-to-many" if right else "many-to-one"
    return "one-to-many" if right else "one-to-one"
