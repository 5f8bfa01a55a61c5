"""A sample for cleaning by hand. Random rows of two tables would share almost no matches."""

import numpy as np
import pandas as pd

from emclean_refine import blocking
from emclean_refine.features.profile import Profiler, similarity
from emclean_refine.features.rivals import places
from emclean_refine.matching.roster import Roster
from emclean_refine.model.job import Side
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Pairs, Tables

NEIGHBOURS = 5


def sample(
    tables: Tables, labels: pd.DataFrame, rows: int, seed: int, progress: Progress = SILENT
) -> dict[Side, "pd.Index[str]"]:
    """The ids to keep: every labelled record, then random records with their likeliest partners.

    Each table gets `rows` records, or its labelled ones if they are more.
    """
    tables = Roster(tables, labels).all
    profile, rng = Profiler()(tables, progress), np.random.default_rng(seed)
    sizes, named = profile.outline.sizes, tables.locate(labels)
    lead = int(sizes[1] < sizes[0])  # more of the smaller table's records have a partner
    drawn = rng.permutation(sizes[lead])
    order = pd.unique(np.append([named.left, named.right][lead], drawn))[:rows]
    asked = Pairs(order, order[:0])
    found = blocking.neighbours(profile, asked.flipped if lead else asked, NEIGHBOURS, 0, progress)
    similar = similarity(profile, found)
    if tables.single:
        found, similar = found + found.flipped, np.tile(similar, 2)
    found = found.flipped if lead else found
    turn = pd.Index(order).get_indexer(pd.Index(found.left))
    place = places(found.left, similar)[turn >= 0]
    found, turn = found[turn >= 0], turn[turn >= 0]
    found = found[np.lexsort((turn, place))]
    if tables.single:
        both = np.column_stack([found.left, found.right]).ravel()
        wanted = [(np.append(named.left, named.right), both)]
    else:
        partners = [order, found.right][:: -1 if lead else 1]
        wanted = list(zip((named.left, named.right), partners, strict=True))
    sides: dict[Side, pd.DataFrame] = {"left": tables.left, "right": tables.right}
    kept = {}
    for (side, table), (labelled, likely) in zip(sides.items(), wanted, strict=False):
        ranked = pd.unique(np.concatenate([labelled, likely, rng.permutation(len(table))]))
        kept[side] = table.index[ranked[: max(rows, len(set(labelled)))]]
    return kept
