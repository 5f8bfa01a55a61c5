"""`--pipeline auto`: the builtin engine's features, prepared as suited other matching tasks."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from emclean_refine.engines.builtin import Builtin
from emclean_refine.metalearn.cleansing import fitted
from emclean_refine.metalearn.columns import POINT
from emclean_refine.metalearn.examples import FEWEST_ROWS, Examples
from emclean_refine.metalearn.knowledge import Knowledge, Known
from emclean_refine.metalearn.options import Search
from emclean_refine.metalearn.searching import find
from emclean_refine.metalearn.spaces import PLAIN, WIDE
from emclean_refine.model.tables import Floats, Integers

KNOWLEDGE, METRIC = "matching", "f1"
TRIES = 5  # an evaluation searches once for each of its folds


def pair_examples(features: ArrayLike, labels: Integers) -> Examples:
    return Examples.of(pd.DataFrame(np.asarray(features, float)).assign(match=labels), "match")


class Chooser(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that chooses its pipeline from the rows that it is fitted on, and no others."""

    def __init__(self, known: Known, random_state: int | None = None) -> None:
        self.known = known
        self.random_state = random_state

    def fit(self, X: Floats, y: Any) -> Self:
        seed = self.random_state or 0
        self.classes_, sizes = np.unique(y, return_counts=True)
        if sizes.min() < FEWEST_ROWS or (pd.DataFrame(X).nunique(dropna=False) < 2).all():
            # Nothing could tell the tries apart.
            self.chosen_ = PLAIN
            kinds = dict.fromkeys(map(str, range(X.shape[1])), POINT)
            self.estimator_ = PLAIN.estimator(kinds, seed).fit(X, y)
            return self
        examples = pair_examples(X, y)
        search = Search(tries=TRIES, metric=METRIC, seed=seed)
        self.chosen_ = find(examples.searchable(seed), self.known, search).best
        self.estimator_ = fitted(self.chosen_, examples, seed)
        return self

    def predict(self, X: Floats) -> NDArray[Any]:
        return np.asarray(self.estimator_.predict(X))

    def predict_proba(self, X: Floats) -> Floats:
        return np.asarray(self.estimator_.predict_proba(X))


class AutoPipeline(Builtin):
    def __init__(self, *, knowledge: Knowledge | None = None) -> None:
        known = (knowledge or Knowledge.shipped(KNOWLEDGE)).about(WIDE, METRIC)
        super().__init__(Chooser(known), raw=True)
