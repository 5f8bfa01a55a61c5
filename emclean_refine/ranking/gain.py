"""The strategy `gain`: the F1 that cleaning an attribute is expected to add, for each minute.

The gain is the attribute's dirt, times what it would tell if it were clean, scaled by the F1 that
the engine is missing. `benchmarks/advice_fit.py` writes the model.
"""

import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from emclean_refine.evaluation import checked
from emclean_refine.features.cache import fingerprint
from emclean_refine.features.tokens import each, fold
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Attribute
from emclean_refine.model.recent import Recent
from emclean_refine.model.tables import Floats, Pairs, Tables
from emclean_refine.ranking import dirt, effort, evidence, importance
from emclean_refine.ranking.strategies import Forecast, Situation

MODEL = Path(__file__).with_name("gain.npz")
PARTS = "hidden", "hidden_bias", "out", "out_bias", "scale", "range"
WORTH = 0.004  # of F1
UNJUDGED = 0.1  # the F1 taken to be missing where the labels are too few to tell
UNSEEN = 0.01  # and what is missing even where every labelled pair is right
LEAST_DIRT = 0.001  # so that clean attributes keep an order, ahead of noise
RELEVANT = 300  # labelled pairs of each class that relevance is counted on
PROBED = 40  # and that the engine is tried on


class Gain:
    def __init__(self, model: str | Path = MODEL) -> None:
        try:
            with np.load(model) as stored:
                self._model: dict[str, Floats] = {part: stored[part] for part in PARTS}
        except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise InputError(f"{model} is not a model for the strategy gain.") from error
        self._assessed: Recent[dirt.Dirt] = Recent()
        self._minds_case: bool | None = None  # the engine, which is one for as long as this lives

    def forecasts(self, situation: Situation) -> Mapping[str, Forecast]:
        tables, evaluation = situation.tables, situation.judge()
        found, weights, relevance = self.weigh(situation)
        missing = 1 - evaluation.f1 + UNSEEN if evaluation else UNJUDGED
        scale = float(np.exp(self._model["scale"] @ scaling(missing, relevance)))
        scale = min(scale, missing / max([*weights.values(), 1e-9]))
        # Where every labelled pair is right, no cleaning could be seen to help.
        room = evaluation is None or evaluation.f1 < 1
        cells = len(tables.left) + (0 if tables.single else len(tables.right))
        forecasts = {}
        for name, own in found.items():
            gain = scale * weights[name]
            low, high = self._model["range"] @ [gain**0.5, gain]
            estimate = effort.minutes((own.damaged - own.lost) * cells, own.lost * cells)
            forecasts[name] = Forecast(
                gain,
                low=min(float(low), gain),
                high=min(max(float(high), gain), missing),
                minutes=situation.costs.get(name, estimate * situation.pace),
                estimate=estimate,
                dirty=own.damaged,
                worth=room and gain >= WORTH,
            )
        return forecasts

    def weigh(self, situation: Situation) -> tuple[dict[str, dirt.Dirt], dict[str, float], float]:
        """Each candidate's dirt and its gain in no unit; and the relevance of all attributes."""
        tables, labels = situation.tables, situation.labels
        matches = tables.locate(labels[labels["label"].to_numpy(bool)])
        matches = matches[matches.present]
        matches = matches[dirt.spaced(len(matches), dirt.MATCHES)]
        relevance = _relevance(tables, labels)
        found, weights = {}, {}
        for attribute in tables.attributes:
            if (name := attribute.name) in situation.candidates:
                found[name] = own = self._assess(situation, attribute, matches)
                weights[name] = (own.certain + LEAST_DIRT) * relevance[name] * own.agreement
        return found, weights, sum(relevance.values())

    def _assess(self, situation: Situation, attribute: Attribute, matches: Pairs) -> dirt.Dirt:
        left, right = dirt.sample(situation.tables, attribute, matches)
        found = self._assessed.get(
            (fingerprint(left, right), len(matches)),
            lambda: dirt.assess(self._model, left, right, len(matches)),
            keep=2 * len(situation.features),
        )
        if not found.recased:
            return found
        if self._minds_case is None:
            self._minds_case = _minds_case(situation)
        more = found.recased * self._minds_case
        return replace(found, damaged=min(found.damaged + more, 1), certain=found.certain + more)


def _relevance(tables: Tables, labels: pd.DataFrame) -> dict[str, float]:
    labels = labels.sample(frac=1, random_state=0).groupby("label").head(RELEVANT)
    pairs, truth = tables.locate(labels), labels["label"].to_numpy(bool)
    found = {}
    for attribute in tables.attributes:
        left, right = (
            each(lambda text: fold(dirt.shortened(text)), evidence.spelt(values))
            for values in tables.values(attribute, pairs)
        )
        found[attribute.name] = importance.telling(left, right, truth)
    return found


def scaling(missing: float, relevance: float) -> Floats:
    """The logarithm of the scale is linear in these."""
    return np.append(1.0, np.log([missing, relevance]))


def _minds_case(situation: Situation) -> bool:
    """Whether the engine's scores of a few pairs change when all is put in lower case."""
    tables, labels = situation.tables, situation.labels
    labels = labels[tables.locate(labels).present].groupby("label").head(PROBED)
    truth, every = labels["label"].to_numpy(bool), np.arange(len(labels))
    if truth.all() or not truth.any():
        return False
    left, right = labels["left_id"], labels["right_id"]
    rows = tables.left[tables.left.index.isin([*left, *(right if tables.single else [])])]
    others = rows if tables.single else tables.right[tables.right.index.isin(right)]
    given = Tables(rows, others, tables.attributes)
    lower = given.left.map(str.lower)
    lowered = Tables(lower, lower if given.single else given.right.map(str.lower), given.attributes)
    matchers = (
        situation.engine.prepare(t, t.locate(labels), situation.seed) for t in (given, lowered)
    )
    first, second = (checked(matcher(every, truth, every), len(every)) for matcher in matchers)
    return not np.allclose(first, second, atol=1e-4)
