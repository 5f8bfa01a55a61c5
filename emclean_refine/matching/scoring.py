"""The candidates of two whole tables, scored first with no labels and then with any there are."""

from functools import partial

import numpy as np
from scipy.special import logit

from emclean_refine import blocking
from emclean_refine.engines.builtin import is_builtin, telling
from emclean_refine.engines.learning import Evidence, Lesson
from emclean_refine.evaluation import checked
from emclean_refine.features.bags import among, distinct
from emclean_refine.features.comparison import Comparer, Comparison, Matrix, Scale, compare
from emclean_refine.features.profile import Index, Profile, similarity
from emclean_refine.features.rivals import Rivals
from emclean_refine.matching import guess
from emclean_refine.matching.sharpening import sharpened
from emclean_refine.model.linking import Relation
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine, Flags, Floats, Integers, Pairs, Tables

HELD = 60_000  # pairs whose features are held at once
SAMPLE = 8000  # pairs that set the scale of the features, where not all are held
PARTS, SELDOM = 12, 5e-4
FOR_EACH_ROW = 0.75  # pairs that are compared in full, in tables too large to compare them all
HOPELESS = -9.0  # the logit under which a few labels could not make a pair a match
LABELS_TO_SEE_ALL = 300
CERTAIN = 1e-9
STAND_INS = 200  # of each class, that another engine is given where it lacks real labels


class Scoring:
    """`named` are pairs to score whether or not blocking finds them."""

    def __init__(
        self,
        index: Index,
        named: Pairs,
        relation: Relation | None = None,
        progress: Progress = SILENT,
    ) -> None:
        self._index, self._outline, self._progress = index, index.outline, progress
        self.candidates = found = blocking.candidates(index, progress)
        self.pairs, self.similarity = found.pairs, found.similarity
        if len(more := Pairs.of(np.unique(named.keys[~among(named.keys, found.pairs.keys)]))):
            order = np.argsort((found.pairs + more).keys, kind="stable")
            self.pairs = (found.pairs + more)[order]
            self.similarity = np.append(found.similarity, similarity(index, more))[order]
        self._keys = self.pairs.keys
        promising = self._promising()
        self._held: Comparison | None = None
        self.compared = distinct(np.append(promising[:HELD], self.places(named)), len(self.pairs))[
            0
        ]
        if len(promising) <= HELD:
            self._held = self._compare(self.compared)
        sample = self.compared if self._held else np.sort(promising[:: len(promising) // SAMPLE])
        self._scale = Scale(self._compare(sample).features)
        self.likeness = self._likeness(promising)
        self.relation: Relation = "many-to-many"
        if not self._outline.single:
            self.relation = relation or guess.infer_relation(self.pairs, self.likeness)
        standings, self._boundary = guess.standings(self.pairs, self.likeness, self.relation)
        self.prior = sharpened(self._boundary.logits(standings - self._model.doubt), self._features)

    def places(self, pairs: Pairs) -> Integers:
        return np.searchsorted(self._keys, pairs.keys)

    def _promising(self) -> Integers:
        """The pairs that may be compared in full, the likeliest first."""
        single = self._outline.single
        rivals = Rivals(self.pairs, self.similarity, single).of(self.pairs)
        merit = 2 * self.similarity - rivals.max(axis=0) * (0 if single else 0.5)
        rows = sum(self._outline.sizes) * (2 if single else 1)
        return np.argsort(-merit, kind="stable")[: max(HELD, int(FOR_EACH_ROW * rows))]

    def _compare(self, at: Integers) -> Comparison:
        if self._held and among(at, self.compared).all():
            return self._held[np.searchsorted(self.compared, at)]
        return compare(self._index, self.pairs[at])

    def _features(self, at: Integers) -> Matrix:
        return self._scale(self._compare(at).features)

    def _likeness(self, promising: Integers) -> Floats:
        """In large tables the pairs are compared part by part, for as long as matches turn up."""
        self._model = guess.learn_likeness(
            blocking.Candidates(self.pairs, self.similarity),
            self._outline.single,
            telling(self._index),
            self._features,
        )
        # What is not compared in full is a distant rival at most.
        likeness = np.minimum(self._model.plain(self.similarity), guess.NO_RIVAL)
        if self._held:
            likeness[self.compared] = _liken(self._scale, self._model, self._held)
            return likeness
        work = partial(_compare_and_liken, self._scale, self._model)
        size, done = max(HELD, len(promising) // PARTS), np.zeros(len(likeness), bool)
        parts = np.split(promising, range(size, len(promising), size))
        for part in self._progress(parts, "Comparing candidates"):
            at = distinct(np.append(part, self.compared[~done[self.compared]]), len(done))[0]
            likeness[at] = np.concatenate(self._index.each(work, self.pairs[at], SILENT, ""))
            done[at] = True
            if (likeness[part[-len(part) // 6 :]] > 0).mean() < SELDOM:
                break
        self.compared = np.flatnonzero(done)
        return likeness

    def _evidence(self, at: Integers) -> Evidence:
        comparison = self._compare(at)
        features, groups = self._scale(comparison.features), comparison.groups[self._scale.varying]
        return Evidence(comparison, features, groups, self.prior[at], self._outline.single)

    def logits(
        self, tables: Tables, engine: Engine, labelled: Integers, labels: Flags, seed: int
    ) -> Floats:
        """For every pair. A labelled one gets infinity, with the sign of its label."""
        logits = self.prior.copy()
        unlabelled = self.compared[~np.isin(self.compared, labelled)]
        if not is_builtin(engine):
            logits[:] = logit(CERTAIN)
            logits[unlabelled] = self._by_engine(tables, engine, labelled, labels, unlabelled, seed)
        elif len(labels):
            if len(labels) < LABELS_TO_SEE_ALL:
                unlabelled = unlabelled[self.prior[unlabelled] > HOPELESS]
            parts = np.array_split(unlabelled, len(unlabelled) // (HELD + 1) + 1)
            for at in self._progress(parts, "Learning from the labels"):
                evidence, train = self._evidence(np.append(labelled, at)), np.arange(len(labels))
                logits[at] = Lesson(evidence, train, labels).logits(len(train) + np.arange(len(at)))
        logits[labelled] = np.where(labels, np.inf, -np.inf)
        return logits

    def _by_engine(
        self,
        tables: Tables,
        engine: Engine,
        labelled: Integers,
        labels: Flags,
        asked: Integers,
        seed: int,
    ) -> Floats:
        if (
            getattr(engine, "needs_labels", True)
            and min(labels.sum(), (~labels).sum()) < STAND_INS / 10
        ):
            for label, sure in ((True, self.prior[asked] > 0), (False, self.prior[asked] < 0)):
                more = asked[sure][:: sure.sum() // STAND_INS + 1]
                labelled, labels = np.append(labelled, more), np.append(labels, [label] * len(more))
            labels = labels.astype(bool)
            if labels.all() or not labels.any():
                return self.prior[asked]
        if not len(asked):
            return np.zeros(0)
        matcher = engine.prepare(tables, self.pairs[np.append(labelled, asked)], seed)
        scores = matcher(np.arange(len(labels)), labels, len(labels) + np.arange(len(asked)))
        scores = checked(scores, len(asked))
        # An engine that only says yes or no leaves ties, which the tables themselves can break.
        return np.asarray(
            logit(np.clip(scores, CERTAIN, 1 - CERTAIN))
            + np.where(abs(scores - 0.5) > 0.49, self.likeness[asked], 0)
        )

    def weights(self, at: Integers, labelled: Integers, labels: Flags) -> Floats:
        """For each pair and attribute, the logits that it adds over an unknown value."""
        evidence = self._evidence(np.append(labelled, at))
        asked, model = len(labels) + np.arange(len(at)), self._model
        lesson = Lesson(evidence, np.arange(len(labels)), labels)
        parts = evidence.features[asked] * model.coefficients * model.trust * self._boundary.slope
        return np.column_stack(
            [
                parts[:, evidence.groups == place].sum(axis=1)
                + lesson.logits(asked)
                - lesson.logits(asked, place)
                for place in range(len(self._outline.attributes))
            ]
        )


def _liken(scale: Scale, model: guess.Likeness, comparison: Comparison) -> Floats:
    return model(scale(comparison.features), comparison.similarity)


def _compare_and_liken(
    scale: Scale, model: guess.Likeness, profile: Profile, pairs: Pairs
) -> Floats:
    return _liken(scale, model, Comparer(0)(profile, pairs))
