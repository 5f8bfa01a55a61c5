"""A strategy's scores as a ranking, with the facts that a reader needs beside them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from emclean_refine.features.measures import filled
from emclean_refine.model import plugins
from emclean_refine.model.errors import InputError
from emclean_refine.model.tables import Engine, Tables
from emclean_refine.ranking import evidence
from emclean_refine.ranking.strategies import Situation, Strategy

COLUMNS = ["attribute", "score", "right_column", "differing", "blank", "empty"]


class Ranker:
    def __init__(self, strategy: str | Strategy, engine: Engine, seed: int = 0) -> None:
        self._strategy: Strategy = (
            plugins.load("strategy", strategy) if isinstance(strategy, str) else strategy
        )
        self._engine = engine
        self._seed = seed
        self._evidence = evidence.Evidence()

    def rank(
        self,
        tables: Tables,
        labels: pd.DataFrame,
        cleaned: Sequence[str] = (),
        skipped: Sequence[str] = (),
        costs: Mapping[str, float] | None = None,
        measures: Sequence[str] = (),
    ) -> pd.DataFrame:
        """Every attribute but the cleaned and the skipped, best first.

        `differing` and `blank` count the labelled matches whose two values differ, or lack one.
        An attribute is `empty` where one of its columns has no value at all; it comes last.
        """
        names = [attribute.name for attribute in tables.attributes]
        costs = costs or {}
        evidence.require_known([*cleaned, *skipped, *costs], names)
        if any(not minutes > 0 for minutes in costs.values()):
            raise InputError("A cost is a number of minutes above 0.")
        named = evidence.parse(measures, names)
        truth, pairs = labels["label"].to_numpy(bool), tables.locate(labels)
        features, rows = {}, []
        for attribute in tables.attributes:
            name = attribute.name
            left, right = tables.values(attribute, pairs)
            features[name] = self._evidence.features(left, right, named[name], truth)
            if name not in cleaned and name not in skipped:
                alike = self._evidence.defaults(left, right)["trigram"][truth]
                rows.append(
                    {
                        "attribute": name,
                        "right_column": attribute.right,
                        "differing": int((alike < 1).sum()),
                        "blank": int(np.isnan(alike).sum()),
                        "empty": not all(filled(c).any() for c in tables.columns(attribute)),
                        "agreement": np.nansum(alike),
                    }
                )
        candidates = [str(row["attribute"]) for row in rows]
        scores = self._strategy.scores(
            Situation(
                tables, labels, features, candidates, cleaned, costs, self._engine, self._seed
            )
        )
        ranking = pd.DataFrame(rows, columns=[*COLUMNS, "agreement"])
        ranking["score"] = [round(float(scores[name]), 10) + 0.0 for name in candidates]
        # Among equal scores, the attribute on which matches agree least is the likeliest noise.
        ranking = ranking.sort_values(
            ["empty", "score", "agreement"], ascending=[True, False, False], ignore_index=True
        )
        return ranking[COLUMNS]
