"""The classifier that every pipeline ends in, and the resampling that comes just before it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from emclean_refine.metalearn.solver import ManyClasses, Solver, TwoClasses
from emclean_refine.model.tables import Floats, Integers

CLASS_SIZES: Mapping[str, Callable[[Integers], Any]] = {
    "oversample": np.max,
    "undersample": np.min,
    "resample": np.mean,
}
# Beyond these a Hessian costs more than it saves.
NEWTON_COLUMNS = 1000  # for two classes
NEWTON_CLASSES, NEWTON_COEFFICIENTS = 12, 500  # for more


def copies(labels: Integers, balance: str | None, seed: int) -> Floats:
    """How often each row is drawn, to bring the classes to one size."""
    counts = np.ones(len(labels))
    if balance is None:
        return counts
    random = np.random.default_rng(seed)
    classes, sizes = np.unique(labels, return_counts=True)
    wanted = int(CLASS_SIZES[balance](sizes))
    for label in classes:
        rows = np.flatnonzero(labels == label)
        if len(rows) < wanted:
            counts += np.bincount(random.choice(rows, wanted - len(rows)), minlength=len(labels))
        elif len(rows) > wanted:
            counts[random.choice(rows, len(rows) - wanted, replace=False)] = 0
    return counts


def _newton(rows: Floats, labels: Integers) -> Solver | None:
    classes, columns = np.unique(labels), rows.shape[1]
    if len(classes) == 2:
        return TwoClasses(rows, labels == classes[1]) if columns <= NEWTON_COLUMNS else None
    small = len(classes) <= NEWTON_CLASSES and len(classes) * columns <= NEWTON_COEFFICIENTS
    return ManyClasses(rows, labels) if small else None


def fit_each(
    rows: Floats, labels: Integers, weightings: Sequence[Floats]
) -> Iterator[tuple[Floats, Floats]]:
    """Coefficients and intercepts, as scikit-learn shapes them, under each weighting of rows."""
    if solver := _newton(rows, labels):
        for weights in weightings:
            solver.fit(weights)
            yield solver.coefficients()
        return
    centre = rows.mean(axis=0)
    for weights in weightings:
        model = LogisticRegression(solver="newton-cg", tol=1e-6)
        model.fit(rows - centre, labels, sample_weight=weights)
        yield model.coef_, model.intercept_ - model.coef_ @ centre


def decide(margins: Floats) -> Integers:
    """Positions among the classes that were trained on."""
    winners = margins[:, 0] > 0 if margins.shape[1] == 1 else margins.argmax(axis=1)
    return np.asarray(winners, np.int64)


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """L2 logistic regression with C = 1, on rows resampled as `balance` says."""

    def __init__(self, balance: str | None = None, seed: int = 0) -> None:
        self.balance = balance
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        weights = copies(labels, self.balance, self.seed)
        [(self.coef_, self.intercept_)] = fit_each(np.asarray(X, float), labels, [weights])
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = decide(self._margins(X))
        return np.asarray(self.classes_[winners])

    def predict_proba(self, X: ArrayLike) -> Floats:
        margins = self._margins(X)
        if margins.shape[1] == 1:
            return np.asarray(expit(np.hstack([-margins, margins])))
        return np.asarray(softmax(margins, axis=1))

    def _margins(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(np.asarray(X, float) @ self.coef_.T + self.intercept_)
