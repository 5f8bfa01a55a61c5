"""Scores of predictions, from 0 to 1. Class 0 is the commonest."""

from collections.abc import Callable, Mapping

import numpy as np

from emclean_refine.model.tables import Floats, Integers


def confusion(labels: Integers, predicted: Integers, classes: int) -> Floats:
    """Counts, with a row for each true class and a column for each predicted one."""
    counts = np.bincount(labels * classes + predicted, minlength=classes**2)
    return counts.reshape(classes, classes).astype(float)


def _accuracy(counts: Floats) -> float:
    return float(counts.trace() / counts.sum())


def _balanced_accuracy(counts: Floats) -> float:
    sizes = counts.sum(axis=1)
    return float(np.mean(counts.diagonal()[sizes > 0] / sizes[sizes > 0]))


def _f1(counts: Floats) -> float:
    """Of the rarer of two classes; with more, the mean over classes."""
    sizes = counts.sum(axis=0) + counts.sum(axis=1)
    each = 2 * counts.diagonal() / np.maximum(sizes, 1)
    return float(each[1] if len(each) == 2 else each[sizes > 0].mean())


METRICS: Mapping[str, Callable[[Floats], float]] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "f1": _f1,
}
