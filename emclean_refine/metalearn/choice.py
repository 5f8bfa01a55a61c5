"""A table's pipeline: chosen on most of its rows, tested on the rest, and fitted on all."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from emclean_refine.metalearn import metafeatures
from emclean_refine.metalearn.cleansing import cleansed, fitted
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.gain import Gain
from emclean_refine.metalearn.knowledge import Knowledge
from emclean_refine.metalearn.options import Search
from emclean_refine.metalearn.searching import Found, find, space_of
from emclean_refine.metalearn.spaces import PLAIN
from emclean_refine.model.job import Json

MOST_UNSEEN = 20_000


@dataclass(frozen=True, eq=False)
class Choice:
    examples: Examples
    search: Search
    searched: int  # rows
    found: Found
    unseen: Gain

    @classmethod
    def of(cls, examples: Examples, search: Search, knowledge: Knowledge) -> "Choice":
        known = knowledge.about(space_of(search), search.metric)
        known = known.apart_from(metafeatures.standard(examples))
        train, test = examples.folds(search.seed)[0]
        seen = examples[train].searchable(search.seed)
        unseen = examples[test].sample(MOST_UNSEEN, search.seed)
        found = find(seen, known, search)
        return cls(examples, search, len(seen), found, Gain.of(found.best, seen, unseen, search))

    @cached_property
    def pipeline(self) -> Any:
        """A fitted scikit-learn pipeline, from the table's own cells to their class."""
        return fitted(self.found.best, self.examples, self.search.seed)

    def cleansed(self) -> pd.DataFrame:
        return cleansed(self.pipeline, self.examples)

    def summary(self) -> Json:
        found, best = self.found, self.found.best
        won = (
            f"It scored best of {len(found.tried)} tried, by cross-validation on {self.searched} "
            f"rows: {found.tried[best]:.1%}, where the plain default has {found.plain:.1%}."
        )
        return {
            "target": self.examples.target,
            "space": self.search.space,
            "method": self.search.method,
            "metric": self.search.metric,
            "tried": [{"pipeline": p.name, "score": score} for p, score in found.tried.items()],
            "best": {
                "pipeline": best.name,
                "score": found.tried[best],
                "steps": best.words(self.examples),
                "why": [won, *found.why],
            },
            "plain": {"pipeline": PLAIN.name, "score": found.plain},
            "unseen": {**asdict(self.unseen), "verdict": self.unseen.verdict},
            "notes": self.examples.notes,
        }


def pipelines(
    table: pd.DataFrame,
    target: str,
    *,
    space: str = Search.space,
    method: str = Search.method,
    tries: int = Search.tries,
    metric: str = Search.metric,
    distance: str = Search.distance,
    ignored: Sequence[str] = (),
    knowledge: Knowledge | None = None,
    seed: int = 0,
) -> Choice:
    """Choose how to prepare a table for a classifier of `target`.

    The result has `.pipeline` for scikit-learn, `.cleansed()`, `.unseen.gain` and `.summary()`.
    """
    examples = Examples.of(table, target, ignored)
    search = Search(space, method, tries, metric, distance, seed)
    return Choice.of(examples, search, knowledge or Knowledge.shipped())
