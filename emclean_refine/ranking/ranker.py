"""A strategy's scores as a ranking, with the facts that a reader needs beside them."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields

import numpy as np
import pandas as pd

from emclean_refine.evaluation import Evaluation, evaluate
from emclean_refine.features.measures import filled
from emclean_refine.model import plugins
from emclean_refine.model.errors import InputError, TooFewLabelsError
from emclean_refine.model.tables import Engine, Tables
from emclean_refine.ranking import evidence
from emclean_refine.ranking.strategies import Forecast, Forecaster, Situation, Strategy

COLUMNS = ["attribute", "score", "right_column", "differing", "blank", "empty"]
FORECAST = [field.name for field in fields(Forecast)]


def require_costs(costs: Mapping[str, float], names: Sequence[str]) -> None:
    evidence.require_known(list(costs), names)
    if not all(0 < minutes < math.inf for minutes in costs.values()):
        raise InputError("A cost is a number of minutes above 0.")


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
        *,
        judge: Callable[[], Evaluation | None] | None = None,
        pace: float = 1.0,
        budget: float | None = None,
    ) -> pd.DataFrame:
        """Every attribute but the cleaned and the skipped, best first.

        `differing` and `blank` count the labelled matches whose two values differ, or lack one.
        An attribute is `empty` where one of its columns has no value at all; it comes last.
        A `Forecaster` adds the columns of its forecasts, and what `fits` the minutes left in the
        `budget` comes first. `judge` spares a second evaluation where the caller has one.
        """
        names = [attribute.name for attribute in tables.attributes]
        costs = costs or {}
        evidence.require_known([*cleaned, *skipped], names)
        require_costs(costs, names)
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
        judge = functools.cache(judge or (lambda: self._judge(tables, labels)))
        known = tables, labels, features, candidates, cleaned, costs
        situation = Situation(*known, self._engine, self._seed, judge, pace)
        ranking = pd.DataFrame(rows, columns=[*COLUMNS, "agreement"]).assign(fits=True)
        columns = COLUMNS
        if isinstance(self._strategy, Forecaster):
            forecasts = self._strategy.forecasts(situation)
            scores: Mapping[str, float] = {name: each.score for name, each in forecasts.items()}
            ranking[FORECAST] = pd.DataFrame(
                [asdict(forecasts[name]) for name in candidates], columns=FORECAST
            )
            ranking["fits"] = ranking["minutes"] <= (math.inf if budget is None else budget)
            columns = [*COLUMNS, *FORECAST, "fits"]
        else:
            scores = self._strategy.scores(situation)
        ranking["score"] = [round(float(scores[name]), 10) + 0.0 for name in candidates]
        # What can bring nothing gains no place by being quick.
        ranking["ahead"] = ranking["fits"] & ranking.get("worth", True)
        # Among equal scores, the attribute on which matches agree least is the likeliest noise.
        order = ["empty", *(["ahead"] if not ranking["fits"].all() else []), "score", "agreement"]
        ascending = [key == "empty" for key in order]
        return ranking.sort_values(order, ascending=ascending, ignore_index=True)[columns]

    def _judge(self, tables: Tables, labels: pd.DataFrame) -> Evaluation | None:
        try:
            return evaluate(tables, labels.assign(test=False), self._engine, self._seed)
        except TooFewLabelsError:
            return None
