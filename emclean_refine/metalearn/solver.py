"""L2 logistic regression by Newton's method.

The objective is that of scikit-learn's `LogisticRegression(C=1)`. On tables of this size most of
that estimator's time goes to checking its input, and a search fits it a thousand times.
"""

from abc import ABC, abstractmethod
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import helmert, lapack, solve_triangular
from scipy.special import expit

from emclean_refine.model.tables import Flags, Floats, Integers

TOLERANCE = 1e-8  # of the summed loss that one more step would remove
MOST_STEPS = 200
RIDGE = 1e-13  # of the diagonal: keeps a Hessian of huge, equal columns positive definite
LEAST_CURVATURE = 1e-16  # of a row: the intercept has no penalty to give it any


class Solver(ABC):
    """Fits one matrix under any row weights, each time from the last solution.

    The last axis of targets and margins runs over the rows.
    """

    def __init__(self, rows: Floats, targets: Floats) -> None:
        # The intercept is free of the penalty, so centring changes nothing but the conditioning.
        self._centre = rows.mean(axis=0)
        self._rows = np.column_stack([rows - self._centre, np.ones(len(rows))])
        self._targets = targets
        self._penalty = np.append(np.ones(rows.shape[1]), 0)
        self._solution: Floats = np.zeros((*targets.shape[:-1], rows.shape[1] + 1))

    def fit(self, weights: Floats) -> None:
        used = slice(None) if weights.all() else weights > 0
        rows, targets, weights = self._rows[used], self._targets[..., used], weights[used]

        def loss(solution: Floats) -> tuple[float, Floats]:
            margins = solution @ rows.T
            penalty = np.vdot(solution[..., :-1], solution[..., :-1]) / 2
            return float(weights @ self._losses(margins, targets) + penalty), margins

        def solved(factor: Floats, gradient: Floats) -> Floats:
            return np.reshape(lapack.dpotrs(factor, gradient.ravel())[0], gradient.shape)

        solution, factor, last = self._solution, None, np.inf
        value, margins = loss(solution)
        for _ in range(MOST_STEPS):
            gradient = weights * (self._expected(margins) - targets) @ rows
            gradient += self._penalty * solution
            step = None if factor is None else solved(factor, gradient)
            # The Hessian is the dear part: keep the old one for as long as it makes good headway.
            if step is None or np.vdot(step, gradient) > last / 10:
                factor = self._factor(rows, weights, margins)
                step = solved(factor, gradient)
            last = float(np.vdot(step, gradient))
            if last < TOLERANCE:
                solution = solution - step
                break
            while (reached := loss(solution - step))[0] > value + TOLERANCE:
                step = step / 2
            solution, (value, margins) = solution - step, reached
        self._solution = solution

    def coefficients(self) -> tuple[Floats, Floats]:
        """Slopes and intercepts, as scikit-learn shapes them."""
        solution = self._by_class(self._solution)
        return solution[:, :-1], solution[:, -1] - solution[:, :-1] @ self._centre

    def _factor(self, rows: Floats, weights: Floats, margins: Floats) -> Floats:
        hessian = self._hessian(rows, weights, margins)
        penalty = np.resize(self._penalty, len(hessian))
        hessian.flat[:: len(hessian) + 1] += penalty + RIDGE * hessian.diagonal()
        return np.asarray(lapack.dpotrf(hessian)[0])

    @abstractmethod
    def _losses(self, margins: Floats, targets: Floats) -> Floats: ...

    @abstractmethod
    def _expected(self, margins: Floats) -> Floats:
        """The targets' means, by the model's chances."""

    @abstractmethod
    def _hessian(self, rows: Floats, weights: Floats, margins: Floats) -> Floats:
        """Without the penalty. Only its upper triangle is read."""

    @abstractmethod
    def _by_class(self, solution: Floats) -> Floats: ...


class TwoClasses(Solver):
    def __init__(self, rows: Floats, labels: Flags) -> None:
        super().__init__(rows, labels.astype(float))

    def left_out_margins(self, weights: Floats) -> Floats:
        """Each row's margin had it been left out of the fit, to within one Newton step."""
        margins = self._rows @ self._solution
        chances = expit(margins)
        factor = self._factor(self._rows, weights, margins)
        leverage = weights * (solve_triangular(factor, self._rows.T, trans="T") ** 2).sum(axis=0)
        pull = (chances - self._targets) * leverage
        return np.asarray(margins + pull / np.maximum(1 - chances * (1 - chances) * leverage, 1e-6))

    def _losses(self, margins: Floats, targets: Floats) -> Floats:
        softplus = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
        return np.asarray(softplus - targets * margins)

    def _expected(self, margins: Floats) -> Floats:
        return np.asarray(expit(margins))

    def _hessian(self, rows: Floats, weights: Floats, margins: Floats) -> Floats:
        chances = expit(margins)
        weighted = rows * np.sqrt(weights * chances * (1 - chances) + LEAST_CURVATURE)[:, None]
        return np.asarray(weighted.T @ weighted)

    def _by_class(self, solution: Floats) -> Floats:
        return solution[None]


class ManyClasses(Solver):
    """Softmax. The classes' best coefficients add up to 0, so it solves for contrasts of them."""

    def __init__(self, rows: Floats, labels: Integers) -> None:
        classes, places = np.unique(labels, return_inverse=True)
        self._contrasts: Floats = helmert(len(classes))  # orthonormal, which keeps the penalty
        super().__init__(rows, self._contrasts[:, places])

    def _softmax(self, margins: Floats) -> tuple[Floats, Floats]:
        """The chances, and the log of what they were divided by."""
        logits = self._by_class(margins)
        top = logits.max(axis=0)
        odds = np.exp(logits - top)
        total = odds.sum(axis=0)
        return odds / total, top + np.log(total)

    def _losses(self, margins: Floats, targets: Floats) -> Floats:
        return np.asarray(self._softmax(margins)[1] - (targets * margins).sum(axis=0))

    def _expected(self, margins: Floats) -> Floats:
        return self._contrasts @ self._softmax(margins)[0]

    def _hessian(self, rows: Floats, weights: Floats, margins: Floats) -> Floats:
        chances = self._softmax(margins)[0]
        means, count, width = self._contrasts @ chances, len(margins), rows.shape[1]
        hessian = np.zeros((count, width, count, width))
        for a, b in combinations_with_replacement(range(count), 2):
            gaps = [self._contrasts[at, :, None] - means[at] for at in (a, b)]
            curvature = weights * (chances * gaps[0] * gaps[1]).sum(axis=0)
            hessian[a, :, b] = rows.T * (curvature + LEAST_CURVATURE * (a == b)) @ rows
        return hessian.reshape(count * width, -1)

    def _by_class(self, solution: Floats) -> Floats:
        return self._contrasts.T @ solution
