"""Ways to pick the next pipeline to try. Each gives every pipeline a priority."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.preprocessing import MultiLabelBinarizer

from emclean_refine.metalearn.distances import distances
from emclean_refine.metalearn.knowledge import Known
from emclean_refine.metalearn.options import Search
from emclean_refine.metalearn.spaces import JOINT, Space
from emclean_refine.model.tables import Floats, Integers

LEAST_UNIT = 0.01  # of score: differences much below this are noise
BANDWIDTH = 0.1
RIDGE = 0.03
RECOMMENDED = 3  # tries, before model-based search takes over

Tried = Mapping[int, float]  # scores, by position in the space
Priorities = Callable[[Tried], Floats]


@dataclass(frozen=True, eq=False)
class Clues:
    """All that a method may know of a new table before its first try."""

    search: Search
    space: Space
    known: Known
    metafeatures: Floats
    probes: Floats

    def neighbours(self) -> Integers:
        """The known tables, nearest first by the standard metafeatures."""
        known, search = self.known, self.search
        apart = distances(
            search.distance, known.metafeatures, known.scaled, self.metafeatures, search.seed
        )
        return np.argsort(apart, kind="stable")

    def likeness(self) -> Floats:
        """Shares of 1 for the known tables, by how alike the probes came out."""
        # The root makes much of differences among the good probes, and little of the bad ones.
        known, new = (np.sqrt(-_relative(p, p)) for p in (self.known.probes, self.probes))
        apart = np.abs(known - new).mean(axis=1)
        weights = np.exp((apart.min() - apart) / BANDWIDTH)
        return np.asarray(weights / weights.sum())


def _relative(scores: Floats, probes: Floats) -> Floats:
    """Scores in a table's own unit: from its best probe, over the range of its probes.

    Below the worst probe all count alike, or a few disasters would decide every regression.
    """
    best = probes.max(axis=-1, keepdims=True)
    unit = best - probes.min(axis=-1, keepdims=True) + LEAST_UNIT
    return np.asarray(np.maximum((scores - best) / unit, -1))


def _improvement(outcomes: Floats, weights: Floats, tried: Tried) -> Floats:
    """What each pipeline would add to the best so far, over outcomes of the whole space."""
    mean = weights @ outcomes
    if not tried:
        return np.asarray(mean)
    best = outcomes[:, list(tried)].max(axis=1, keepdims=True)
    return np.asarray(weights @ np.maximum(outcomes - best, 0) + 1e-6 * mean)


def adaptive(clues: Clues, learns: bool = True) -> Priorities:
    """Each known table, corrected by how this one's probes and tries differ, is one outcome."""
    known, weights = clues.known, clues.likeness()
    outcomes, probes = (_relative(each, known.probes) for each in (known.scores, known.probes))

    def priorities(tried: Tried) -> Floats:
        seen = list(tried) if learns else []
        new = _relative(np.append(clues.probes, [tried[at] for at in seen]), clues.probes)
        evidence = np.hstack([probes, outcomes[:, seen]])
        centred = evidence - weights @ evidence
        weighted = centred.T * weights
        slopes = np.linalg.solve(weighted @ centred + RIDGE * np.eye(len(new)), weighted @ outcomes)
        return _improvement(outcomes + (new - evidence) @ slopes, weights, tried)

    return priorities


def portfolio(clues: Clues) -> Priorities:
    """The same for every table: next, what most helps the known tables that are served worst."""
    scaled = clues.known.scaled
    return partial(_improvement, scaled, np.ones(len(scaled)))


def nearest(clues: Clues) -> Priorities:
    return in_turn(clues.known.scores[clues.neighbours()])


def in_turn(scores: Floats) -> Priorities:
    """The paper's rule: each table's best pipeline. When those run out, each one's second best."""
    places = np.argsort(np.argsort(-scores, kind="stable"))
    turns = places * len(places) + np.arange(len(places))[:, None]
    order = -turns.min(axis=0).astype(float)
    return lambda _: order


def random(clues: Clues) -> Priorities:
    order = np.random.default_rng(clues.search.seed).random(len(clues.space.pipelines))
    return lambda _: order


def model_based(clues: Clues, start: Callable[[Clues], Priorities] = nearest) -> Priorities:
    """After the first recommendations, expected improvement under a Gaussian process over steps."""
    recommended = start(clues)
    steps = MultiLabelBinarizer().fit_transform(
        [p.name.split(JOINT) for p in clues.space.pipelines]
    )

    def priorities(tried: Tried) -> Floats:
        if len(tried) < RECOMMENDED:
            return recommended(tried)
        scores = np.array(list(tried.values()))
        # Most pipelines are poor, so far from any try we expect less than the worst of them.
        scores = (scores - scores.min()) / (scores.std() or 1) + 1
        model = GaussianProcessRegressor(RBF(2.0), alpha=0.01, optimizer=None)
        mean, spread = model.fit(steps[list(tried)], scores).predict(steps, return_std=True)
        lead = (mean - scores.max()) / spread
        return np.asarray(spread * (lead * norm.cdf(lead) + norm.pdf(lead)))

    return priorities


METHODS: Mapping[str, Callable[[Clues], Priorities]] = {
    "adaptive": adaptive,
    "probes": partial(adaptive, learns=False),
    "portfolio": portfolio,
    "nearest": nearest,
    "model-based": model_based,
    "random": random,
}


def run(
    priorities: Priorities, score: Callable[[int], float], twins: Integers, tries: int
) -> dict[int, float]:
    """Pipelines with one number in `twins` act alike: a second waits until nothing else is left."""
    tried: dict[int, float] = {}
    while len(tried) < min(tries, len(twins)):
        spent = np.isin(twins, twins[list(tried)]).astype(int)
        spent[list(tried)] = 2
        at = int(np.lexsort([-priorities(tried), spent])[0])
        tried[at] = score(at)
    return tried
