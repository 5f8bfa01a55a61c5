"""Cross-validating many pipelines on one table, without fitting any step twice in a row."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import sklearn
from sklearn.pipeline import FeatureUnion

from emclean_refine.metalearn.classifier import copies, decide, fit_each
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.metrics import METRICS, confusion
from emclean_refine.metalearn.spaces import Pipeline
from emclean_refine.metalearn.steps import step
from emclean_refine.model.tables import Floats, Integers


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Constant columns and small folds are ordinary here, and our parameters need no checking."""
    settings = sklearn.config_context(skip_parameter_validation=True, transform_output="default")
    with warnings.catch_warnings(action="ignore"), settings:
        yield


class Fold:
    """Rows to train on and rows to test. It keeps what the last pipeline's steps made of them."""

    def __init__(self, train: Examples, test: Examples | None, seed: int) -> None:
        self.train, self.test, self._seed = train, test, seed
        self._names: list[str] = []
        self._tables: list[tuple[Any, Any]] = [(train.features, test and test.features)]
        self._parts: dict[tuple[str, ...], tuple[Any, Any]] = {}

    def transformed(self, steps: Sequence[str]) -> tuple[Floats, Floats]:
        for depth, name in enumerate(steps):
            if self._names[depth : depth + 1] != [name]:
                del self._names[depth:], self._tables[depth + 1 :]
                transformer = step(name).make(self._seed)
                apply = self._unite if isinstance(transformer, FeatureUnion) else self._apply
                self._tables.append(apply(transformer))
                self._names.append(name)
        return self._tables[len(steps)]

    def _apply(self, transformer: Any) -> tuple[Any, Any]:
        train, test = self._tables[-1]
        train = transformer.fit_transform(train, self.train.labels)
        return train, None if test is None else transformer.transform(test)

    def _unite(self, union: Any) -> tuple[Any, Any]:
        """Expansions take most of a search's time and recur among its tries, so all are kept."""
        parts = []
        for name, transformer in union.transformer_list:
            if (key := (*self._names, name)) not in self._parts:
                weights = {name: union.transformer_weights.get(name)}
                alone = FeatureUnion([(name, transformer)], transformer_weights=weights)
                self._parts[key] = self._apply(alone)
            parts.append(self._parts[key])
        train, test = zip(*parts, strict=True)
        return np.hstack(train), None if self.test is None else np.hstack(test)

    def predictions(self, pipelines: Sequence[Pipeline]) -> Iterator[Integers]:
        """For the test rows. In sorted order, pipelines share the most."""
        labels = self.train.labels
        classes = np.unique(labels)
        weights = {b: copies(labels, b or None, self._seed) for b in {p.balance for p in pipelines}}
        for steps, alike in groupby(pipelines, lambda pipeline: pipeline.steps):
            train, test = self.transformed(steps)
            for slopes, intercepts in fit_each(train, labels, [weights[p.balance] for p in alike]):
                yield classes[decide(test @ slopes.T + intercepts)]


class Trials:
    def __init__(self, examples: Examples, seed: int) -> None:
        self._examples = examples
        self._folds = [Fold(examples[a], examples[b], seed) for a, b in examples.folds(seed)]
        self._counts: dict[Pipeline, list[Floats]] = {}

    def scores(self, pipelines: Sequence[Pipeline], metric: str) -> Floats:
        """Each pipeline's mean score over the folds."""
        acting = [pipeline.acting_on(self._examples) for pipeline in pipelines]
        new = sorted(set(acting) - self._counts.keys())
        with quietly():
            counts = [self._confusions(fold, new) for fold in self._folds]
        self._counts.update(zip(new, map(list, zip(*counts, strict=True)), strict=True))
        scores = [np.mean([METRICS[metric](c) for c in self._counts[each]]) for each in acting]
        return np.round(scores, 12)  # equal scores must tie, in whatever order they were summed

    def _confusions(self, fold: Fold, pipelines: Sequence[Pipeline]) -> list[Floats]:
        assert fold.test is not None
        labels, classes = fold.test.labels, len(self._examples.classes)
        return [confusion(labels, predicted, classes) for predicted in fold.predictions(pipelines)]
