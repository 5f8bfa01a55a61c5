"""Metafeatures that can be explained: what one change of preprocessing gains, in a single fit.

A probe uses no folds. It fits once, and works out how each row would fare if it were left out.
"""

from collections.abc import Iterable

import numpy as np

from emclean_refine.metalearn.classifier import copies, decide
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.metrics import confusion
from emclean_refine.metalearn.solver import TwoClasses
from emclean_refine.metalearn.spaces import Pipeline
from emclean_refine.metalearn.trials import Fold, quietly
from emclean_refine.model.tables import Floats

MOST_CLASSES = 4  # the commonest: each costs a fit, against the rest


def probe(examples: Examples, probes: Iterable[Pipeline], seed: int) -> dict[Pipeline, Floats]:
    """Each probe's confusion matrix."""
    examples = examples[np.flatnonzero(examples.labels < MOST_CLASSES)]
    labels, classes = examples.labels, np.unique(examples.labels)
    fold, counts = Fold(examples, None, seed), {}
    with quietly():
        for pipeline in sorted(set(probes)):
            rows = fold.transformed(pipeline.steps)[0]
            if rows.shape[1] > len(rows):  # a rotation, which an L2 penalty does not notice
                rows = np.linalg.qr(rows.T)[1].T
            weights = copies(labels, pipeline.balance or None, seed)
            margins = []
            for label in classes[1:] if len(classes) == 2 else classes:
                solver = TwoClasses(rows, labels == label)
                solver.fit(weights)
                margins.append(solver.left_out_margins(weights))
            predicted = classes[decide(np.column_stack(margins))]
            counts[pipeline] = confusion(labels, predicted, classes[-1] + 1)
    return counts
