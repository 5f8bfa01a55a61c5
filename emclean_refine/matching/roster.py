"""The records as matching sees them: in the order of their ids, so that no result depends on the
order of the rows, and within one table with each set of exact copies as one record."""

import numpy as np
import pandas as pd

from emclean_refine.features.measures import filled
from emclean_refine.model.tables import Integers, Pairs, Tables


class Roster:
    """`labels` can part copies: the user's answers stand above everything."""

    def __init__(self, tables: Tables, labels: pd.DataFrame) -> None:
        left = _by_id(tables.left)
        self.all = Tables(left, left if tables.single else _by_id(tables.right), tables.attributes)
        self.distinct = self.all
        self.originals: Integers = np.arange(len(left))  # each left row's place among the distinct
        if tables.single:
            self.originals = _contents(left)
            apart = self.all.locate(labels[~labels["label"]])
            apart = apart[apart.present]
            apart = apart[self.originals[apart.left] == self.originals[apart.right]]
            self.originals[apart.right] = len(left) + apart.right
            self.originals = pd.factorize(self.originals)[0]
            left = left.iloc[np.unique(self.originals, return_index=True)[1]]
            self.distinct = Tables(left, left, tables.attributes)

    def locate(self, pairs: pd.DataFrame) -> Pairs:
        """Among the distinct records; -1 where a record is gone, or the two are copies."""
        found = self.all.locate(pairs)
        usable = found.present
        if self.all.single and len(self.originals):
            found = Pairs(self.originals[found.left], self.originals[found.right]).ordered
            usable &= found.left != found.right
        return Pairs(np.where(usable, found.left, -1), np.where(usable, found.right, -1))


def _by_id(table: pd.DataFrame) -> pd.DataFrame:
    ids = table.index.tolist()
    return table.take(sorted(range(len(ids)), key=ids.__getitem__))


def _contents(table: pd.DataFrame) -> Integers:
    """A number for each row, equal for equal rows. Blank rows are copies of nothing."""
    contents, known = np.zeros(len(table), np.int64), np.zeros(len(table), bool)
    for name in table.columns:
        codes, values = pd.factorize(table[name].to_numpy(object))
        contents = pd.factorize(contents * len(values) + codes)[0]
        known |= filled(np.asarray(values))[codes]
    return np.where(known, contents, -1 - np.arange(len(table)))
