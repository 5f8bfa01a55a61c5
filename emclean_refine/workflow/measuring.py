"""Matching, run again for each snapshot. It needs no OpenRefine, and so never delays a poll."""

from dataclasses import replace

import pandas as pd

from emclean_refine.evaluation import Change, Evaluation, evaluate
from emclean_refine.model import plugins
from emclean_refine.model.errors import explained
from emclean_refine.model.job import Json, Measurement, Snapshot
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.tables import Tables
from emclean_refine.ranking.ranker import Ranker
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.recommending import advise
from emclean_refine.workflow.summary import UNRANKED, judged

BACKLOG = 3  # with more snapshots than this waiting, they are measured together
NO_LABELS = "There are no labels yet, so matching cannot be judged."
NO_ADVICE: Json = {"ranking": [], "advice": None}


class Measurer:
    def __init__(self, job: Job) -> None:
        options = job.ledger.options
        self._job = job
        self._engine = plugins.load("engine", options.engine)
        self._ranker = Ranker(options.strategy, self._engine, options.seed)
        self._revision = -1
        self._labels = pd.DataFrame()
        self._last: tuple[int, Tables, Evaluation | str] | None = None

    def catch_up(self) -> None:
        while not self._job.ledger.current:
            self.advance()

    def advance(self) -> Measurement | None:
        """Measure the next waiting snapshot or, once none waits, renew the ranking.

        F1 is stored with its measurement, so that it never waits for a strategy.
        """
        ledger = self._job.ledger
        if ledger.labels["revision"] != self._revision:
            self._revision, self._labels, self._last = (
                ledger.labels["revision"],
                self._job.labels(),
                None,
            )
        waiting = ledger.snapshots[ledger.measured + 1 :]
        measurement = standing = None
        if waiting:
            snapshot = waiting[-1 if len(waiting) > BACKLOG and ledger.measurements else 0]
            measurement = self._measure(ledger, snapshot)
            if snapshot is ledger.latest:
                standing = self._judged(ledger)
        else:
            standing = self._ranked(ledger) if judged(ledger) else self._judged(ledger)
        with self._job.writing() as store:
            if measurement:
                store.put(measurement)
            if standing:
                store.set(standing=standing)
        return measurement

    def _judge(self, snapshot: Snapshot) -> tuple[Tables, Evaluation | str]:
        """A snapshot's tables and their evaluation, or the reason why there is none."""
        if self._last is None or self._last[0] != snapshot.number:
            tables = self._job.tables(snapshot)
            result: Evaluation | str = NO_LABELS
            try:
                if len(self._labels):
                    result = evaluate(
                        tables, self._labels, self._engine, self._job.ledger.options.seed
                    )
            except Exception as error:  # an engine is anyone's code, and must not end the job
                result = explained("The engine", error)
            self._last = snapshot.number, tables, result
        return self._last[1:]

    def _measure(self, ledger: Ledger, snapshot: Snapshot) -> Measurement:
        # Both sides are judged now, so they share labels, folds and engine even after a resume.
        before = self._judge(ledger.snapshots[ledger.measured])[1] if ledger.measurements else ""
        after = self._judge(snapshot)[1]
        return measured(snapshot.number, ledger.measured, before, after)

    def _judged(self, ledger: Ledger) -> Json:
        """The standing with F1 renewed, and the last ranking until there is a new one."""
        result = self._judge(ledger.latest)[1]
        return {
            **(ledger.standing or NO_ADVICE),
            "basis": ledger.basis | UNRANKED,
            "evaluation": None if isinstance(result, str) else result.summary(),
            "problem": result if isinstance(result, str) else None,
        }

    def _ranked(self, ledger: Ledger) -> Json:
        tables, result = self._judge(ledger.latest)
        standing = self._judged(ledger) | NO_ADVICE | {"basis": ledger.basis}
        if self._labels["label"].nunique() == 2:
            evaluation = None if isinstance(result, str) else result
            try:
                standing |= advise(self._ranker, ledger, tables, self._labels, evaluation)
            except Exception as error:
                standing["problem"] = explained("The strategy", error)
        return standing


def measured(
    number: int, since: int, before: Evaluation | str, after: Evaluation | str
) -> Measurement:
    """From the evaluations of two snapshots, or the reasons why there are none."""
    was, now = (None if isinstance(result, str) else result.f1 for result in (before, after))
    measurement = Measurement(number, since, was, now)
    if isinstance(before, str) or isinstance(after, str):
        return measurement
    change = Change.between(before, after)
    return replace(measurement, fixed=change.fixed, broken=change.broken, chance=change.chance)
