"""The 22 standard metafeatures: counts, and statistics of the classes and the columns."""

import numpy as np
import pandas as pd

from emclean_refine.metalearn.examples import Examples


def _summary(name: str, values: pd.Series) -> dict[str, float]:
    """The least, mean and greatest, on a log scale: one wild column must not decide a distance."""
    known = np.arcsinh(values.dropna().to_numpy(float))
    return {
        f"{word} {name}": float(measure(known)) if len(known) else 0.0
        for word, measure in (("least", np.min), ("mean", np.mean), ("greatest", np.max))
    }


def standard(examples: Examples) -> dict[str, float]:
    rows, columns = examples.features.shape
    numbers, categories = examples.numbers, examples.categories
    blank = np.hstack([numbers.isna().to_numpy(bool), (categories == "").to_numpy(bool)])
    shares = np.unique(examples.labels, return_counts=True)[1] / rows
    return {
        "log rows": np.log(rows),
        "log columns": np.log(columns),
        "log rows per column": np.log(rows / columns),
        "log columns of numbers": np.log1p(numbers.shape[1]),
        "log columns of categories": np.log1p(categories.shape[1]),
        "share of columns with categories": categories.shape[1] / columns,
        "share of cells blank": blank.mean(),
        "share of rows with a blank": blank.any(axis=1).mean(),
        "share of columns with a blank": blank.any(axis=0).mean(),
        "log classes": np.log(len(shares)),
        "class entropy": -(shares * np.log2(shares)).sum(),
        "share of the rarest class": shares.min(),
        "spread of class shares": shares.std(),
        **_summary("categories in a column", categories.nunique()),
        **_summary("skew", numbers.skew()),
        **_summary("kurtosis", numbers.kurt()),
    }
