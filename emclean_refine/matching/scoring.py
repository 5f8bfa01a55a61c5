"""The candidates of two whole tables, scored first with no labels and then with any there are."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from emclean_refine import blocking
from emclean_refine.engines.builtin import is_builtin, telling
from emclean_refine.engines.learning import Evidence, Lesson
from emclean_refine.evaluation import checked
from emclean_refine.features.comparison import Comparer, Comparison, Scale
from emclean_refine.features.profile import Profile
from emclean_refine.features.rivals import Rivals
from emclean_refine.matching import guess
from emclean_refine.model.linking import Relation
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine, Flags, Floats, Integers, Pairs, Tables

BATCH = 60_000  # pairs whose features are held at once
SAMPLE = 20_000  # pairs that set the scale of the features, where there are more than a batch
FOR_EACH_ROW = 0.75  # pairs that are compared in full, in tables too large to compare them all
HOPELESS = -9.0  # the logit under which a few labels could not make a pair a match
LABELS_TO_SEE_ALL = 300
CERTAIN = 1e-9
STAND_INS = 200  # of each class, that another engine is given where it lacks real labels


class Scoring:
    """`named` are pairs to score whether or not blocking finds them."""

    def __init__(
        self,
        profile: Profile,
        named: Pairs,
        relation: Relation | None = None,
        progress: Progress = SILENT,
    ) -> None:
        self._profile, self._progress = profile, progress
        self.candidates = blocking.candidates(profile, progress)
        more = Pairs.of(np.setdiff1d(named.keys, self.candidates.pairs.keys))
        order = np.argsort((self.candidates.pairs + more).keys, kind="stable")
        self.pairs = (self.candidates.pairs + more)[order]
        self._keys = self.pairs.keys
        self.similarity = np.append(self.candidates.similarity, profile.similarity(more))[order]
        self.compared = np.union1d(self._promising(), self.places(named))
        self._held: Comparison | None = None
        if len(self.compared) <= BATCH + len(named):
            self._held = self._compare(self.compared)
        sample = self.compared[:: 1 if self._held else len(self.compared) // SAMPLE + 1]
        self._scale = Scale(self._compare(sample).features)
        self.likeness = self._likeness()
        self.relation: Relation = "many-to-many"
        if not profile.single:
            self.relation = relation or guess.infer_relation(self.pairs, self.likeness)
        standings, self._boundary = guess.standings(self.pairs, self.likeness, self.relation)
        self.prior = self._boundary.logits(standings - self._model.doubt)

    def places(self, pairs: Pairs) -> Integers:
        return np.searchsorted(self._keys, pairs.keys)

    def _promising(self) -> Integers:
        rivals = Rivals(self.pairs, self.similarity, self._profile.single).of(self.pairs)
        merit = 2 * self.similarity - rivals.max(axis=0) * (0 if self._profile.single else 0.5)
        rows = sum(self._profile.sizes) * (2 if self._profile.single else 1)
        return np.argsort(-merit, kind="stable")[: max(BATCH, int(FOR_EACH_ROW * rows))]

    def _compare(self, at: Integers) -> Comparison:
        if self._held and np.isin(at, self.compared).all():
            return self._held[np.searchsorted(self.compared, at)]
        return Comparer(remember=False)(self._profile, self.pairs[at])

    def _batches(self, at: Integers, doing: str) -> Iterator[Integers]:
        return iter(self._progress(np.array_split(at, len(at) // (BATCH + 1) + 1), doing))

    def _likeness(self) -> Floats:
        self._model = guess.learn_likeness(
            blocking.Candidates(self.pairs, self.similarity),
            self._profile.single,
            telling(self._profile),
            lambda at: self._scale(self._compare(at).features),
        )
        # What is not compared in full is a distant rival at most.
        likeness = np.minimum(self._model.plain(self.similarity), guess.NO_RIVAL)
        for at in self._batches(self.compared, "Comparing candidates"):
            likeness[at] = self._model(self._scale(self._compare(at).features), self.similarity[at])
        return likeness

    def _evidence(self, at: Integers) -> Evidence:
        comparison = self._compare(at)
        features, groups = self._scale(comparison.features), comparison.groups[self._scale.varying]
        return Evidence(comparison, features, groups, self.prior[at], self._profile.single)

    def logits(
        self, tables: Tables, engine: Engine, labelled: Integers, labels: Flags, seed: int
    ) -> Floats:
        """For every pair. A labelled one gets infinity, with the sign of its label."""
        logits = self.prior.copy()
        unlabelled = np.setdiff1d(self.compared, labelled)
        if not is_builtin(engine):
            logits[:] = logit(CERTAIN)
            logits[unlabelled] = self._by_engine(tables, engine, labelled, labels, unlabelled, seed)
        elif len(labels):
            if len(labels) < LABELS_TO_SEE_ALL:
                unlabelled = unlabelled[self.prior[unlabelled] > HOPELESS]
            for at in self._batches(unlabelled, "Learning from the labels"):
                evidence, train = self._evidence(np.append(labelled, at)), np.arange(len(labels))
                logits[at] = Lesson(evidence, train, labels, seed).logits(
                    len(train) + np.arange(len(at))
                )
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

    def weights(self, at: Integers, labelled: Integers, labels: Flags, seed: int) -> Floats:
        """For each pair and attribute, the logits that it adds over an unknown value."""
        evidence = self._evidence(np.append(labelled, at))
        asked, model = len(labels) + np.arange(len(at)), self._model
        lesson = Lesson(evidence, np.arange(len(labels)), labels, seed)
        parts = evidence.features[asked] * model.coefficients * model.trust * self._boundary.slope
        return np.column_stack(
            [
                parts[:, evidence.groups == place].sum(axis=1)
                + lesson.logits(asked)
                - lesson.logits(asked, place)
                for place in range(len(self._profile.attributes))
            ]
        )
