"""Fitting a chosen pipeline to a whole table, and the table that comes out of it."""

from typing import Any

import numpy as np
import pandas as pd

from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.spaces import Pipeline
from emclean_refine.metalearn.trials import quietly

MOST_FITTED = 50_000  # rows
MARK = "\uffff"  # not a character


def fitted(pipeline: Pipeline, examples: Examples, seed: int) -> Any:
    examples = examples.sample(MOST_FITTED, seed)
    classes = examples.table[examples.target].iloc[examples.rows]
    # Predictions should come in the table's own type, where scikit-learn takes that for classes.
    whole = pd.api.types.is_numeric_dtype(classes) and not (classes.to_numpy(float) % 1).any()
    labels = np.array(classes.tolist() if whole else np.take(examples.classes, examples.labels))
    with quietly():
        return pipeline.estimator(examples.kinds, seed).fit(examples.features, labels)


def cleansed(estimator: Any, examples: Examples) -> pd.DataFrame:
    """Every row in its place: id and ignored columns as they were, the new columns, the target."""
    table = examples.table
    with quietly():
        names = _names(estimator, {*examples.carried, examples.target})
        made = pd.DataFrame(estimator[:-1].transform(table), table.index, names)
    return pd.concat([table[examples.carried], made, table[[examples.target]]], axis=1)


def _names(estimator: Any, taken: set[str]) -> list[str]:
    """A made name can equal one that the table had, as when it was cleansed before.

    scikit-learn refuses that, so the names pass through it with a mark that sets them apart.
    """
    marked = np.array([name + MARK for name in estimator[:2].get_feature_names_out()], object)
    names = []
    for made in estimator[2:-1].get_feature_names_out(marked):
        name = made.replace(MARK, "")
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(name)
    return names
