"""What a pipeline gains over the plain default, on rows that did not choose it."""

from dataclasses import dataclass

import numpy as np

from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.metrics import METRICS, confusion
from emclean_refine.metalearn.options import Search
from emclean_refine.metalearn.spaces import PLAIN, Pipeline
from emclean_refine.metalearn.trials import Fold, quietly
from emclean_refine.model.tables import Integers

RESAMPLES = 1000


@dataclass(frozen=True)
class Gain:
    rows: int
    score: float
    plain: float
    gain: float
    interval: tuple[float, float]  # 95%, by a bootstrap of the same rows for both

    @classmethod
    def of(cls, pipeline: Pipeline, seen: Examples, unseen: Examples, search: Search) -> "Gain":
        with quietly():
            predictions = list(Fold(seen, unseen, search.seed).predictions([pipeline, PLAIN]))
        metric, classes, count = METRICS[search.metric], len(seen.classes), len(unseen)

        def scores(rows: Integers) -> list[float]:
            return [metric(confusion(unseen.labels[rows], p[rows], classes)) for p in predictions]

        random = np.random.default_rng(search.seed)
        drawn = (scores(random.integers(count, size=count)) for _ in range(RESAMPLES))
        low, high = np.quantile([ours - plain for ours, plain in drawn], [0.025, 0.975])
        score, plain = scores(np.arange(count))
        return cls(count, score, plain, score - plain, (float(low), float(high)))

    @property
    def verdict(self) -> str:
        low, high = self.interval
        if low > 0:
            return "It beats the plain default."
        if high < 0:
            return "The plain default does better: keep to that."
        return "The difference may be chance." if low < high else "They do as well."
