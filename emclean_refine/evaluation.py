"""How well an engine matches labelled pairs that it did not train on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import bdtr

from emclean_refine.model import threads
from emclean_refine.model.errors import InputError, TooFewLabelsError
from emclean_refine.model.job import Json
from emclean_refine.model.tables import Engine, Flags, Floats, Tables

FOLDS = 5
THRESHOLD = 0.5
FEWEST = 3  # labels of each class for any figure at all
ENOUGH = 15  # labels of each class for a figure worth acting on
Z = 1.96
CHANCE = 0.1  # a change is "may be chance" above this two-sided p-value


@dataclass(frozen=True, eq=False)
class Evaluation:
    f1: float
    precision: float
    recall: float
    interval: tuple[float, float]  # of F1, at 95%
    method: str
    warning: str | None
    pairs: pd.DataFrame = field(repr=False)  # left_id, right_id, label, score, wrong

    def summary(self) -> Json:
        return {
            "f1": self.f1,
            "precision": self.precision,
            "recall": self.recall,
            "interval": list(self.interval),
            "method": self.method,
            "pairs": len(self.pairs),
            "matches": int(self.pairs["label"].sum()),
            "wrong": int(self.pairs["wrong"].sum()),
            "warning": self.warning,
        }


def evaluate(tables: Tables, labels: pd.DataFrame, engine: Engine, seed: int = 0) -> Evaluation:
    """Score the `test` rows where there are any, and otherwise cross-validate.

    The folds depend on the labels and the seed alone, so two versions of the tables are judged on
    the same pairs. A pair with a record that is gone is not linked: a match there is missed.
    An engine that has `members` is judged by the mean of their figures.
    """
    if members := getattr(engine, "members", None):
        return _mean([evaluate(tables, labels, member, seed) for member in members])
    truth, test = labels["label"].to_numpy(bool), labels["test"].to_numpy(bool)
    if not tables.attributes:
        raise InputError("No attribute has a column in both tables, so nothing can be compared.")
    if test.any():
        folds, judged, method = [test], test, "the test split"
    else:
        folds, judged = list(_folds(truth, seed)), ~test
        method = f"{len(folds)}-fold cross-validation"
    pairs = tables.locate(labels)
    present = pairs.present
    scores = np.zeros(len(labels))
    if present.any():
        matcher = engine.prepare(tables, pairs[present], seed)

        def score(fold: Flags) -> None:
            held = fold[present]
            known = truth[present][~held]
            if getattr(engine, "needs_labels", True) and (known.all() or not known.any()):
                # The rows of one class were removed, so there is nothing to tell apart.
                scores[fold & present] = known.any()
            elif held.any():
                given = matcher(np.flatnonzero(~held), known, np.flatnonzero(held))
                scores[fold & present] = checked(given, int(held.sum()))

        threads.each(score, folds, together=getattr(engine, "concurrent", False))
    return _score(labels[judged], scores[judged], method)


def checked(scores: Floats, asked: int) -> Floats:
    """An engine is anyone's code, so what it returns is held to the contract."""
    scores = np.asarray(scores)
    numbers = scores.shape == (asked,) and scores.dtype.kind in "fiub"
    if not numbers or not ((scores >= 0) & (scores <= 1)).all():
        raise InputError(f"The engine must give a score from 0 to 1 for each of {asked} pairs.")
    return scores.astype(np.float64)


def _mean(results: list[Evaluation]) -> Evaluation:
    """The mean of each figure. The pairs are judged by their mean score."""
    scores = np.mean([result.pairs["score"] for result in results], axis=0)
    method = f"{results[0].method}, as the mean of {len(results)} matchers"
    figures = [(each.f1, each.precision, each.recall, *each.interval) for each in results]
    f1, precision, recall, low, high = np.mean(figures, axis=0).tolist()
    together = _score(results[0].pairs, scores, method)
    return replace(together, f1=f1, precision=precision, recall=recall, interval=(low, high))


def _folds(truth: Flags, seed: int) -> Iterator[Flags]:
    rarer = min(truth.sum(), (~truth).sum())
    if rarer < FEWEST:
        raise TooFewLabelsError(
            f"Too few labels to judge matching: {_counted(truth)}. "
            f"It takes {FEWEST} of each, and about {ENOUGH} of each to be of use."
        )
    count = min(FOLDS, rarer)
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    place = np.empty(len(truth), int)
    place[shuffled[np.argsort(truth[shuffled], kind="stable")]] = np.arange(len(truth))
    return (place % count == fold for fold in range(count))


def _counted(truth: Flags) -> str:
    return f"{truth.sum()} matching and {(~truth).sum()} non-matching pairs"


def _score(labels: pd.DataFrame, scores: Floats, method: str) -> Evaluation:
    truth, linked = labels["label"].to_numpy(bool), scores >= THRESHOLD
    found, wrong = int((truth & linked).sum()), truth != linked
    few = min(truth.sum(), (~truth).sum()) < ENOUGH
    return Evaluation(
        f1=2 * found / max(2 * found + int(wrong.sum()), 1),
        precision=found / max(int(linked.sum()), 1),
        recall=found / max(int(truth.sum()), 1),
        interval=interval(found, int(wrong.sum())),
        method=method,
        warning=f"Too few labels to judge small changes: {_counted(truth)}." if few else None,
        pairs=labels[["left_id", "right_id", "label"]].assign(score=scores, wrong=wrong),
    )


def interval(found: int, wrong: int) -> tuple[float, float]:
    """F1 is 2J / (1 + J), where J = found / (found + wrong) is a proportion.

    This maps the ends of its Wilson interval.
    """
    trials = found + wrong
    spread = Z * np.sqrt(found * wrong / max(trials, 1) + Z**2 / 4)
    low, high = np.clip((found + Z**2 / 2 + np.array([-spread, spread])) / (trials + Z**2), 0, 1)
    return round(float(2 * low / (1 + low)), 12), round(float(2 * high / (1 + high)), 12)


@dataclass(frozen=True)
class Change:
    """The labelled pairs that went from wrong to right, and from right to wrong."""

    fixed: list[list[str]]
    broken: list[list[str]]

    @classmethod
    def between(cls, before: Evaluation, after: Evaluation) -> "Change":
        ids = after.pairs[["left_id", "right_id"]].to_numpy(object)
        was, now = (each.pairs["wrong"].to_numpy(bool) for each in (before, after))
        return cls(ids[was & ~now].tolist(), ids[~was & now].tolist())

    @property
    def chance(self) -> bool:
        """Whether a sign test cannot tell the change from luck."""
        counts = len(self.fixed), len(self.broken)
        return bool(2 * bdtr(min(counts), sum(counts), 0.5) > CHANCE)
