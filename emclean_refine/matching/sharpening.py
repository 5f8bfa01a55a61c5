"""A second look at the boundary, where matches and the rest lie well apart.

The first model learnt from typical pairs, and the few errors of a large table are not typical. This
one learns from the sure pairs that lie nearest to the boundary, and judges those between them.
"""

from collections.abc import Callable

import numpy as np

from emclean_refine.engines import logistic
from emclean_refine.features.comparison import Matrix
from emclean_refine.model.tables import Floats, Integers

SURE, FAR = 3.0, 12.0  # logits
NEAREST = 5000  # of each class
FEWEST = 100
APART = 0.02  # unsure pairs for each match, at most
PENALTY = 10.0
ROUNDS = 4  # in each, some pairs that seemed sure turn out not to be


def sharpened(logits: Floats, features: Callable[[Integers], Matrix]) -> Floats:
    """`features` gives the standardised features of the pairs at some places."""
    unsure = np.flatnonzero(abs(logits) <= SURE)
    sure = [np.flatnonzero((sign * logits > SURE) & (sign * logits < FAR)) for sign in (1, -1)]
    if len(unsure) > APART * (logits > 0).sum() or min(map(len, sure)) < FEWEST:
        return logits
    nearest = (at[np.argsort(abs(logits[at]), kind="stable")[:NEAREST]] for at in sure)
    at = np.sort(np.concatenate([unsure, *nearest]))
    matrix = np.column_stack([features(at), np.ones(len(at), np.float32)])
    penalties = np.append(np.full(matrix.shape[1] - 1, PENALTY), 1e-3)
    result = logits.copy()
    for _ in range(ROUNDS):
        known = abs(result[at]) > SURE
        coefficients = logistic.fit(matrix[known], result[at][known] > 0, penalties)
        result[at] = np.einsum("ij,j->i", matrix, coefficients)
    return result
