"""Each attribute's features over the labelled pairs, in the form that the strategies count."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from emclean_refine.features import measures
from emclean_refine.features.cache import ContentCache
from emclean_refine.features.spelling import respell
from emclean_refine.features.tokens import each, fold
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Flags, Floats, Texts
from emclean_refine.ranking.information import relevance

DEFAULTS = ("jaccard", "trigram", "levenshtein")
EDGES = (0.25, 0.5, 0.75, 1.0)  # the last bin holds equal values alone
TESTABLE = 30  # labels; with fewer, a test of independence would silence real attributes too
SIGNIFICANCE = 0.002


def parse(specs: Sequence[str], names: Sequence[str]) -> dict[str, list[str]]:
    """The measures that `[ATTRIBUTE=]MEASURE` options give each attribute."""
    shared: list[str] = []
    own: dict[str, list[str]] = {}
    for spec in specs:
        attribute, equals, measure = spec.rpartition("=")
        measures.find(measure)
        if equals:
            require_known([attribute], names)
        (own.setdefault(attribute, []) if equals else shared).append(measure)
    return {name: own.get(name, shared) for name in names}


def require_known(asked: Sequence[str], names: Sequence[str]) -> None:
    if unknown := [name for name in asked if name not in names]:
        raise InputError(f"There is no attribute {listed(unknown)}. Choose from {listed(names)}.")


class Evidence:
    """Computes features, and remembers the default ones of columns that have not changed."""

    def __init__(self) -> None:
        self.defaults = ContentCache(_defaults)

    def features(
        self, left: Texts, right: Texts, named: Sequence[str], labels: Flags
    ) -> Mapping[str, Floats]:
        """Named measures exactly as they are; otherwise the default ones, binned."""
        if named:
            # Rounding keeps equal similarities equal where floating point would part them.
            return {name: measures.similarity(name, left, right).round(12) for name in named}
        return {
            name: _binned(values, labels) for name, values in self.defaults(left, right).items()
        }


def spelt(texts: Texts) -> Texts:
    """One column's values with one spelling for each number and date, and otherwise as they are."""
    codes, distinct = pd.factorize(texts)
    folded = list(map(fold, distinct))
    changes = zip(distinct, folded, respell(folded), strict=True)
    return np.array([raw if new == old else new for raw, old, new in changes], object)[codes]


def _defaults(left: Texts, right: Texts) -> Mapping[str, Floats]:
    left, right = each(fold, spelt(left)), each(fold, spelt(right))
    return {name: measures.similarity(name, left, right) for name in DEFAULTS}


def bins(values: Floats) -> Floats:
    return np.where(np.isnan(values), -1.0, np.digitize(values, EDGES))


def _binned(values: Floats, labels: Flags) -> Floats:
    """A few bins, or a single one where a G-test finds them unrelated to the labels.

    Counted information is biased upwards by every value that a feature takes, so without this
    a column of noise outscores a weak real one.
    """
    binned = bins(values)
    freedom = len(np.unique(binned)) - 1
    if len(labels) >= TESTABLE and freedom:
        statistic = 2 * len(labels) * np.log(2) * max(relevance(binned, labels), 0)
        if chdtrc(freedom, statistic) > SIGNIFICANCE:
            return np.zeros(len(binned))
    return binned
