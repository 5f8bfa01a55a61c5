"""Linear metric learning: two weighted L1 distances and four Mahalanobis ones.

They are written here because metric-learn has no LEGO, and has had no release since 2023.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.spatial.distance import cdist
from scipy.special import expit

from emclean_refine.model.tables import Floats, Integers

PAIRS = 1500
EXTREME = 0.25  # the share of pairs that counts as alike, and as unlike
LEGO_RATE = 0.02
ITML_SLACK = 0.05
MOST_STEPS = 30

Distance = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Lesson:
    """Random pairs of tables, with the distance wanted between them at a mean of 1."""

    tables: Floats  # their metafeatures
    left: Integers
    right: Integers
    wanted: Floats
    seed: int

    @classmethod
    def of(cls, tables: Floats, wanted: Floats, seed: int) -> "Lesson":
        random, count = np.random.default_rng(seed), len(tables)
        left = random.integers(count, size=PAIRS)
        right = (left + random.integers(1, count, size=PAIRS)) % count
        sampled = wanted[left, right] + 1e-3
        return cls(tables, left, right, sampled / sampled.mean(), seed)

    @property
    def gaps(self) -> Floats:
        """Scaled so that a gap's squared length is about 1, like the distances wanted."""
        return np.asarray(self.tables[self.left] - self.tables[self.right]) / self.unit

    @property
    def unit(self) -> float:
        return float(np.sqrt(2 * self.tables.shape[1]))

    @property
    def extremes(self) -> tuple[Floats, Floats]:
        """The gaps of the pairs most alike, and of those least alike."""
        order, count = np.argsort(self.wanted, kind="stable"), int(EXTREME * PAIRS)
        return self.gaps[np.sort(order[:count])], self.gaps[np.sort(order[-count:])]


Learner = Callable[[Lesson], Distance]


def weighted_l1(lesson: Lesson) -> Distance:
    """Weights by non-negative least squares on the distances wanted."""
    gaps = np.abs(lesson.gaps)
    weights = nnls(gaps - gaps.mean(axis=0), lesson.wanted - 1, maxiter=1000)[0]
    return partial(cdist, metric="cityblock", w=weights + 1e-9)


def ranked_l1(lesson: Lesson) -> Distance:
    """Weights under which, of two pairs, the one that should be nearer is: a logistic loss."""
    gaps = np.abs(lesson.gaps)
    leads = np.diff(gaps, axis=0) * np.sign(np.diff(lesson.wanted))[:, None]

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = leads @ weights
        value = np.logaddexp(0, -margins).sum() + weights @ weights / 2
        return value, weights - expit(-margins) @ leads

    count = gaps.shape[1]
    weights = minimize(loss, np.ones(count), jac=True, bounds=[(1e-9, None)] * count).x
    return partial(cdist, metric="cityblock", w=weights)


def lego(lesson: Lesson) -> Distance:
    """LogDet exact gradient online (Jain, Kulis, Dhillon and Grauman, 2009)."""
    matrix = np.eye(lesson.tables.shape[1])
    for gap, wanted in zip(lesson.gaps, lesson.wanted, strict=True):
        image = matrix @ gap
        if (now := float(gap @ image)) > 1e-9:
            lag = LEGO_RATE * wanted * now - 1
            after = (lag + (lag**2 + 4 * LEGO_RATE * now**2) ** 0.5) / (2 * LEGO_RATE * now)
            matrix += (after - now) / now**2 * image[:, None] * image
    return _mahalanobis(matrix)


def itml(lesson: Lesson) -> Distance:
    """Information-theoretic metric learning (Davis et al., 2007), by Bregman projections."""
    gaps = np.stack(lesson.extremes, axis=1).reshape(-1, lesson.tables.shape[1])
    signs = np.tile([1.0, -1.0], len(gaps) // 2)
    bounds = np.tile(np.quantile((gaps**2).sum(axis=1), [0.05, 0.95]) + 1e-6, len(gaps) // 2)
    matrix, duals = np.eye(gaps.shape[1]), np.zeros(len(gaps))
    for at in [*range(len(gaps))] * 2:
        image, sign = matrix @ gaps[at], signs[at]
        if (now := float(gaps[at] @ image)) > 1e-9:
            move = min(duals[at], sign * (1 / now - 1 / bounds[at]) * ITML_SLACK / (ITML_SLACK + 1))
            duals[at] -= move
            bounds[at] = 1 / (1 / bounds[at] + sign * move / ITML_SLACK)
            matrix += sign * move / (1 - sign * move * now) * image[:, None] * image
    return _mahalanobis(matrix)


def kissme(lesson: Lesson) -> Distance:
    """The likelihood ratio of two Gaussians over gaps (Koestinger et al., 2012)."""
    ridge = 0.1 * np.eye(lesson.tables.shape[1]) / lesson.tables.shape[1]
    alike, unlike = (np.linalg.inv(gaps.T @ gaps / len(gaps) + ridge) for gaps in lesson.extremes)
    return _mahalanobis(alike - unlike)


def least_squares(lesson: Lesson) -> Distance:
    """The linear map whose lengths come closest to the distances wanted."""
    gaps, count = lesson.gaps, lesson.tables.shape[1]

    def loss(flat: Floats) -> tuple[float, Floats]:
        mapped = gaps @ flat.reshape(count, count)
        value, slope = stress(mapped, lesson.wanted)
        return value, (gaps.T @ slope).ravel()

    mapping = descend(loss, np.eye(count).ravel()).reshape(count, count)
    return _mahalanobis(mapping @ mapping.T)


def stress(gaps: Floats, wanted: Floats) -> tuple[float, Floats]:
    """The mean squared error of the gaps' lengths, and its gradient."""
    lengths = np.sqrt((gaps**2).sum(axis=1) + 1e-9)
    errors = lengths - wanted
    return float(np.mean(errors**2)), gaps * (2 * errors / lengths / len(gaps))[:, None]


def descend(loss: Callable[[Floats], tuple[float, Floats]], start: Floats) -> Floats:
    """Stopping early is the only guard against learning a few hundred tables by heart."""
    options = {"maxiter": MOST_STEPS}
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)


def _mahalanobis(matrix: Floats) -> Distance:
    values, vectors = np.linalg.eigh(matrix)
    mapping = vectors * np.sqrt(np.maximum(values, 0))
    return lambda new, known: np.asarray(cdist(new @ mapping, known @ mapping))
