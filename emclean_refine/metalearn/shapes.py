"""Transformers that change columns one by one, where scikit-learn has none for the job."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from emclean_refine.model.tables import Flags, Floats, Texts

CLIPPED = (0.02, 0.98)
DOUBT = 20  # a category of this many rows is half believed


def continuous(rows: Floats) -> Flags:
    """The columns of more than two values. The others are flags, and best left as they are."""
    return np.asarray(((rows != rows.min(axis=0)) & (rows != rows.max(axis=0))).any(axis=0))


class Shape(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: Floats, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        self.learn(X)
        return self

    def learn(self, rows: Floats) -> None:
        """Most shapes take something from the training rows."""


class Clip(Shape):
    def learn(self, rows: Floats) -> None:
        self.limits_ = np.quantile(rows, CLIPPED, axis=0)

    def transform(self, X: Floats) -> Floats:
        return np.asarray(np.clip(X, *self.limits_))


class Log(Shape):
    """Straight near the median and logarithmic far from it, so it suits any sign and unit."""

    def learn(self, rows: Floats) -> None:
        self.median_ = np.median(rows, axis=0)
        self.spread_ = np.abs(rows - self.median_).mean(axis=0)

    def transform(self, X: Floats) -> Floats:
        return np.asarray(np.arcsinh((X - self.median_) / self.spread_))


class Times(Shape):
    """Under a fixed penalty, smaller columns make a more cautious classifier."""

    def __init__(self, factor: float = 1) -> None:
        self.factor = factor

    def transform(self, X: Floats) -> Floats:
        return X * self.factor


class ClassShares(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Target encoding. scikit-learn's own takes its seed differently from release to release."""

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        classes = pd.get_dummies(np.asarray(y), dtype=float)
        if classes.shape[1] == 2:
            classes = classes[[classes.sum().idxmin()]]
        self.overall_ = classes.mean()
        groups = {name: classes.groupby(X[name].to_numpy()) for name in X.columns}
        self.shares_ = {
            name: (group.sum() + DOUBT * self.overall_).div(group.size() + DOUBT, axis=0)
            for name, group in groups.items()
        }
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        # An unknown category is at -1, the last row: the shares over all rows.
        return np.hstack(
            [
                np.vstack([shares, self.overall_])[shares.index.get_indexer(pd.Index(X[name]))]
                for name, shares in self.shares_.items()
            ]
        )

    def get_feature_names_out(self, input_features: Any = None) -> Texts:
        names = [
            f"{name}: share of {each}" for name in self.shares_ for each in self.overall_.index
        ]
        return np.array(names, object)
