"""From candidates to proposals. One half of the labels chooses; the other half judges."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from emclean_refine.evaluation import Evaluation, evaluate
from emclean_refine.model.errors import TooFewLabelsError
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine, Flags, Tables
from emclean_refine.proposals.candidates import Edits, candidates
from emclean_refine.proposals.findings import Finding, findings
from emclean_refine.proposals.gain import SURE, Gain
from emclean_refine.proposals.preview import Preview, preview
from emclean_refine.proposals.screening import Screen
from emclean_refine.proposals.subject import Candidate
from emclean_refine.repairs.repair import Repair, apply

TRIES = 8  # candidates that the engine is run for
PATIENCE = 3  # of them that may fail, before the rest are tried together
TEAM = 6  # the most that are tried together
PROMISING, USEFUL = 2.0, 1.0  # in the screen's units: to be tried alone, and among others
# In standard errors. Several repairs are tried alone, so each must pass one side of 99%.
ALONE, DOUBT = 2.326, -1.0

Verdict = Literal["gain", "tidying"]


@dataclass(frozen=True)
class Proposal:
    repair: Repair
    verdict: Verdict
    gain: Gain | None  # on the pairs that did not choose it; None if it was not measured
    shared: bool  # the measurement is of several together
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
        self._choosing = half(self._labels, seed)
        matches = self._labels[self._choosing & self._labels["label"].to_numpy(bool)]
        self.candidates = candidates(tables, tables.locate(matches), edits)

    @cached_property
    def _outset(self) -> tuple[Evaluation | None, str | None]:
        try:
            start = evaluate(self._first, self._labels, self._engine, self._seed)
        except TooFewLabelsError as error:
            return None, f"{error} Until then only tidying is proposed."
        return start, start.warning

    @property
    def start(self) -> Evaluation | None:
        """Of the tables as they were given; None for lack of labels."""
        return self._outset[0]

    @property
    def warning(self) -> str | None:
        return self._outset[1]

    def unmeasured(self) -> list[Proposal]:
        """The tidying, at once and without the engine. `run` gives again whatever does no harm."""
        harmless = [each.repair for each in self.candidates if each.harmless]
        return _proposals(self._previews(harmless), "tidying", None)

    def findings(self) -> list[Finding]:
        """What is wrong in the tables as they were given."""
        return findings(self._first, self.candidates, self.start)

    def run(self, tries: int = TRIES, progress: Progress = SILENT) -> Iterator[Proposal]:
        """Each proposal as soon as it is known. Run it once."""
        harmless = [each for each in self.candidates if each.harmless]
        if self.start is None:
            yield from self._tidy(harmless)
            return
        self._judged = self.start.pairs
        self._screen = Screen(self._tables, self._judged[self._choosing])
        quiet = [each for each in harmless if self._screen.promise(each.repair) < PROMISING]
        yield from self._tidy(quiet)
        waiting = [each for each in self.candidates if each not in quiet]
        promises: dict[Candidate, float] = {}
        failed: list[Candidate] = []
        hopeful: list[Candidate] = []  # of those, the ones that the choosing pairs leave in doubt
        gained = False
        for _ in progress(range(tries), "Trying repairs"):
            promises = promises or {each: self._screen.promise(each.repair) for each in waiting}
            hopes = {c: promises[c] / (1 + 2 * sum(_rivals(c, f) for f in failed)) for c in waiting}
            best = max(hopes, key=hopes.__getitem__, default=None)
            if best is None or hopes[best] < PROMISING or len(failed) == PATIENCE:
                break
            waiting.remove(best)
            proposals, evidence = self._try([best.repair], ALONE, best.harmless)
            yield from proposals
            if proposals:
                gained |= proposals[0].verdict == "gain"
                waiting = [each for each in waiting if not _rivals(each, best)]
                promises = {} if self._stacked else promises
            else:
                failed.append(best)
                hopeful += [best] if evidence and evidence > DOUBT else []
        # Gains too small to prove one by one can add up to one that holds.
        if tries and (self._stacked or not gained):
            team = self._team([*hopeful, *(each for each in waiting if not each.harmless)])
            yield from self._try(team, SURE)[0] if team else ()
        yield from self._tidy([each for each in waiting if each.harmless])

    def _team(self, pool: list[Candidate]) -> list[Repair]:
        """The likeliest repairs, each of which tells something that those before it do not."""
        news = {each: self._screen.news(each.repair) for each in pool}
        team: list[Candidate] = []
        for each in sorted((c for c in pool if news[c] > USEFUL), key=lambda c: -news[c]):
            free = len(team) < TEAM and not any(_rivals(each, mate) for mate in team)
            if free and self._screen.news(each.repair, [mate.repair for mate in team]) > USEFUL:
                team.append(each)
        return [each.repair for each in team]

    def _previews(self, repairs: list[Repair]) -> dict[Repair, Preview]:
        """Of those that change anything."""
        previews, tables = {}, self._tables
        for at, repair in enumerate(repairs, 1):
            if (shown := preview(tables, repair)).rows:
                previews[repair] = shown
                tables = apply(tables, [repair]) if self._stacked and at < len(repairs) else tables
        return previews

    def _measure(self, repairs: list[Repair]) -> tuple[Tables, pd.DataFrame]:
        tables = apply(self._tables, repairs)
        return tables, evaluate(tables, self._labels, self._engine, self._seed).pairs

    def _gain(self, judged: pd.DataFrame, among: Flags) -> Gain:
        return Gain.between(self._judged[among], judged[among], self._seed)

    def _try(
        self, repairs: list[Repair], bar: float, harmless: bool = False
    ) -> tuple[list[Proposal], float]:
        """All of them as proposals, or none; and their evidence on the choosing pairs."""
        tables, judged = self._measure(repairs)
        chosen, gain = self._gain(judged, self._choosing), self._gain(judged, ~self._choosing)
        holds = gain.holds(bar) and chosen.evidence > 0 and chosen.change + gain.change > 0
        previews = self._previews(repairs) if holds or (harmless and not gain.harms) else {}
        if previews:
            self._advance(list(previews), tables, judged)
        return _proposals(previews, "gain" if holds else "tidying", gain), chosen.evidence

    def _tidy(self, harmless: list[Candidate]) -> list[Proposal]:
        """No label chose these, so all pairs judge them, and in one run of the engine."""
        previews, gain = self._previews([each.repair for each in harmless]), None
        if previews and self.start:
            tables, judged = self._measure(list(previews))
            gain = self._gain(judged, np.ones(len(judged), bool))
            if gain.harms:
                return []
            self._advance(list(previews), tables, judged)
        return _proposals(previews, "tidying", gain)

    def _advance(self, repairs: list[Repair], tables: Tables, judged: pd.DataFrame) -> None:
        if self._stacked:
            self._tables, self._judged = tables, judged
            self._screen.advance(repairs, judged)


def _proposals(
    previews: dict[Repair, Preview], verdict: Verdict, gain: Gain | None
) -> list[Proposal]:
    return [Proposal(r, verdict, gain, len(previews) > 1, shown) for r, shown in previews.items()]


def _rivals(first: Candidate, second: Candidate) -> bool:
    return (first.repair.attribute, first.family) == (second.repair.attribute, second.family)


def half(labels: pd.DataFrame, seed: int) -> Flags:
    """Half of the matches and half of the others."""
    shuffled = labels["label"].sample(frac=1, random_state=seed + 1)
    return np.asarray(shuffled.groupby(shuffled).cumcount().sort_index() % 2 == 0)
