"""Transformers that derive new columns, so that a linear classifier can follow bends."""

from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import StandardScaler

from emclean_refine.model.tables import Floats, Integers, Texts

TREES = 40
MULTIPLIED = 12  # columns
LANDMARKS = 150
SHARPNESS = 0.6  # of the kernel, over the rows' total variance


class Expansion(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def importances(self, rows: Floats, labels: Any) -> Floats:
        forest = ExtraTreesClassifier(
            25, max_leaf_nodes=12, max_features=0.5, random_state=self.seed
        )
        return np.asarray(np.nan_to_num(forest.fit(rows, labels).feature_importances_) + 1e-9)


class Products(Expansion):
    """Squares and products of the columns that a small forest uses most."""

    def fit(self, X: Floats, y: Any) -> Self:
        best = np.argsort(-self.importances(X, y), kind="stable")[:MULTIPLIED]
        self.pairs_ = np.array(list(combinations_with_replacement(best, 2)))
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(X[:, self.pairs_].prod(axis=2))

    def get_feature_names_out(self, input_features: Texts) -> Texts:
        return np.array([" * ".join(input_features[pair]) for pair in self.pairs_], object)


class Landmarks(Expansion):
    """Likeness to some of the rows (Nystroem's method), in which useful columns count for more."""

    def fit(self, X: Floats, y: Any) -> Self:
        self.weights_ = np.sqrt(self.importances(X, y)) / StandardScaler().fit(X).scale_
        rows = X * self.weights_
        self.kernel_ = Nystroem(
            gamma=SHARPNESS / (rows.var(axis=0).sum() or 1),
            n_components=min(LANDMARKS, len(rows)),
            random_state=self.seed,
        ).fit(rows)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(self.kernel_.transform(X * self.weights_))

    def get_feature_names_out(self, input_features: Texts) -> Texts:
        return np.array([f"landmark {n + 1}" for n in range(len(self.kernel_.components_))], object)


class Rules(Expansion):
    """A column of 0 and 1 for each leaf of some small boosted trees."""

    def fit(self, X: Floats, y: Any) -> Self:
        classes = len(np.unique(y))
        rounds = TREES if classes == 2 else max(TREES // classes, 1)  # a round has a tree a class
        booster = GradientBoostingClassifier(
            n_estimators=rounds, subsample=0.5, max_features=0.3, random_state=self.seed
        )
        self.trees_ = [tree.tree_ for tree in booster.fit(X, y).estimators_.ravel()]
        return self

    def transform(self, X: Floats) -> Floats:
        rows = np.ascontiguousarray(X, np.float32)
        reached = [tree.apply(rows)[:, None] == _leaves(tree) for tree in self.trees_]
        return np.hstack(reached).astype(float)

    def get_feature_names_out(self, input_features: Texts) -> Texts:
        tested = []
        for tree in self.trees_:
            paths: dict[int, list[str]] = {0: []}
            for node in np.flatnonzero(tree.children_left >= 0).tolist():
                name = input_features[tree.feature[node]]
                paths[tree.children_left[node]] = [*paths[node], f"low {name}"]
                paths[tree.children_right[node]] = [*paths[node], f"high {name}"]
            tested += [", ".join(paths[leaf]) for leaf in _leaves(tree).tolist()]
        return np.array([f"rule {n}: {path}" for n, path in enumerate(tested, 1)], object)


def _leaves(tree: Any) -> Integers:
    return np.flatnonzero(tree.children_left < 0)
