"""Candidates: for each record, the few that are most like it."""

from dataclasses import dataclass

import numpy as np

from emclean_refine.features.chunks import Kind
from emclean_refine.features.profile import Index, similarity
from emclean_refine.features.rivals import Rivals, places
from emclean_refine.features.search import Search
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Floats, Integers, Pairs

FEW_WORDS = 8  # records shorter than this are also searched by 3-grams, which survive a typo
NEIGHBOURS = 10  # that a search returns; twice as many within one table, where groups are larger
FEWEST_NEIGHBOURS = 3
SEARCHED_PAIRS = 600_000  # in large tables the neighbours become fewer, to stay near this
DISTANT = 0.5  # of a record's best neighbour; one that scores less is no rival
KEPT = 6  # of each record's neighbours in the other table
PER_ROW = 20  # candidates, on average, for a row of the smaller table


@dataclass(frozen=True, eq=False)
class Candidates:
    pairs: Pairs  # sorted, each once
    similarity: Floats


def candidates(index: Index, progress: Progress = SILENT) -> Candidates:
    sizes, single = index.outline.sizes, index.outline.single
    count = int(np.clip(SEARCHED_PAIRS // sum(sizes), FEWEST_NEIGHBOURS, NEIGHBOURS))
    count -= bool(index.outline.keyed)  # keys bring one more
    least = DISTANT if count < NEIGHBOURS and not single else 0
    pairs = neighbours(index, Pairs(*map(np.arange, sizes)), count * (1 + single), least, progress)
    if index.outline.keyed:
        search = Search("keys", 0, 1 + single * count)
        more = index.nearest(search, np.arange(sizes[0]), progress).pairs
        pairs = Pairs.merged(
            [pairs.keys, (more[more.left != more.right].ordered if single else more).keys]
        )
    similar = similarity(index, pairs, progress)
    if single:
        return Candidates(pairs, similar)
    place = np.minimum(places(pairs.left, similar), places(pairs.right, similar))
    # Each record keeps its best candidate; the others share the room that is left.
    merit = np.where(place == 0, 2, np.where(place < KEPT, similar, -1))
    room = min(max(PER_ROW * min(sizes), int((place == 0).sum())), int((merit >= 0).sum()))
    kept = merit >= 0
    if room < kept.sum():
        kept[np.argsort(-merit, kind="stable")[room:]] = False
    return Candidates(pairs[kept], similar[kept])


def rivals(index: Index, pairs: Pairs) -> Rivals:
    """The best partners in the whole tables of the records that these pairs name."""
    found = neighbours(index, Pairs(np.unique(pairs.left), np.unique(pairs.right)), 3)
    return Rivals(found, similarity(index, found), index.outline.single)


def neighbours(
    index: Index, asked: Pairs, count: int, least: float = 0, progress: Progress = SILENT
) -> Pairs:
    """Up to `count` partners for each of the `asked` left rows and right rows, by each kind of
    token. They score at `least` so much of the best one."""

    def search(kind: Kind, side: int, rows: Integers, count: int) -> Pairs:
        return index.nearest(Search(kind, side, count), rows, progress).near(least).pairs

    kinds: list[Kind] = ["words", "grams"] if index.outline.length < FEW_WORDS else ["words"]
    found = []
    for kind in kinds:
        if index.outline.single:
            pairs = search(kind, 0, np.union1d(asked.left, asked.right), count + 1)
            found.append(pairs[pairs.left != pairs.right].ordered.keys)
        else:
            found.append(search(kind, 0, asked.left, count).keys)
            found.append(search(kind, 1, asked.right, count).flipped.keys)
    return Pairs.merged(found)
