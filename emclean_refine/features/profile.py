"""Both tables, tokenised, to be searched and compared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np
from scipy import sparse

from emclean_refine.features.bags import Bag, distinct
from emclean_refine.features.cache import SameCells
from emclean_refine.features.chunks import KINDS, Kind
from emclean_refine.features.columns import Column
from emclean_refine.features.overlap import Overlap
from emclean_refine.features.search import Found, Search
from emclean_refine.features.survey import Outline, Survey
from emclean_refine.model import threads
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Floats, Integers, Pairs, Tables

T = TypeVar("T")

QUICK = 50_000  # rows that take no time worth showing


class Index(Protocol):
    """All that matching asks of the tables, which may be here or in partitions elsewhere."""

    outline: Outline

    def nearest(self, search: Search, rows: Integers, progress: Progress) -> Found:
        """The search's result for some rows of its side."""

    def each(
        self, work: Callable[[Profile, Pairs], T], pairs: Pairs, progress: Progress, doing: str
    ) -> list[T]:
        """The work's results for the pairs' `batches`, given a profile that has their records."""


def batches(outline: Outline, pairs: Pairs) -> list[Pairs]:
    count = max(-(-len(pairs) // outline.batch), 1)
    return [pairs[at] for at in np.array_split(np.arange(len(pairs)), count)]


def similarity(index: Index, pairs: Pairs, progress: Progress = SILENT) -> Floats:
    return np.concatenate(index.each(Profile.similarity, pairs, progress, "Sifting candidates"))


class Profile:
    """Columns of the surveyed tables: the whole ones, or those of any of their rows."""

    def __init__(self, survey: Survey, sides: Sequence[dict[str, Column]]) -> None:
        self.survey, self.outline = survey, survey.outline
        self.left, self.right = sides[0], sides[-1]
        self.bags = {
            kind: [
                Bag(list(own.values()), survey.vocabularies[kind], weights)
                for own, weights in zip(sides, survey.weights, strict=False)
            ]
            for kind in KINDS
        }

    def nearest(self, search: Search, rows: Integers, progress: Progress) -> Found:
        own, other = (self.right, self.left) if search.side else (self.left, self.right)
        asked = [(search.queries(self.survey, own, rows), rows)]
        positions = np.arange(self.outline.sizes[1 - search.side])
        return search.nearest(self.survey, other, positions, asked, progress)

    def each(
        self, work: Callable[[Profile, Pairs], T], pairs: Pairs, progress: Progress, doing: str
    ) -> list[T]:
        return threads.each(
            lambda part: work(self, part), batches(self.outline, pairs), progress, doing
        )

    def overlap(self, kind: Kind, pairs: Pairs) -> Overlap:
        """Of the whole records."""

        def side(at: int) -> tuple[sparse.csr_array, Integers]:
            bag = self.bags[kind][-at]
            rows, places = distinct((pairs.left, pairs.right)[at], len(bag.columns[0].codes))
            return bag.rows(rows), places

        return Overlap(side(0), side(1))

    def similarity(self, pairs: Pairs) -> Floats:
        return self.blend(self.overlap("words", pairs), self.overlap("grams", pairs))

    def blend(self, words: Overlap, grams: Overlap) -> Floats:
        """The similarity of whole records, from 0 to 1: a mean of two cosines.

        In a record of two words one typo would cost half, so there the 3-grams count for more.
        """
        share = np.interp(self.outline.length, [1, 6], [0, 0.5])
        return np.asarray(np.nan_to_num(share * words.cosine + (1 - share) * grams.cosine))


class Profiler:
    """Makes profiles, tokenising only the columns that have changed since the last ones."""

    def __init__(self) -> None:
        self._columns: SameCells[Column] = SameCells(Column)

    def __call__(self, tables: Tables, progress: Progress = SILENT) -> Index:
        frames = [tables.left] if tables.single else [tables.left, tables.right]
        named = [(at, name) for at, frame in enumerate(frames) for name in frame.columns]
        cells = {(at, name): frames[at][name].to_numpy(object) for at, name in named}
        made = threads.each(
            lambda place: self._columns.get(place, cells[place]),
            named,
            progress if len(tables.left) + len(tables.right) > QUICK else SILENT,
            "Reading columns",
        )
        sides: list[dict[str, Column]] = [{} for _ in frames]
        for (at, name), column in zip(named, made, strict=True):
            sides[at][name] = column
        censuses = [{name: column.census for name, column in side.items()} for side in sides]
        return Profile(Survey(censuses, tables.attributes), sides)
