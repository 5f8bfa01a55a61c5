"""The default engine. It reads the whole tables, for the rarity of words and for rival records."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit

from emclean_refine import blocking
from emclean_refine.engines.learning import Evidence, Lesson
from emclean_refine.features.comparison import WHOLE, Comparer, Comparison, Matrix, Scale, compare
from emclean_refine.features.profile import Index, Profiler
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine, Flags, Floats, Integers, Matcher, Pairs, Tables

STEEPNESS = 10.0  # logits for each unit of similarity, before any label


class Builtin:
    """`classifier` is any scikit-learn classifier, to use on the features in place of ours.

    It gets them standardised and without gaps or, with `raw`, as they are.
    """

    def __init__(self, classifier: Any = None, *, raw: bool = False) -> None:
        self.classifier = classifier
        self.index: Callable[[Tables, Progress], Index] = Profiler()
        self.concurrent = classifier is None
        self._raw = raw
        self._compare = Comparer()

    def features(self, tables: Tables, pairs: Pairs) -> Matrix:
        """A row for each pair; NaN where a feature is unknown."""
        return self._observe(tables, pairs)[1]

    def _observe(self, tables: Tables, pairs: Pairs) -> tuple[Comparison, Matrix, Floats]:
        index = self.index(tables, SILENT)
        comparison = compare(index, pairs, self._compare)
        similarity = comparison.similarity
        leads = similarity - blocking.rivals(index, pairs).of(pairs)
        if tables.single:
            leads = np.sort(leads, axis=0)
        features = np.column_stack([comparison.features, similarity, *leads, leads.min(axis=0)])
        standing = similarity + leads.min(axis=0) / 2 - telling(index)
        return comparison, features.astype(np.float32), STEEPNESS * standing

    def evidence(self, tables: Tables, pairs: Pairs) -> Evidence:
        comparison, features, prior = self._observe(tables, pairs)
        scale = Scale(features)
        groups = np.full(features.shape[1], WHOLE)
        groups[: len(comparison.groups)] = comparison.groups
        return Evidence(comparison, scale(features), groups[scale.varying], prior, tables.single)

    def prepare(self, tables: Tables, pairs: Pairs, seed: int) -> Matcher:
        if self.classifier is not None:
            features = self.features(tables, pairs)
            return _classified(
                self.classifier, features if self._raw else Scale(features)(features), seed
            )
        evidence = self.evidence(tables, pairs)
        return lambda train, labels, asked: expit(Lesson(evidence, train, labels).logits(asked))


def is_builtin(engine: Engine) -> bool:
    """Whether it learns by correcting a prior, and so needs no labels of either class."""
    return isinstance(engine, Builtin) and engine.classifier is None


def telling(index: Index) -> float:
    """The similarity that begins to suggest a match. Short records get there by chance."""
    return 0.42 + 0.6 / max(index.outline.length, 2.4)


def _classified(classifier: Any, features: Matrix, seed: int) -> Matcher:
    from sklearn.base import clone

    def matcher(train: Integers, labels: Flags, asked: Integers) -> Floats:
        model = clone(classifier)
        unseeded = [
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        ]
        model.set_params(**dict.fromkeys(unseeded, seed)).fit(features[train], labels.astype(int))
        if hasattr(model, "predict_proba"):
            return np.asarray(model.predict_proba(features[asked])[:, 1], np.float64)
        if hasattr(model, "decision_function"):
            return np.asarray(expit(model.decision_function(features[asked])), np.float64)
        return np.asarray(model.predict(features[asked]), np.float64)

    return matcher
