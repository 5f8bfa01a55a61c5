"""Both tables, tokenised, with what can be known of them before any pair is looked at."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emclean_refine.features.bags import Bag, Space
from emclean_refine.features.cache import Recent, fingerprint
from emclean_refine.features.columns import KINDS, Column, Kind, hash_width
from emclean_refine.model.job import Attribute
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Floats, Pairs, Tables

ENOUGH_SHARED = 0.5  # of a column's tokens that occur on the other side, for its full weight
LEAST_WEIGHT = 0.05
NAMING = 0.3  # distinct words a row, in a column that tells records apart
QUICK = hash_width(50_000)  # for tables that take no time worth showing
BATCH = 50_000  # pairs whose tokens are held at once


class Profile:
    """Every column takes part in the whole record, whether or not it has a partner."""

    def __init__(self, tables: Tables, left: dict[str, Column], right: dict[str, Column]) -> None:
        self.single = tables.single
        self.attributes = tables.attributes
        self.left, self.right = left, right
        self.sizes = len(tables.left), len(tables.right)
        columns = list(left.values()), list(right.values())
        weights = self._weights(*columns), self._weights(*columns[::-1])
        self.spaces = {
            kind: Space(Bag(columns[0], kind, weights[0]), Bag(columns[1], kind, weights[1]))
            for kind in KINDS
        }
        # How many words a record has to be known by.
        self.length = min(
            sum(w * c.chunk_counts.sum() for c, w in zip(own, shares, strict=True)) / max(size, 1)
            for own, shares, size in zip(columns, weights, self.sizes, strict=True)
        )

    def columns(self, attribute: Attribute) -> tuple[Column, Column]:
        return self.left[attribute.left], self.right[attribute.right]

    def _weights(self, own: Sequence[Column], other: Sequence[Column]) -> list[float]:
        """A column weighs less where few of its tokens can match at all: addresses of images, say.

        Within one table a seldom filled column does too, since it mostly marks a row's source.
        """
        elsewhere, shares, naming = Bag(other, "words").counts, [], []
        for column in own:
            tokens, counts = column.counts_of("words")
            mass = counts * np.log1p(sum(self.sizes) / (counts + elsewhere[tokens])) ** 2
            shares.append(mass[elsewhere[tokens] > self.single].sum() / max(mass.sum(), 1) + 0.01)
            if column.filled > 0.5 and len(tokens) > NAMING * len(column.codes):
                naming.append(shares[-1])
        # Where the tables overlap little, no name is much shared, and a category must not take over.
        enough = min(ENOUGH_SHARED, max(naming, default=1))
        weights = [
            min(1, share / enough) * (column.filled if self.single else 1)
            for column, share in zip(own, shares, strict=True)
        ]
        return [max(weight / (max(weights) or 1), LEAST_WEIGHT) for weight in weights]

    def similarity(self, pairs: Pairs, progress: Progress = SILENT) -> Floats:
        """Of the whole records, from 0 to 1: a mean of the cosines of words and of 3-grams.

        In a record of two words one typo would cost half, so there the 3-grams count for more.
        """
        similar, words = np.zeros(len(pairs)), float(np.interp(self.length, [1, 6], [0, 0.5]))
        shares: dict[Kind, float] = {"words": words, "grams": 1 - words}
        for start in progress(range(0, len(pairs), BATCH), "Sifting candidates"):
            batch = slice(start, start + BATCH)
            for kind, share in shares.items():
                similar[batch] += np.nan_to_num(self.spaces[kind].cosine(pairs[batch])) * share
        return similar


class Profiler:
    """Makes profiles, tokenising only the columns that have changed since the last ones."""

    def __init__(self) -> None:
        self._columns: Recent[Column] = Recent()

    def __call__(self, tables: Tables, progress: Progress = SILENT) -> Profile:
        width = hash_width(len(tables.left) + len(tables.right))
        keep = 2 * (tables.left.shape[1] + tables.right.shape[1])

        def column(cells: "pd.Series[str]") -> Column:
            texts = cells.to_numpy(object)
            key = fingerprint(texts), width
            return self._columns.get(key, lambda: Column(texts, width, key), keep)

        sides = [tables.left] if tables.single else [tables.left, tables.right]
        named = [(at, name) for at, side in enumerate(sides) for name in side.columns]
        columns: list[dict[str, Column]] = [{} for _ in sides]
        for at, name in progress(named, "Reading columns") if width > QUICK else named:
            columns[at][name] = column(sides[at][name])
        return Profile(tables, columns[0], columns[-1])
