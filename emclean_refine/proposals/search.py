"""From candidates to proposals. One half of the labels chooses; the other half judges."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from emclean_refine.evaluation import Evaluation, evaluate
from emclean_refine.model.errors import TooFewLabelsError
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine, Flags, Tables
from emclean_refine.proposals.candidates import Edits, candidates
from emclean_refine.proposals.findings import Finding, findings
from emclean_refine.proposals.gain import Gain
from emclean_refine.proposals.preview import Preview, preview
from emclean_refine.proposals.screening import Screen
from emclean_refine.proposals.subject import Candidate
from emclean_refine.repairs.repair import Repair, apply

TRIES = 8  # candidates that the engine is run for
PROMISING = 2.0


@dataclass(frozen=True)
class Proposal:
    repair: Repair
    verdict: Literal["gain", "tidying"]
    gain: Gain | None  # on the pairs that did not choose it; None for lack of labels
    shared: bool  # the measurement is of several tidyings together
    preview: Preview


def choose(tables: Tables, labels: pd.DataFrame, engine: Engine, seed: int = 0) -> list[Repair]:
    """The repairs worth making, in order, for `repairs.repair.apply`. Test labels are not read."""
    return [proposal.repair for proposal in Search(tables, labels, engine, seed).run()]


class Search:
    """With `stacked`, each proposal is measured on top of those before it, and otherwise alone."""

    def __init__(
        self,
        tables: Tables,
        labels: pd.DataFrame,
        engine: Engine,
        seed: int = 0,
        *,
        edits: Edits | None = None,
        stacked: bool = True,
    ) -> None:
        usable = ~labels["test"].to_numpy(bool) & tables.locate(labels).present
        self._labels = labels[usable].reset_index(drop=True)
        self._tables, self._engine, self._seed, self._stacked = tables, engine, seed, stacked
        self._first = tables
        self.start: Evaluation | None = None
        try:
            self.start = evaluate(tables, self._labels, engine, seed)
            self._judged, self.warning = self.start.pairs, self.start.warning
        except TooFewLabelsError as error:
            self.warning = f"{error} Until then only tidying is proposed."
        self._choosing = half(self._labels, seed)
        matches = self._labels[self._choosing & self._labels["label"].to_numpy(bool)]
        self.candidates = candidates(tables, tables.locate(matches), edits)

    def findings(self) -> list[Finding]:
        """What is wrong in the tables as they were given."""
        return findings(self._first, self.candidates, self.start)

    def run(self, tries: int = TRIES, progress: Progress = SILENT) -> Iterator[Proposal]:
        """Each proposal as soon as it is known. Run it once."""
        harmless = [each for each in self.candidates if each.harmless]
        if self.start is None:
            yield from self._tidy(harmless)
            return
        self._screen = Screen(self._tables, self._judged[self._choosing])
        quiet = [each for each in harmless if self._screen.promise(each.repair) < PROMISING]
        yield from self._tidy(quiet)
        waiting = [each for each in self.candidates if each not in quiet]
        promises: dict[Candidate, float] = {}
        failed: list[Candidate] = []
        for _ in progress(range(tries), "Trying repairs"):
            promises = promises or {each: self._screen.promise(each.repair) for each in waiting}
            hopes = {c: promises[c] / (1 + 2 * sum(_rivals(c, f) for f in failed)) for c in waiting}
            best = max(hopes, key=hopes.__getitem__, default=None)
            if best is None or hopes[best] < PROMISING:
                break
            waiting.remove(best)
            if proposal := self._try(best):
                yield proposal
                waiting = [each for each in waiting if not _rivals(each, best)]
                promises = {} if self._stacked else promises
            else:
                failed.append(best)
        yield from self._tidy([each for each in waiting if each.harmless])

    def _measure(self, repairs: list[Repair]) -> tuple[Tables, pd.DataFrame]:
        tables = apply(self._tables, repairs)
        return tables, evaluate(tables, self._labels, self._engine, self._seed).pairs

    def _gain(self, judged: pd.DataFrame, among: Flags) -> Gain:
        return Gain.between(self._judged[among], judged[among], self._seed)

    def _try(self, candidate: Candidate) -> Proposal | None:
        repair = candidate.repair
        tables, judged = self._measure([repair])
        chosen, gain = self._gain(judged, self._choosing), self._gain(judged, ~self._choosing)
        holds = chosen.evidence > 0 and chosen.change >= 0 and gain.holds
        if not (holds or (candidate.harmless and not gain.harms)):
            return None
        if not (shown := preview(self._tables, repair)).rows:
            return None
        self._advance([repair], tables, judged)
        return Proposal(repair, "gain" if holds else "tidying", gain, False, shown)

    def _tidy(self, harmless: list[Candidate]) -> list[Proposal]:
        """No label chose these, so all pairs judge them, and in one run of the engine."""
        previews, tables = {}, self._tables
        for repair in (each.repair for each in harmless):
            if (shown := preview(tables, repair)).rows:
                previews[repair] = shown
                tables = apply(tables, [repair]) if self._stacked else tables
        gain = None
        if previews and self.start:
            tables, judged = self._measure(list(previews))
            gain = self._gain(judged, np.ones(len(judged), bool))
            if gain.harms:
                return []
            self._advance(list(previews), tables, judged)
        shared = len(previews) > 1
        return [Proposal(r, "tidying", gain, shared, shown) for r, shown in previews.items()]

    def _advance(self, repairs: list[Repair], tables: Tables, judged: pd.DataFrame) -> None:
        if self._stacked:
            self._tables, self._judged = tables, judged
            self._screen.advance(repairs, judged)


def _rivals(first: Candidate, second: Candidate) -> bool:
    return (first.repair.attribute, first.family) == (second.repair.attribute, second.family)


def half(labels: pd.DataFrame, seed: int) -> Flags:
    """Half of the matches and half of the others."""
    shuffled = labels["label"].sample(frac=1, random_state=seed + 1)
    return np.asarray(shuffled.groupby(shuffled).cumcount().sort_index() % 2 == 0)
