"""Rebuild the shipped knowledge: python benchmarks/pipelines_knowledge.py DATA

DATA holds `classification/*.csv`, each with a column `target`, and a folder for each matching task
with `left.csv`, `right.csv` and `labels.csv`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pipelines_tables as tables

from emclean_refine.engines.builtin import Builtin
from emclean_refine.metalearn import pairs
from emclean_refine.metalearn.knowledge import SHIPPED, Knowledge
from emclean_refine.metalearn.spaces import PAPER, WIDE

LABELS = (200, 1000)  # what suits a task depends on how many of its pairs are labelled


def classification(folder: Path) -> Iterator[Knowledge]:
    for name, examples in tables.real(folder):
        yield Knowledge.learn(name, examples, [WIDE, PAPER])
    for name, examples in tables.generated():
        yield Knowledge.learn(name, examples, [PAPER], ["accuracy"])


def matching(folder: Path) -> Iterator[Knowledge]:
    for name, task, labels in tables.matching(folder):
        features = Builtin().features(task.tables, task.tables.locate(labels))
        for count in sorted({min(count, len(labels)) for count in LABELS}):
            examples = pairs.pair_examples(features[:count], labels["label"].to_numpy(int)[:count])
            yield Knowledge.learn(f"{name}/{count}", examples, [WIDE], [pairs.METRIC])


if __name__ == "__main__":
    kinds = {"classification": classification, pairs.KNOWLEDGE: matching}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=kinds, default=list(kinds))
    given = parser.parse_args()
    for kind in given.only:
        Knowledge.joined(kinds[kind](given.data)).write(SHIPPED / f"{kind}.csv.gz")
