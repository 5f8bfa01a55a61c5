"""Cleaning cases with a known answer, for judging which attribute to clean first.

A case takes a labelled data set as the truth and damages some of its attributes. A simulated
user can restore one attribute at a time, at a cost in minutes. A strategy sees the current
tables, the `train` labels and the costs; it never sees the true tables or the `test` labels.
"""

import functools
import itertools
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from advice_damage import BASIC, Damage

from emclean_refine.evaluation import Evaluation, evaluate
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Engine, Tables
from emclean_refine.simulation.truth import restored

Cleaned = frozenset[str]

MAX_ATTRIBUTES = 6  # the best plan is found by trying every subset
DAMAGE_RATES = (0.0, 0.05, 0.15, 0.3, 0.45)  # the paper assumes tables that are over half clean
GOAL_SHARE = 0.8  # of what cleaning every attribute gains
LEAST_GAIN = 0.02  # less is noise on test sets of this size
# The groups that are left out of training in turn. Data sets that share records share a group.
GROUPS = {
    "abt-buy": 0,
    "beer": 0,
    "music": 0,
    "amazon-google": 1,
    "dm-amazon-google": 1,
    "bikes": 1,
    "fodors-zagats": 1,
    "dblp-acm": 2,
    "restaurants1": 2,
    "walmart-amazon": 2,
    "dm-walmart-amazon": 2,
}


@dataclass(frozen=True, eq=False)
class Case:
    name: str  # of its data set
    dirty: Tables
    true: Tables
    labels: pd.DataFrame  # left_id, right_id, label, test
    costs: Mapping[str, float]

    @property
    def train(self) -> pd.DataFrame:
        return self.labels[~self.labels["test"]]

    def tables(self, cleaned: Iterable[str]) -> Tables:
        """The two tables once the given attributes are restored."""
        return restored(self.dirty, self.true, cleaned)

    def judge(self, cleaned: Iterable[str], engine: Engine) -> Evaluation:
        return evaluate(self.tables(cleaned), self.labels, engine)

    def cost(self, cleaned: Iterable[str]) -> float:
        return sum(self.costs[name] for name in cleaned)


@functools.cache
def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def spoilt(column: list[str], rate: float, damages: list[Damage], rng: random.Random) -> list[str]:
    return [
        rng.choice(damages)(value, column, rng) if value and rng.random() < rate else value
        for value in column
    ]


def make_case(
    folder: Path,
    seed: int,
    labelled: int = 200,
    damages: Mapping[str, Damage] = BASIC,
    varied: bool = False,
) -> Case:
    """Build a case with up to `labelled` training pairs, half of them matches, as in the paper.

    A `varied` case may also lack some columns, and have an attribute damaged in one table only.
    """
    rng = random.Random(f"{folder.name}:{seed}")
    labels = read(folder / "labels.csv")[["left_id", "right_id", "label"]]
    train_parts, test_parts = [], []
    for label, most in (("1", 400), ("0", 1200)):
        pairs = labels[labels.label == label].sample(frac=1, random_state=seed).head(most)
        cut = min(labelled // 2, len(pairs) // 2)
        train_parts.append(pairs.iloc[:cut].assign(test=False))
        test_parts.append(pairs.iloc[cut:].assign(test=True))
    used = pd.concat(
        [pd.concat(parts).sample(frac=1, random_state=seed) for parts in (train_parts, test_parts)],
        ignore_index=True,
    )

    left, right = read(folder / "left.csv"), read(folder / "right.csv")
    names = [c for c in left if c in right and c != "id" and "url" not in c]
    if varied:
        names = rng.sample(names, max(3, len(names) - rng.randrange(3)))
    names = names[:MAX_ATTRIBUTES]
    true = [
        table[table.id.isin(ids)].set_index("id")[names]
        for table, ids in ((left, used.left_id), (right, used.right_id))
    ]

    dirty, costs = [table.copy() for table in true], {}
    for name in names:
        rate, kinds = rng.choice(DAMAGE_RATES), rng.sample(sorted(damages), 2)
        costs[name] = round(rng.uniform(5, 20), 1)  # unrelated to the damage, so it gives none away
        for table in [rng.choice(dirty)] if varied and rng.random() < 0.25 else dirty:
            table[name] = spoilt(table[name].tolist(), rate, [damages[k] for k in kinds], rng)
    attributes = tuple(Attribute(name, name) for name in names)
    return Case(
        folder.name,
        Tables(*dirty, attributes),
        Tables(*true, attributes),
        used.assign(label=used["label"] == "1"),
        costs,
    )


def goal(case: Case, f1: Callable[[Cleaned], float]) -> float | None:
    """The test F1 to reach, or None where cleaning gains too little to measure."""
    start, end = f1(frozenset()), f1(frozenset(case.costs))
    return start + GOAL_SHARE * (end - start) if end - start >= LEAST_GAIN else None


def minutes(case: Case, pick: Callable[[Cleaned], str], done: Callable[[Cleaned], bool]) -> float:
    """Minutes that a user who cleans whatever `pick` names next spends until `done`."""
    cleaned: Cleaned = frozenset()
    while not done(cleaned):
        cleaned |= {pick(cleaned)}
    return case.cost(cleaned)


def fewest_minutes(case: Case, done: Callable[[Cleaned], bool]) -> float:
    """The cost of the cheapest set of attributes that is `done`. Anything above it is waste."""
    subsets = (
        frozenset(names)
        for size in range(len(case.costs) + 1)
        for names in itertools.combinations(case.costs, size)
    )
    return case.cost(next(filter(done, sorted(subsets, key=case.cost))))
