"""Searching and comparing partitions, with the code that does so for whole tables."""

from collections.abc import Callable, Sequence
from operator import attrgetter, getitem
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from emclean_refine.features.census import Census
from emclean_refine.features.columns import Column, Folded
from emclean_refine.features.profile import Profile, batches
from emclean_refine.features.search import Found, Search
from emclean_refine.features.survey import Outline, Survey
from emclean_refine.model.job import Attribute
from emclean_refine.model.progress import Progress
from emclean_refine.model.tables import Integers, Pairs, Tables
from emclean_refine.partitioned.scheduler import Workers
from emclean_refine.partitioned.tables import Part, Partitioned

T = TypeVar("T")

Votes = dict[str, Integers]  # by column


class PartitionedIndex:
    """An `Index`. Every task has the counts of the whole tables, so a part acts as the whole."""

    def __init__(
        self, source: Partitioned, workers: Workers, tables: Tables, progress: Progress
    ) -> None:
        self._workers, self._sides = workers, source.parts(tables)
        self._votes: list[Votes] = []
        censuses = []
        for parts in self._sides:
            futures = [workers.submit(_votes, part) for part in parts]
            cast = workers.results(futures, progress, "Reading columns")
            votes = {name: np.sum([each[name] for each in cast], axis=0) for name in cast[0]}
            self._votes.append(votes)
            censuses.append([workers.submit(_census, part, votes) for part in parts])
        self._survey = workers.submit(_survey, censuses, tables.attributes)
        self.outline: Outline = workers.submit(attrgetter("outline"), self._survey).result()

    def nearest(self, search: Search, rows: Integers, progress: Progress) -> Found:
        submit, own, other = self._workers.submit, -search.side, search.side - 1
        asked = [
            submit(_queries, search, self._survey, self._votes[own], part)
            for part in (part.only(rows) for part in self._sides[own])
            if len(part.rows)
        ]
        futures = [
            submit(_search, search, self._survey, self._votes[other], part, asked)
            for part in self._sides[other]
        ]
        found = Found.joined([])
        for future in progress(futures, "Finding candidates"):
            found = Found.joined([found, future.result()]).best(search.count)
        return found

    def each(
        self, work: Callable[[Profile, Pairs], T], pairs: Pairs, progress: Progress, doing: str
    ) -> list[T]:
        submit, lots = self._workers.submit, batches(self.outline, pairs)
        wanted = [[lot.left for lot in lots], [lot.right for lot in lots]]
        if self.outline.single:
            wanted = [list(map(np.append, *wanted))]
        # Each file is read once, and hands each batch the records that it needs.
        dealt = [
            [submit(_deal, part, [part.only(lot).positions for lot in rows]) for part in parts]
            for parts, rows in zip(self._sides, wanted, strict=True)
        ]
        futures = [
            submit(
                _work,
                work,
                self._survey,
                self._votes,
                lot,
                [[submit(getitem, hands, at) for hands in side] for side in dealt],
            )
            for at, lot in enumerate(lots)
        ]
        del dealt  # so that the workers may drop what they have handed on
        return self._workers.results(futures, progress, doing)


def _columns(cells: pd.DataFrame, votes: Votes) -> dict[str, Column]:
    return {name: Column(cells[name].to_numpy(object), votes[name]) for name in cells.columns}


def _votes(part: Part) -> Votes:
    cells = part.load()
    return {name: Folded(cells[name].to_numpy(object)).spellings.votes for name in cells.columns}


def _census(part: Part, votes: Votes) -> dict[str, Census]:
    return {name: column.census for name, column in _columns(part.load(), votes).items()}


def _survey(sides: list[list[dict[str, Census]]], attributes: tuple[Attribute, ...]) -> Survey:
    totals = [
        {name: Census.total([part[name] for part in parts]) for name in parts[0]} for parts in sides
    ]
    return Survey(totals, attributes)


def _queries(search: Search, survey: Survey, votes: Votes, part: Part) -> tuple[Any, Integers]:
    queries = search.queries(survey, _columns(part.load(), votes), np.arange(len(part.rows)))
    return queries, part.positions


def _search(
    search: Search, survey: Survey, votes: Votes, part: Part, asked: list[tuple[Any, Integers]]
) -> Found:
    return search.nearest(survey, _columns(part.load(), votes), part.positions, asked)


def _deal(part: Part, wanted: Sequence[Integers]) -> list[pd.DataFrame]:
    cells = part.load()
    return [cells.loc[positions] for positions in wanted]


def _work(
    work: Callable[[Profile, Pairs], T],
    survey: Survey,
    votes: list[Votes],
    pairs: Pairs,
    sides: list[list[pd.DataFrame]],
) -> T:
    frames = list(map(pd.concat, sides))
    left, right = (
        frames[-side].index.get_indexer(pd.Index(rows)).astype(np.int64)
        for side, rows in enumerate((pairs.left, pairs.right))
    )
    return work(Profile(survey, list(map(_columns, frames, votes))), Pairs(left, right))
