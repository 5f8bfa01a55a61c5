"""A correction that a linear model cannot make, from the labelled pairs that a pair resembles.

It is logistic regression with a Gaussian kernel, on the most doubtful pairs as landmarks (Nyström).
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from emclean_refine.engines import logistic
from emclean_refine.features.comparison import Matrix
from emclean_refine.model.tables import Flags, Floats

LANDMARKS = 200
EASY = 5.0  # logits; a pair that is judged rightly by more than this teaches little
NARROWNESS = 1.5  # of the kernel, at the median distance between landmarks
PENALTY = 0.04
KEPT = 0.6  # of the linear model's logits


class Kernel:
    """`importance` weighs the features. `logits` are the linear model's."""

    def __init__(self, features: Matrix, labels: Flags, logits: Floats, importance: Floats) -> None:
        margins = np.where(labels, logits, -logits)
        hard = np.argsort(margins, kind="stable")[: max(int((margins < EASY).sum()), LANDMARKS)]
        features, labels, logits = features[hard], labels[hard], logits[hard]
        self._importance = importance.astype(np.float32)
        doubtful = np.argsort(abs(logits), kind="stable")[:LANDMARKS]
        self._landmarks = features[doubtful] * self._importance
        distances = self._distances(features)
        self._rate = np.float32(NARROWNESS / max(float(np.median(distances[doubtful])), 1e-3))
        nearness = np.exp(-self._rate * distances)
        root = cholesky(nearness[doubtful] + 1e-3 * np.eye(len(doubtful)))
        whitening = solve_triangular(root, np.eye(len(root))).astype(np.float32)
        penalties = np.full(len(root), PENALTY)
        fitted = logistic.fit(nearness @ whitening, labels, penalties, KEPT * logits)
        self._coefficients = whitening @ fitted

    def _distances(self, features: Matrix) -> Matrix:
        points, marks = features * self._importance, self._landmarks
        squared = (points**2).sum(axis=1)[:, None] + (marks**2).sum(axis=1) - 2 * points @ marks.T
        return np.asarray(np.maximum(squared, 0))

    def logits(self, features: Matrix, linear: Floats) -> Floats:
        nearness = np.exp(-self._rate * self._distances(features))
        return np.asarray(KEPT * linear + nearness @ self._coefficients)
