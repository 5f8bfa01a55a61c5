"""Two-class L2 logistic regression by Newton's method.

The objective is that of scikit-learn's `LogisticRegression(C=1)`. On tables of this size most of
that estimator's time goes to checking its input, and a search fits it a thousand times.
"""

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.special import expit

from emclean_refine.model.tables import Flags, Floats

TOLERANCE = 1e-8  # of the summed loss that one more step would remove
MOST_STEPS = 200
RIDGE = 1e-13  # of the diagonal: keeps a Hessian of huge, equal columns positive definite


class Solver:
    """Fits one matrix under any row weights, each time from the last solution."""

    def __init__(self, rows: Floats, labels: Flags) -> None:
        # The intercept is free of the penalty, so centring changes nothing but the conditioning.
        self._centre = rows.mean(axis=0)
        self._rows = np.column_stack([rows - self._centre, np.ones(len(rows))])
        self._labels = labels.astype(float)
        self._penalty = np.append(np.ones(rows.shape[1]), 0)
        self._solution: Floats = np.zeros(rows.shape[1] + 1)

    def fit(self, weights: Floats) -> None:
        used = slice(None) if weights.all() else weights > 0
        rows, labels, weights = self._rows[used], self._labels[used], weights[used]

        def loss(solution: Floats) -> tuple[float, Floats]:
            margins = rows @ solution
            softplus = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
            penalty = solution[:-1] @ solution[:-1] / 2
            return weights @ (softplus - labels * margins) + penalty, margins

        solution, factor, last = self._solution, None, np.inf
        value, margins = loss(solution)
        for _ in range(MOST_STEPS):
            chances = expit(margins)
            gradient = (weights * (chances - labels)) @ rows + self._penalty * solution
            step = None if factor is None else lapack.dpotrs(factor, gradient)[0]
            # The Hessian is the dear part: keep the old one for as long as it makes good headway.
            if step is None or step @ gradient > last / 10:
                factor = self._factor(rows, weights * chances * (1 - chances))
                step = lapack.dpotrs(factor, gradient)[0]
            last = step @ gradient
            if last < TOLERANCE:
                solution = solution - step
                break
            while (reached := loss(solution - step))[0] > value + TOLERANCE:
                step = step / 2
            solution, (value, margins) = solution - step, reached
        self._solution = solution

    def coefficients(self) -> tuple[Floats, Floats]:
        slopes = self._solution[None, :-1]
        return slopes, self._solution[-1] - slopes @ self._centre

    def left_out_margins(self, weights: Floats) -> Floats:
        """Each row's margin had it been left out of the fit, to within one Newton step."""
        margins = self._rows @ self._solution
        chances = expit(margins)
        curvature = weights * chances * (1 - chances)
        factor = self._factor(self._rows, curvature)
        leverage = (solve_triangular(factor, self._rows.T, trans="T") ** 2).sum(axis=0)
        pull = weights * (chances - self._labels) * leverage
        return np.asarray(margins + pull / np.maximum(1 - curvature * leverage, 1e-6))

    def _factor(self, rows: Floats, curvature: Floats) -> Floats:
        weighted = rows * np.sqrt(curvature + 1e-16)[:, None]
        hessian = weighted.T @ weighted
        hessian.flat[:: len(hessian) + 1] += self._penalty + RIDGE * hessian.diagonal()
        return np.asarray(lapack.dpotrf(hessian)[0])
