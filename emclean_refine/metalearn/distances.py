"""Distances between tables, from their standardised metafeatures: fixed ones and learned ones."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from emclean_refine.metalearn import learners, networks
from emclean_refine.metalearn.learners import Distance, Learner, Lesson
from emclean_refine.model.tables import Floats

FIXED = {
    "l1": "cityblock",
    "l2": "euclidean",
    "l-infinity": "chebyshev",
    "cosine": "cosine",
    "canberra": "canberra",
}
LEARNERS: Mapping[str, Learner] = {
    "weighted-l1": learners.weighted_l1,
    "ranked-l1": learners.ranked_l1,
    "lego": learners.lego,
    "itml": learners.itml,
    "kissme": learners.kissme,
    "least-squares": learners.least_squares,
    "shallow-net": networks.shallow,
    "deep-net": networks.deep,
    "local-net": networks.local,
}


def ranking_distance(scaled: Floats) -> Floats:
    """How differently two tables rank the pipelines: (1 - Spearman's correlation) / 2."""
    with np.errstate(all="ignore"):  # a table on which all pipelines tie has no ranking
        return np.asarray((1 - np.nan_to_num(np.corrcoef(rankdata(scaled, axis=1)))) / 2)


def swap_distance(scaled: Floats) -> Floats:
    """d_swap: the mean of each table's error under the other's best pipeline."""
    errors = 1 - scaled[:, scaled.argmax(axis=1)]
    return np.asarray((errors + errors.T) / 2)


TARGETS: Mapping[str, Callable[[Floats], Floats]] = {
    "ranking": ranking_distance,
    "swap": swap_distance,
}
DISTANCES = [
    *FIXED,
    "random",
    *(f"{learner}:{target}" for learner in LEARNERS for target in TARGETS),
]


def distances(name: str, known: Floats, scaled: Floats, new: Floats, seed: int) -> Floats:
    """From a new table to each known one. A learned distance trains on the known ones alone."""
    if name == "random":
        return np.random.default_rng(seed).random(len(known))
    spread = known.std(axis=0)
    varies = spread > 1e-9
    if not varies.any():
        return np.zeros(len(known))
    new, known = (
        ((each - known.mean(axis=0)) / np.where(varies, spread, 1)) for each in (new, known)
    )
    new, known = new[None, varies], known[:, varies]
    distance: Distance
    if name in FIXED:
        distance = partial(cdist, metric=FIXED[name])
    else:
        learner, _, target = name.partition(":")
        distance = LEARNERS[learner](Lesson.of(known, TARGETS[target](scaled), seed))
    return np.asarray(distance(new, known)[0])
