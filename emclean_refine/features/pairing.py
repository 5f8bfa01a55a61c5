"""Which left column goes with which right column."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from emclean_refine.features.census import Census, Vocabulary
from emclean_refine.features.columns import Column
from emclean_refine.features.tokens import fold
from emclean_refine.files.records import Records
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Floats, Tables

SAMPLED_ROWS = 5000
LEAST_LIKENESS = 0.2
NAME_BONUS = 0.2  # where one name holds the other, as in `city` and `rcity`


def pair_up(left: Records, right: Records | None, chosen: Sequence[Attribute] = ()) -> Tables:
    """The chosen attributes alone; or else all columns, paired by name and then by content."""
    first = left.data
    second = first if right is None else right.data
    for attribute in chosen:
        for records, table, column in (
            (left, first, attribute.left),
            (right or left, second, attribute.right),
        ):
            if column not in table.columns:
                raise InputError(
                    f'{records.name} has no column "{column}" to compare. '
                    f"Apart from its id, it has {listed(table.columns)}."
                )
    attributes = list(dict.fromkeys(chosen)) or guess(first, second)
    if not attributes:
        raise InputError(
            f"No columns of {left.name} and {(right or left).name} look alike. "
            "Pair them with --attribute LEFT_COLUMN=RIGHT_COLUMN."
        )
    if repeated := [name for name, n in Counter(a.name for a in attributes).items() if n > 1]:
        raise InputError(f"The left column {listed(repeated)} is paired more than once.")
    if chosen:
        lefts, rights = [a.left for a in attributes], [a.right for a in attributes]
        first = first[list(dict.fromkeys(lefts if right else lefts + rights))]
        second = second[list(dict.fromkeys(rights))] if right else first
    return Tables(first, second, tuple(attributes))


def guess(left: pd.DataFrame, right: pd.DataFrame) -> list[Attribute]:
    partners = {column: column for column in left.columns if column in right.columns}
    for column in left.columns.difference(list(partners), sort=False):
        for candidate in right.columns:
            if _plain(candidate) == _plain(column) and candidate not in partners.values():
                partners.setdefault(column, candidate)
    spare_left = [column for column in left.columns if column not in partners]
    spare_right = [column for column in right.columns if column not in partners.values()]
    if spare_left and spare_right:
        from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

        likeness = _likeness(left[spare_left], right[spare_right])
        lone = left.shape[1] == right.shape[1] == 1
        for row, at in zip(*linear_sum_assignment(likeness, maximize=True), strict=True):
            if lone or likeness[row, at] >= LEAST_LIKENESS:
                partners[spare_left[row]] = spare_right[at]
    return [Attribute(column, partners[column]) for column in left.columns if column in partners]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", fold(name)) or name


def _likeness(left: pd.DataFrame, right: pd.DataFrame) -> Floats:
    """How alike the words of each left and each right column are, with a bonus for like names."""

    def census(cells: "pd.Series[str]") -> Census:
        # Sorted first, so that the sample does not depend on the order of the rows.
        return Column(np.sort(cells.to_numpy(object))[:: len(cells) // SAMPLED_ROWS + 1]).census

    def shares(column: Census) -> sparse.csr_array:
        words = column.tokens["words"]
        roots = np.sqrt(words.counts / max(words.counts.sum(), 1))
        cells = roots, vocabulary.places(words.hashes), [0, len(roots)]
        return sparse.csr_array(cells, (1, len(vocabulary.hashes) + 1))

    sides = [[census(table[name]) for name in table.columns] for table in (left, right)]
    vocabulary = Vocabulary(sides[0], sides[1], "words")
    first, second = (sparse.vstack(list(map(shares, side))) for side in sides)
    names = [
        [a in b or b in a for b in map(_plain, right.columns)] for a in map(_plain, left.columns)
    ]
    return np.asarray((first @ second.T).toarray() + NAME_BONUS * np.array(names))
