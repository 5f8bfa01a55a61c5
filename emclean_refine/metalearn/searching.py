"""One search on one table: which pipelines were tried, and why those."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from emclean_refine.metalearn import metafeatures, methods
from emclean_refine.metalearn.distances import DISTANCES
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.knowledge import Known
from emclean_refine.metalearn.methods import METHODS, Clues
from emclean_refine.metalearn.metrics import METRICS
from emclean_refine.metalearn.options import Search, one_of
from emclean_refine.metalearn.probes import probe
from emclean_refine.metalearn.spaces import PLAIN, SPACES, Pipeline, Space
from emclean_refine.metalearn.trials import Trials
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Floats, Integers

EXHAUSTIVE = "exhaustive"
PROBING = ("adaptive", "probes")
FEWEST_KNOWN = 2
NAMED = 3  # of the similar tables
NOTABLE = 0.005  # a probe's gain or loss that is worth a mention


@dataclass(frozen=True)
class Found:
    tried: dict[Pipeline, float]  # in order
    plain: float
    why: list[str]

    @property
    def best(self) -> Pipeline:
        """Of equals, the first tried: knowledge speaks for it."""
        return max(self.tried, key=self.tried.__getitem__)


def space_of(search: Search) -> Space:
    """Also refuses any other choice that names nothing."""
    one_of(dict.fromkeys([*METHODS, EXHAUSTIVE]), search.method, "method")
    one_of(dict.fromkeys(DISTANCES), search.distance, "distance")
    one_of(METRICS, search.metric, "metric")
    if search.tries < 1:
        raise InputError("A search needs one try at least.")
    return one_of(SPACES, search.space, "space")


def twins(space: Space, examples: Examples) -> Integers:
    acting = pd.Series([pipeline.acting_on(examples).name for pipeline in space.pipelines])
    return np.asarray(pd.factorize(acting)[0], np.int64)


def find(examples: Examples, known: Known, search: Search) -> Found:
    space, trials = space_of(search), Trials(examples, search.seed)

    def scores(*pipelines: Pipeline) -> list[float]:
        return [float(score) for score in trials.scores(pipelines, search.metric)]

    if search.method == EXHAUSTIVE:
        tried, why = dict(zip(space.pipelines, scores(*space.pipelines), strict=True)), []
    else:
        clues = _clues(examples, space, known, search)
        found = methods.run(
            METHODS[search.method](clues),
            lambda at: scores(space.pipelines[at])[0],
            twins(space, examples),
            search.tries,
        )
        tried, why = {space.pipelines[at]: score for at, score in found.items()}, _reasons(clues)
    return Found(tried, scores(PLAIN)[0], why)


def _clues(examples: Examples, space: Space, known: Known, search: Search) -> Clues:
    if len(known.names) < FEWEST_KNOWN:
        raise InputError(
            f"The knowledge needs {FEWEST_KNOWN} other tables with a score for every pipeline of "
            f'the space "{search.space}" by {search.metric}. It has {len(known.names)}.'
        )
    probes: Floats = np.empty(0)
    if search.method in PROBING:
        counts = probe(examples, space.probes, search.seed)
        probes = np.array([METRICS[search.metric](counts[each]) for each in space.probes])
    features = np.array(list(metafeatures.standard(examples).values()))
    return Clues(search, space, known, features, probes)


def _reasons(clues: Clues) -> list[str]:
    method, names = clues.search.method, clues.known.names
    if method == "random":
        return []
    if method == "portfolio":
        return [f"Together the tries did best on {len(names)} known tables."]
    if method not in PROBING:
        alike = listed(names[clues.neighbours()[:NAMED]])
        return [f"The first tries did best on the known tables of most similar shape: {alike}."]
    gains = dict(zip(clues.space.changes, clues.probes[1:] - clues.probes[0], strict=True))
    notable = sorted((c for c in gains if abs(gains[c]) >= NOTABLE), key=lambda c: -gains[c])
    told = ", ".join(f"{change} {100 * gains[change]:+.1f}" for change in notable)
    alike = listed(names[np.argsort(-clues.likeness())[:NAMED]])
    return [
        f"Points that one change made in a quick probe: {told}."
        if told
        else "No quick probe made a difference.",
        f"The tries come from what worked on known tables that probe alike, such as {alike}.",
    ]
