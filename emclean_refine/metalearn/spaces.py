"""Pipelines, and the sets of them that a search chooses from."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from sklearn import pipeline as sklearn_pipeline

from emclean_refine.metalearn.classifier import Classifier
from emclean_refine.metalearn.columns import Reader
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.options import one_of
from emclean_refine.metalearn.steps import BALANCES, step

JOINT = " > "


@dataclass(frozen=True, order=True)
class Pipeline:
    steps: tuple[str, ...]  # an encoding, an imputation, then any others
    balance: str = ""

    @classmethod
    def of(cls, *names: str) -> "Pipeline":
        *steps, last = filter(None, names)
        return cls(tuple(steps), last) if last in BALANCES else cls((*steps, last))

    @classmethod
    def named(cls, name: str) -> "Pipeline":
        known = {each.name: each for space in SPACES.values() for each in space.pipelines}
        return one_of(known, name, "pipeline")

    @property
    def name(self) -> str:
        return JOINT.join(filter(None, [*self.steps, self.balance]))

    def acting_on(self, examples: Examples) -> "Pipeline":
        """Without the steps that find nothing to do. Pipelines alike in this score alike."""
        encoding, imputation, *others = self.steps
        return Pipeline(
            (
                encoding if examples.has_categories else "one-hot",
                imputation if examples.has_blanks else "mean",
                *others,
            ),
            self.balance,
        )

    def words(self, examples: Examples) -> list[str]:
        needed = [examples.has_categories, examples.has_blanks, *[True] * len(self.steps)]
        said = [step(name).words for name, need in zip(self.steps, needed, strict=False) if need]
        said += [BALANCES[self.balance]] if self.balance else []
        return said or ["Leave the columns as they are."]

    def estimator(self, kinds: Mapping[str, str], seed: int) -> Any:
        """Unfitted, for tables with these columns. All but its last step is the cleansing."""
        return sklearn_pipeline.Pipeline(
            [
                ("read", Reader(kinds)),
                *((name, step(name).make(seed)) for name in self.steps),
                ("classify", Classifier(self.balance or None, seed)),
            ]
        )


@dataclass(frozen=True)
class Space:
    pipelines: tuple[Pipeline, ...]
    base: Pipeline  # the probe that the others are changes to
    changes: Mapping[str, Pipeline]  # by what each does, in words

    @property
    def probes(self) -> list[Pipeline]:
        return [self.base, *self.changes.values()]


def _grid(*stages: list[str]) -> tuple[Pipeline, ...]:
    return tuple(Pipeline.of(*names) for names in product(*stages))


def _after_mean(*names: str) -> Pipeline:
    return Pipeline.of("one-hot", "mean", *names)


PLAIN = _after_mean("standardise")

PAPER = Space(
    _grid(
        ["one-hot"],
        ["mean", "mode"],
        ["", "l1", "l2"],
        ["", "top-75", "top-50", "top-25"],
        ["", "pca"],
        ["", *BALANCES],
    ),
    _after_mean(),
    {
        "filling blanks with the mode": Pipeline.of("one-hot", "mode"),
        "scaling rows to a sum of 1": _after_mean("l1"),
        "scaling rows to a length of 1": _after_mean("l2"),
        **{f"keeping {n}% of the columns": _after_mean(f"top-{n}") for n in (75, 50, 25)},
        "principal components": _after_mean("pca"),
        "balancing the classes": _after_mean("oversample"),
    },
)

LOGGED = ("one-hot", "flag-blanks", "log")
AFTER_LOG = [[name] for name in LOGGED]
PAIRED = ["splines+products", "splines+landmarks", "rules+products", "rules+landmarks"]
STRENGTHS = ["", "times-0.5", "times-2"]
WIDE = Space(
    _grid(
        ["one-hot", "class-share"],
        ["mean", "flag-blanks"],
        ["standardise", "standardise-numbers", "clip", "log", "quantile"],
        ["", "times-0.3"],
    )
    + _grid(
        *AFTER_LOG,
        ["splines", "rules", "products", "landmarks", *PAIRED],
        STRENGTHS,
    )
    + _grid(*AFTER_LOG, ["splines", *PAIRED], STRENGTHS[:2], ["oversample"])
    + _grid(["class-share"], ["flag-blanks"], ["log"], ["splines", "rules+products"], STRENGTHS)
    + _grid(*AFTER_LOG, ["", "times-0.3"], list(BALANCES))
    + PAPER.pipelines,
    Pipeline.of(*LOGGED),
    {
        "plain standardising": PLAIN,
        "more caution": Pipeline.of(*LOGGED, "times-0.3"),
        "balancing the classes": Pipeline.of(*LOGGED, "oversample"),
        "letting numbers bend": Pipeline.of(*LOGGED, "splines"),
        "multiplying columns": Pipeline.of(*LOGGED, "products"),
        "likeness between rows": Pipeline.of(*LOGGED, "landmarks"),
    },
)

SPACES: Mapping[str, Space] = {"wide": WIDE, "paper": PAPER}
