"""Magellan (py_entitymatching): its automatic features, and any of its six matchers."""

import copy
import warnings

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer

from emclean_refine.engines.magellan_features import Features
from emclean_refine.features.stringmatching import require_extra
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Flags, Floats, Integers, Matcher, Pairs, Tables

MATCHERS = {
    "forest": "RFMatcher",
    "tree": "DTMatcher",
    "svm": "SVMMatcher",
    "logistic": "LogRegMatcher",
    "linear": "LinRegMatcher",
    "bayes": "NBMatcher",
}
MEAN = "mean"


class Magellan:
    def __init__(self, matcher: str = "forest") -> None:
        if matcher not in (names := [*MATCHERS, MEAN]):
            raise InputError(f'Magellan has no matcher "{matcher}". Choose from {listed(names)}.')
        require_extra("py_entitymatching", "The magellan engine")
        self._matcher = matcher
        self._features = Features()

    @property
    def members(self) -> list["Magellan"]:
        """For `mean`, the six engines whose figures are averaged. They share one cache."""
        members = []
        for name in MATCHERS if self._matcher == MEAN else ():
            members.append(copy.copy(self))
            members[-1]._matcher = name
        return members

    def prepare(self, tables: Tables, pairs: Pairs, seed: int) -> Matcher:
        features = self._features.of(tables, pairs)
        names = list(MATCHERS) if self._matcher == MEAN else [self._matcher]

        def matcher(train: Integers, labels: Flags, asked: Integers) -> Floats:
            if not len(asked):
                return np.zeros(0)
            imputer = SimpleImputer(keep_empty_features=True)
            known = imputer.fit_transform(features[train])
            if not np.ptp(known, axis=0).any():  # naive Bayes would divide by 0
                return np.zeros(len(asked))
            wanted = imputer.transform(features[asked])
            scores = [_scores(name, seed, known, labels, wanted) for name in names]
            return np.asarray(np.mean(scores, axis=0))

        return matcher


def _scores(name: str, seed: int, known: Floats, labels: Flags, wanted: Floats) -> Floats:
    """A matcher's confidence, which is 0.5 or more just where Magellan predicts a match."""
    import py_entitymatching as em

    model = getattr(em, MATCHERS[name])().clf
    if hasattr(model, "random_state"):
        model.random_state = seed
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(known, labels.astype(int))
    if name == "svm":
        scores = expit(model.decision_function(wanted))
    elif name == "linear":  # a regression on -1 and 1
        scores = np.clip((model.clf.predict(wanted) + 1) / 2, 0, 1)
    else:
        scores = model.predict_proba(wanted)[:, 1]
    return np.where(scores == 0.5, 0.499, scores)  # Magellan calls a tie a non-match
