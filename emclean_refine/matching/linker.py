"""Matching two whole tables, or one. The slow part needs no labels, and is done once."""

import numpy as np
import pandas as pd
from scipy.special import expit

from emclean_refine.engines.builtin import Builtin, is_builtin
from emclean_refine.evaluation import checked
from emclean_refine.features.profile import Profiler
from emclean_refine.matching.linking import Linking, pair_frame
from emclean_refine.matching.roster import Roster
from emclean_refine.matching.scoring import Scoring
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Json
from emclean_refine.model.linking import THRESHOLD, Policy, Relation
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine, Flags, Floats, Integers, Tables

SELF_SUFFICIENT = 40  # labels of each class with which an engine needs no help from blocking


class Linker:
    """Later labels must be of the first ones' pairs, of `named` pairs, or of candidates."""

    def __init__(
        self,
        tables: Tables,
        labels: pd.DataFrame,
        engine: Engine,
        seed: int = 0,
        relation: Relation | None = None,
        named: pd.DataFrame | None = None,
        progress: Progress = SILENT,
    ) -> None:
        if not (tables.attributes and len(tables.left) and len(tables.right)):
            raise InputError("There is nothing to match: a table has no rows, or no attribute.")
        self.roster = Roster(tables, labels)
        self._engine, self._seed = engine, seed
        wanted = self.roster.locate(labels)
        if named is not None:
            wanted += self.roster.locate(named)
        indexer = engine.index if isinstance(engine, Builtin) else Profiler()
        index = indexer(self.roster.distinct, progress)
        self.outline = index.outline
        self.scoring = Scoring(index, wanted[wanted.present], relation, progress)

    def covers(self, labels: pd.DataFrame) -> bool:
        pairs = self.roster.locate(labels)
        copies = self.roster.all.locate(labels).present & ~pairs.present
        scored = np.isin(pairs.keys, self.scoring.pairs.keys) | ~pairs.present
        return bool(scored.all() and labels["label"][copies].all())

    def _known(self, labels: pd.DataFrame) -> tuple[Integers, Flags]:
        pairs = self.roster.locate(labels)
        places, first = np.unique(self.scoring.places(pairs[pairs.present]), return_index=True)
        return places, labels["label"].to_numpy(bool)[pairs.present][first]

    def logits(self, labels: pd.DataFrame) -> Floats:
        tables = self.roster.distinct
        return self.scoring.logits(tables, self._engine, *self._known(labels), self._seed)

    def link(self, labels: pd.DataFrame, policy: Policy) -> Linking:
        scoring = self.scoring
        return Linking(self.roster, scoring.pairs, self.logits(labels), scoring.relation, policy)

    def blocked(self) -> Json:
        """The number of candidates, and of the rows that have none."""
        pairs, sizes = self.scoring.candidates.pairs, self.outline.sizes
        sides = {"left": pairs.left, "right": pairs.right}
        if self.outline.single:
            copied = np.flatnonzero(np.bincount(self.roster.originals) > 1)
            sides = {"left": np.concatenate([pairs.left, pairs.right, copied])}
        return {
            "candidates": len(pairs),
            "without_candidates": {
                side: size - int(np.count_nonzero(np.bincount(rows)))
                for (side, rows), size in zip(sides.items(), sizes, strict=False)
            },
        }

    def explain(self, pairs: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
        """A column for each attribute: the log-odds that it adds to each pair, for or against.

        They are the builtin engine's. A pair that was not scored itself has none.
        """
        located = self.roster.locate(pairs)
        scored = np.isin(located.keys, self.scoring.pairs.keys)
        names = [attribute.name for attribute in self.outline.attributes]
        weights = np.full((len(pairs), len(names)), np.nan)
        if scored.any():
            at = self.scoring.places(located[scored])
            weights[scored] = self.scoring.weights(at, *self._known(labels))
        return pd.DataFrame(weights.round(2) + 0.0, pairs.index, names)


def judge(
    tables: Tables,
    labels: pd.DataFrame,
    asked: pd.DataFrame,
    engine: Engine,
    seed: int,
    policy: Policy,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """Those of the asked pairs that are matches, each judged by itself."""
    if policy.relation or policy.precision:
        raise InputError("Given pairs are judged one by one, by a threshold alone.")
    pairs, known = tables.locate(asked), tables.locate(labels)
    truth = labels["label"].to_numpy(bool)
    keys = [(each.ordered if tables.single else each).keys for each in (pairs, known)]
    answered = pd.Index(keys[1]).get_indexer(pd.Index(keys[0]))
    scores, rest = np.append(truth, 0.0)[answered], answered < 0
    enough = SELF_SUFFICIENT if is_builtin(engine) else int(getattr(engine, "needs_labels", True))
    if rest.any() and min(truth.sum(), (~truth).sum()) >= enough:
        matcher = engine.prepare(tables, known + pairs[rest], seed)
        given = matcher(np.arange(len(known)), truth, len(known) + np.arange(rest.sum()))
        scores[rest] = checked(given, int(rest.sum()))
    elif rest.any():
        linker = Linker(tables, labels, engine, seed, named=asked, progress=progress)
        located = linker.roster.locate(asked[rest])
        chances = np.ones(len(located))  # for two exact copies
        chances[located.present] = expit(linker.logits(labels))[
            linker.scoring.places(located[located.present])
        ]
        scores[rest] = chances
    links = pair_frame(tables, pairs, scores).assign(status=np.where(rest, "linked", "labelled"))
    return links[scores >= (policy.threshold or THRESHOLD)].reset_index(drop=True)
