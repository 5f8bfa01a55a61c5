"""A cheap guess at each candidate's worth, so that the engine is run for few.

It asks how far the repaired values would correct the engine's own scores, and so suits any engine.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process
from scipy.special import logit

from emclean_refine.engines import logistic
from emclean_refine.features.cache import ContentCache
from emclean_refine.features.measures import filled, similarity
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Floats, Pairs, Tables, Texts
from emclean_refine.repairs.repair import Repair, apply

SCREENED = 1200  # pairs: those that the engine scores highest, for the rest are plain non-matches
LONGEST = 300  # characters of a value that are compared
SURE = 0.01
PENALTY = 1.0
UNUSED = 0.3  # of what an attribute could tell the engine, the share that a new column may bring

Change = tuple[list[Floats], list[Floats]]  # the features of what a repair writes, before and after


def excerpt(tables: Tables, pairs: Pairs) -> Tables:
    """Just the records of these pairs, to try repairs on."""
    if tables.single:
        rows = tables.left.iloc[np.union1d(pairs.left, pairs.right)]
        return Tables(rows, rows, tables.attributes)
    left, right = np.unique(pairs.left), np.unique(pairs.right)
    return Tables(tables.left.iloc[left], tables.right.iloc[right], tables.attributes)


def touched(tables: Tables, repair: Repair) -> list[Attribute]:
    """The attributes, of the repaired tables, that a repair writes."""
    written = {rule.target for _, rule in repair.rules}
    return [a for a in tables.attributes if written & {a.left, a.right}]


class Screen:
    """`judged` has each pair's ids, `label` and `score`; all its records are in the tables."""

    def __init__(self, tables: Tables, judged: pd.DataFrame) -> None:
        self._judged = judged.nlargest(SCREENED, "score").index
        self._tables = excerpt(tables, tables.locate(judged.loc[self._judged]))
        self._pairs = self._tables.locate(judged.loc[self._judged])
        self._labels = judged.loc[self._judged, "label"].to_numpy(bool)
        self._features = ContentCache(_features, size=1024)
        self._changes: dict[Repair, Change] = {}
        self.advance([], judged)

    def advance(self, repairs: list[Repair], judged: pd.DataFrame) -> None:
        """Go on from these repairs, with the engine's scores after them."""
        self._tables = apply(self._tables, repairs)
        written = {rule.target for repair in repairs for _, rule in repair.rules}
        self._changes = {
            repair: change
            for repair, change in self._changes.items()
            if all(written.isdisjoint([rule.column, *rule.reads]) for _, rule in repair.rules)
        }
        scores = np.clip(judged.loc[self._judged, "score"].to_numpy(float), SURE, 1 - SURE)
        self._known = np.column_stack([np.ones(len(scores)), logit(scores)])

    def promise(self, repair: Repair) -> float:
        """In log-likelihood: about 2 is what chance gives."""
        base = self._of(self._tables, [repair.attribute])
        unused = self._misfit([]) - self._misfit(base) if repair.new else 0
        return self.news(repair) + UNUSED * unused

    def news(self, repair: Repair, beside: Sequence[Repair] = ()) -> float:
        """What the repaired values tell beyond the present ones, and beyond those `beside`."""
        (old, new), *others = map(self._change, [repair, *beside])
        if all(map(np.array_equal, old, new)):
            return 0.0
        known = old + [block for before, after in others for block in before + after]
        return self._misfit(known) - self._misfit(known + new)

    def _change(self, repair: Repair) -> Change:
        if repair not in self._changes:
            repaired = apply(self._tables, [repair])
            attributes = touched(repaired, repair)
            old = self._of(self._tables, [repair.attribute] if repair.new else attributes)
            self._changes[repair] = old, self._of(repaired, attributes)
        return self._changes[repair]

    def _of(self, tables: Tables, attributes: list[Attribute]) -> list[Floats]:
        return [self._features(*tables.values(each, self._pairs)) for each in attributes]

    def _misfit(self, features: list[Floats]) -> float:
        matrix = np.hstack([self._known, *features], dtype=np.float32)
        penalties = np.append([0.1, 0.1], np.full(matrix.shape[1] - 2, PENALTY))
        coefficients = logistic.fit(matrix, self._labels, penalties)
        logits = matrix @ coefficients
        misfit = np.logaddexp(0, np.where(self._labels, -logits, logits)).sum()
        return float(misfit + penalties @ coefficients**2 / 2)


def likeness(left: Texts, right: Texts) -> Floats:
    """From -1 to 1, and 0 where either is blank."""
    first, second = ([text[:LONGEST] for text in side] for side in (left, right))
    ratios = process.cpdist(first, second, scorer=fuzz.ratio)
    return np.where(filled(left) & filled(right), ratios / 50 - 1, 0)


def _features(left: Texts, right: Texts) -> Floats:
    measures = [
        similarity(name, left, right) for name in ("exact", "jaccard", "overlap_coefficient")
    ]
    centred = np.nan_to_num(2 * np.column_stack(measures) - 1)
    return np.column_stack([centred, likeness(left, right), np.isnan(measures[0])])
