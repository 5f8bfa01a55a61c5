"""The contract of a strategy, and the paper's two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import pandas as pd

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


class Strategy(Protocol):
    def scores(self, situation: Situation) -> Mapping[str, float]:
        """A score for each candidate. The highest is cleaned first."""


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
