"""Matching, run again for each snapshot. It needs no OpenRefine, and so never delays a poll."""

from dataclasses import replace

import pandas as pd

from emclean_refine.evaluation import Change, Evaluation, evaluate
from emclean_refine.model import plugins
from emclean_refine.model.errors import explained
from emclean_refine.model.job import Json, Measurement, Snapshot
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.tables import Tables
from emclean_refine.ranking import advice
from emclean_refine.ranking.ranker import Ranker
from emclean_refine.workflow.job import Job

BACKLOG = 3  # with more snapshots than this waiting, they are measured together
NO_LABELS = "There are no labels yet, so matching cannot be judged."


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
        """Measure the next waiting snapshot and, once none waits, renew the standing."""
        ledger = self._job.ledger
        if ledger.labels["revision"] != self._revision:
            self._revision, self._labels, self._last = (
                ledger.labels["revision"],
                self._job.labels(),
                None,
            )
        waiting = ledger.snapshots[ledger.measured + 1 :]
        measurement = None
        if waiting:
            together = len(waiting) > BACKLOG and ledger.measurements
            measurement = self._measure(ledger, waiting[-1 if together else 0])
            ledger = replace(ledger, measurements=[*ledger.measurements, measurement])
        standing = self._standing(ledger) if ledger.measured == ledger.latest.number else None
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
        was, now = (None if isinstance(result, str) else result.f1 for result in (before, after))
        measurement = Measurement(snapshot.number, ledger.measured, was, now)
        if isinstance(before, str) or isinstance(after, str):
            return measurement
        change = Change.between(before, after)
        return replace(measurement, fixed=change.fixed, broken=change.broken, chance=change.chance)

    def _standing(self, ledger: Ledger) -> Json:
        tables, result = self._judge(ledger.latest)
        standing: Json = {
            "basis": ledger.basis,
            "evaluation": None,
            "problem": None,
            "ranking": [],
            "advice": None,
        }
        if isinstance(result, str):
            standing["problem"] = result
        else:
            standing["evaluation"] = result.summary()
        if self._labels["label"].nunique() == 2:
            try:
                standing |= self._advise(
                    ledger, tables, None if isinstance(result, str) else result
                )
            except Exception as error:
                standing["problem"] = explained("The strategy", error)
        return standing

    def _advise(self, ledger: Ledger, tables: Tables, evaluation: Evaluation | None) -> Json:
        snapshot, cleaning = ledger.latest, ledger.basis["cleaning"]
        keys = {snapshot.name(key): key for key in snapshot.attributes}
        solutions, passed = (
            [snapshot.name(key) for key in chosen if key in snapshot.attributes and key != cleaning]
            for chosen in (ledger.solutions, ledger.passed)
        )
        measures = [
            f"{snapshot.name(key)}{equals}{measure}"
            for key, equals, measure in (spec.rpartition("=") for spec in ledger.options.measures)
            if not equals or key in snapshot.attributes
        ]
        ranked = self._ranker.rank(tables, self._labels, solutions, passed, measures=measures)
        ranking: list[Json] = [
            {**{str(k): v for k, v in row.items()}, "key": keys[row["attribute"]]}
            for row in ranked.to_dict("records")
        ]
        rows = [row for row in ranking if row["key"] == cleaning or not (cleaning or row["empty"])]
        if not rows:
            return {"ranking": ranking}
        row, matches = rows[0], int(self._labels["label"].sum())
        attribute = snapshot.attribute(row["key"])
        return {
            "ranking": ranking,
            "advice": {
                "key": row["key"],
                "reason": advice.reason(row, row is ranking[0], matches, solutions),
                "examples": advice.examples(tables, attribute, evaluation.pairs)
                if evaluation
                else [],
            },
        }
