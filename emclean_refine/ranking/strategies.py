"""The contract of a strategy, and the paper's two."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import pandas as pd

from emclean_refine.evaluation import Evaluation
from emclean_refine.model.tables import Engine, Floats, Tables
from emclean_refine.ranking.information import complementarity, relevance


@dataclass(frozen=True, eq=False)
class Situation:
    """All that a strategy may know. It never includes test labels."""

    tables: Tables
    labels: pd.DataFrame  # left_id, right_id, label
    features: Mapping[str, Mapping[str, Floats]]  # by attribute, then measure; one value a label
    candidates: Sequence[str]
    solutions: Sequence[str]
    costs: Mapping[str, float]  # minutes, where the user gave them
    engine: Engine
    seed: int
    judge: Callable[[], Evaluation | None]  # on the labels, cross-validated; None with too few
    pace: float  # the minutes that this user takes for each estimated one


class Strategy(Protocol):
    def scores(self, situation: Situation) -> Mapping[str, float]:
        """A score for each candidate. The highest is cleaned first."""


@dataclass(frozen=True)
class Forecast:
    """What cleaning one attribute is expected to bring, and to take."""

    gain: float  # of F1, as are the ends of its range
    low: float
    high: float
    minutes: float
    estimate: float  # the minutes that its dirt alone suggests, whatever the cost or the pace
    dirty: float  # the share of its cells
    worth: bool

    @property
    def score(self) -> float:
        """F1 points a minute."""
        return 100 * self.gain / self.minutes


@runtime_checkable
class Forecaster(Protocol):
    """A strategy that can say more than a score."""

    def forecasts(self, situation: Situation) -> Mapping[str, Forecast]:
        """One for each candidate."""


class Basic:
    """Definition 2: the relevance of an attribute's best feature."""

    def scores(self, situation: Situation) -> Mapping[str, float]:
        labels = situation.labels["label"].to_numpy()
        return {
            name: max(relevance(feature, labels) for feature in situation.features[name].values())
            for name in situation.candidates
        }


class Enhanced:
    """Definition 3 and Algorithm 1: its best complementarity to all features of the solutions."""

    def scores(self, situation: Situation) -> Mapping[str, float]:
        if not situation.solutions:
            return Basic().scores(situation)
        labels = situation.labels["label"].to_numpy()
        solved = [
            feature for name in situation.solutions for feature in situation.features[name].values()
        ]
        return {
            name: max(
                complementarity(feature, solved, labels)
                for feature in situation.features[name].values()
            )
            for name in situation.candidates
        }
