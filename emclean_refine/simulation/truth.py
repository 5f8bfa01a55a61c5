"""The true values of the tables, which the simulated user puts back an attribute at a time."""

from collections.abc import Iterable

from emclean_refine.model.tables import Tables


def restored(tables: Tables, truth: Tables, names: Iterable[str]) -> Tables:
    """The tables with the true values in the named attributes. Their rows are in one order."""
    wanted = set(names)
    left = tables.left.copy()
    right = left if tables.single else tables.right.copy()
    for attribute in tables.attributes:
        if attribute.name in wanted:
            left[attribute.left] = truth.left[attribute.left]
            right[attribute.right] = truth.right[attribute.right]
    return Tables(left, right, tables.attributes)
