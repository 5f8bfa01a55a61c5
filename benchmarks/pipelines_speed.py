"""The paper's grid, against `GridSearchCV` over scikit-learn's own estimators."""

import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pipelines_tables as tables
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from emclean_refine.metalearn.classifier import copies
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.probes import probe
from emclean_refine.metalearn.spaces import PAPER
from emclean_refine.metalearn.steps import step
from emclean_refine.metalearn.trials import Trials

EVERY = 13  # of the tables, since the slow side takes up to a minute for each


class Resampled(LogisticRegression):
    """Rows are repeated or dropped, as a sampler in a pipeline would."""

    def __init__(self, balance=None):
        super().__init__(solver="newton-cholesky", tol=1e-8)
        self.balance = balance

    def fit(self, X, y):
        rows = np.repeat(np.arange(len(y)), copies(y, self.balance, 0).astype(int))
        return super().fit(X[rows], y[rows])


def grid_search(examples: Examples) -> np.ndarray:
    features, grid = examples.features, []
    skipped = not examples.has_categories  # nobody would encode a table of numbers
    for each in PAPER.pipelines:
        steps = [(name, step(name).make(0)) for name in each.steps[skipped:]]
        grid.append({"steps": [[*steps, ("classify", Resampled(each.balance or None))]]})
    search = GridSearchCV(
        Pipeline([("classify", Resampled())]), grid, cv=examples.folds(0), refit=False
    )
    with warnings.catch_warnings(action="ignore"):
        search.fit(features.to_numpy() if skipped else features, examples.labels)
    return search.cv_results_["mean_test_score"]


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def speed(folder: Path) -> None:
    rows, wine = {}, Examples.of(load_wine(as_frame=True).frame, tables.TARGET)
    for name, examples in [*list(tables.real(folder))[::EVERY], ("wine, three classes", wine)]:
        theirs, slow = timed(grid_search, examples)
        ours, fast = timed(lambda e: Trials(e, 0).scores(PAPER.pipelines, "accuracy"), examples)
        rows[name] = {
            "rows": len(examples),
            "columns": examples.features.shape[1],
            "GridSearchCV": slow,
            "ours": fast,
            "ratio": slow / fast,
            "equal scores": np.isclose(ours, theirs, rtol=0, atol=1e-9).sum(),
            "largest difference": np.abs(ours - theirs).max(),
            "probes": timed(probe, examples, PAPER.probes, 0)[1],
            "one try": timed(lambda e: Trials(e, 0).scores([PAPER.base], "f1"), examples)[1],
        }
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(f"\nCPU seconds for the whole grid\n{table.round(4).to_string()}")
    total = table.sum()
    print(f"In all {total['GridSearchCV'] / total['ours']:.1f} times faster.")
    print(f"The probes cost as much as {total['probes'] / total['one try']:.1f} tries.")
