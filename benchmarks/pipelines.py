"""The figures of docs/pipelines.md: python benchmarks/pipelines.py DATA

DATA is as for pipelines_knowledge.py. Run it on one thread (OMP_NUM_THREADS=1).
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pipelines_tables as tables
from pipelines_regret import by_distance, by_method, on_new_tasks
from pipelines_speed import speed, timed
from sklearn.metrics import f1_score

from emclean_refine.engines.builtin import Builtin
from emclean_refine.metalearn import pairs
from emclean_refine.metalearn.choice import Choice
from emclean_refine.metalearn.classifier import Classifier
from emclean_refine.metalearn.knowledge import Knowledge
from emclean_refine.metalearn.options import Search

SEEDS = 3
LABELS = (100, 300, 2000)


def unseen(folder: Path) -> None:
    """What the command reports with its defaults. It sets the table's own knowledge aside."""
    knowledge, runs = Knowledge.shipped(), []
    for name, examples in tables.real(folder):
        for seed in range(SEEDS):
            choice, seconds = timed(Choice.of, examples, Search(seed=seed), knowledge)
            errors = {"plain": 1 - choice.unseen.plain, "chosen": 1 - choice.unseen.score}
            runs.append({"table": name, "seconds": seconds, **errors})
    means = pd.DataFrame(runs).groupby("table").mean()
    print(f"\nError on unseen rows, {len(means)} tables, {SEEDS} splits each")
    print(
        f"Plain default {means['plain'].mean():.2%}, after 10 tries {means['chosen'].mean():.2%}."
    )
    for title, cut in (("Cut of the mean error", pooled_cut), ("Mean of the cuts", mean_cut)):
        resampled = [cut(means.sample(frac=1, replace=True, random_state=n)) for n in range(1000)]
        low, high = np.quantile(resampled, [0.025, 0.975])
        print(f"{title}: {cut(means):.1%} (95% interval {low:.1%} to {high:.1%}).")
    gains = (means["plain"] - means["chosen"]).round(9)
    print(f"Better on {sum(gains > 0)}, worse on {sum(gains < 0)}, by {-gains.min():.1%} at most.")
    print(
        f"CPU seconds: median {means['seconds'].median():.1f}, most {means['seconds'].max():.1f}."
    )


def pooled_cut(means: pd.DataFrame) -> float:
    return 1 - means["chosen"].mean() / means["plain"].mean()


def mean_cut(means: pd.DataFrame) -> float:
    """Over the tables where the plain default has an error to cut."""
    erring = means[means["plain"] > 0]
    return (1 - erring["chosen"] / erring["plain"]).mean()


def matching(folder: Path) -> None:
    """Each task with no knowledge of itself: trained on some labels, judged on a third."""
    figures, runs = Knowledge.shipped(pairs.KNOWLEDGE).figures, []
    for name, task, labels in tables.matching(folder):
        others = figures[~figures.index.get_level_values("table").str.startswith(f"{name}/")]
        engines = {
            "builtin": Builtin(),
            "plain default": Builtin(Classifier()),
            "auto": pairs.AutoPipeline(knowledge=Knowledge(others)),
        }
        truth, rows = labels["label"].to_numpy(bool), np.arange(len(labels))
        judged, rest = np.split(rows, [len(rows) // 3])
        for engine, made in engines.items():
            matcher = made.prepare(task.tables, task.tables.locate(labels), 0)
            for count in LABELS:
                scores, seconds = timed(matcher, rest[:count], truth[rest[:count]], judged)
                f1 = f1_score(truth[judged], scores >= 0.5)
                runs.append([name, count, engine, f1, seconds])
    table = pd.DataFrame(runs, columns=["task", "labels, at most", "engine", "F1", "seconds"])
    tasks = table.groupby(["labels, at most", "engine", "task"]).mean()
    print(f"\nMatching, as means over {table['task'].nunique()} data sets")
    print(tasks.groupby(level=[0, 1]).mean().round(3).to_string())
    print(tasks["F1"].unstack([0, 1]).round(3).to_string())


if __name__ == "__main__":
    parts = {
        "methods": by_method,
        "new": on_new_tasks,
        "distances": by_distance,
        "unseen": unseen,
        "speed": speed,
        "matching": matching,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    for part in given.only:
        parts[part](given.data)
