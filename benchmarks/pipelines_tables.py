"""The tables that the pipeline benchmark runs on: real ones from a folder, and generated ones."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from emclean_refine.files import reading
from emclean_refine.metalearn.examples import FEWEST_ROWS, Examples
from emclean_refine.workflow.inputs import Inputs, Task

TARGET = "target"
MOST_CLASSES = 6


def real(folder: Path) -> Iterator[tuple[str, Examples]]:
    for path in sorted(folder.glob("classification/*.csv")):
        yield path.stem, Examples.of(reading.read(path, reading.Reading()), TARGET)


def retargeted(folder: Path) -> Iterator[tuple[str, Examples]]:
    """New tasks, on which nothing was tuned: a real table's first column of a few categories."""
    for name, examples in real(folder):
        for column, cells in examples.categories.items():
            sizes = cells[cells != ""].value_counts()
            if 2 <= len(sizes) <= MOST_CLASSES and sizes.min() >= 2 * FEWEST_ROWS:
                yield name, Examples.of(examples.table, column)
                break


def generated() -> Iterator[tuple[str, Examples]]:
    """432 tables: 3 x 3 sizes, 2 shares of useful columns, 3 imbalances, and 2 x 2 x 2 of mess."""
    settings = product(
        (150, 400, 1000), (8, 20, 50), (0.25, 0.6), (0.5, 0.7, 0.9), (1, 2), (0, 0.1), (0, 1.5)
    )
    for seed, (rows, columns, useful, major, clusters, blank, spread) in enumerate(settings):
        random = np.random.default_rng(seed)
        cells, labels = make_classification(
            rows,
            columns,
            n_informative=round(useful * columns),
            n_redundant=columns // 5,
            n_clusters_per_class=clusters,
            weights=[major],
            flip_y=0.03,
            random_state=seed,
        )
        cells *= np.exp(spread * random.normal(size=columns))
        cells[random.random(cells.shape) < blank] = np.nan
        table = pd.DataFrame(cells).add_prefix("x").assign(**{TARGET: labels})
        yield f"generated {seed + 1}", Examples.of(table, TARGET)


def matching(folder: Path) -> Iterator[tuple[str, Task, pd.DataFrame]]:
    """Each labelled data set once, without its test labels, and shuffled."""
    seen = set()
    for path in sorted(folder.glob("*/labels.csv")):
        inputs = Inputs(str(path.with_name("left.csv")), str(path.with_name("right.csv")))
        given = inputs.read_labels(path)
        # Tasks with as many labels of each kind are versions of one data set.
        if (counts := tuple(given["label"].value_counts())) not in seen:
            seen.add(counts)
            task = inputs.task()
            labels = task.labels(given, str(path))
            yield path.parent.name, task, labels[~labels["test"]].sample(frac=1, random_state=0)
