"""From the projects' histories to steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Literal

from emclean_refine.model.job import Json, Rollback, Side, Snapshot, Step, Version
from emclean_refine.openrefine import operations, rereading
from emclean_refine.openrefine.client import Sheet
from emclean_refine.workflow import identity, interim
from emclean_refine.workflow.job import Job


def follow(job: Job, rollback: Rollback | None = None) -> bool:
    """Record what has changed since the last poll, as one snapshot. True if anything has.

    `rollback` is the one that has just moved the projects, if any.
    """
    with job.lock:
        ledger = job.ledger
        changes = [
            Change(job, side, _read(job, side))
            for side, head in ledger.latest.heads.items()
            if job.client.history(job.project(side)).head != head
        ]
        changes = [c for c in changes if c.sheet.history.head != ledger.latest.heads[c.side]]
        if not changes:
            return False
        job.clock.wake()
        versions = {side: job.version(side) for side in ledger.latest.heads}
        versions.update({change.side: change.version for change in changes})
        snapshot = Snapshot(
            ledger.latest.number + 1,
            ledger.latest.heads | {change.side: change.sheet.history.head for change in changes},
            job.clock.spent,
            identity.attributes(ledger.setup, versions),
        )
        steps = [
            replace(step, number=number, snapshot=snapshot.number)
            for number, step in enumerate(
                (step for change in changes for step in change.steps(rollback)),
                len(ledger.steps) + 1,
            )
        ]
        with job.writing() as store:
            for change in changes:
                for at, version in change.versions.items():
                    if change.line[at] != change.base:
                        job.versions.put(change.side, change.line[at], version, change.base)
            store.put(snapshot, *steps)
            store.set(pasts=ledger.pasts | {c.side: c.sheet.history.past for c in changes})
        return True


def _read(job: Job, side: Side) -> Sheet:
    stored = job.versions.heads(side)
    return rereading.read(
        job.client,
        job.project(side),
        lambda head: job.versions.get(side, head).columns if head in stored else None,
    )


@dataclass
class Change:
    """One project, found with another history than it had."""

    job: Job
    side: Side
    sheet: Sheet

    @cached_property
    def line(self) -> list[int]:
        return [0, *self.sheet.history.done]

    @cached_property
    def base(self) -> int | None:
        """The latest point of the new history whose version is stored."""
        stored = self.job.versions.heads(self.side)
        return next((head for head in reversed(self.line) if head in stored), None)

    @cached_property
    def known(self) -> Version:
        # There is no base after an undo to before the job began.
        if self.base is None:
            return self.job.version(self.side, self.job.ledger.snapshots[0])
        return self.job.versions.get(self.side, self.base)

    @cached_property
    def versions(self) -> dict[int, Version]:
        """By place in the new history: the base, the points around hand edits, and the head."""
        setup, last = self.job.ledger.setup, len(self.line) - 1
        id_column, first = setup.sources[self.side].id_column, setup.columns[self.side]
        if self.base is None:
            return {last: identity.successor(self.known, self.sheet, None, id_column, first)}
        start = self.line.index(self.base)
        found = {start: self.known}
        between = interim.sheets(self.job.client, self.job.project(self.side), self.sheet, start)
        for at, sheet in {**between, last: self.sheet}.items():
            applied = self.sheet.operations[start:at]
            found[at] = identity.successor(found[start], sheet, applied, id_column, first)
            start = at
        return found

    @property
    def version(self) -> Version:
        return self.versions[len(self.line) - 1]

    @cached_property
    def changed(self) -> dict[str, list[str]]:
        """By column, the records whose cell has changed."""
        found = {
            origin: identity.changed_records(self.known, self.version, origin)
            for origin in self.version.origins.values()
        }
        return {origin: records for origin, records in found.items() if records}

    def steps(self, rollback: Rollback | None) -> Iterator[Step]:
        """The steps, not yet numbered: what was undone, then redone, then newly done."""
        ledger, past = self.job.ledger, self.sheet.history.past
        before = ledger.pasts[self.side]
        same = takewhile(
            lambda both: both[0]["id"] == both[1]["id"], zip(before, past, strict=False)
        )
        shared = len(list(same))
        recorded = {s.entry: s.number for s in ledger.steps if s.side == self.side and s.entry}
        ours = {
            entry
            for earlier in ledger.rollbacks
            for entry in earlier.moves.get(self.side, {}).get("entries", [])
        }
        undone, fresh = before[shared:], list(range(shared, len(past)))
        # Only a new entry erases others. Without one, OpenRefine has gone back to its last save.
        held = {*self.sheet.history.done, *self.sheet.history.undone}
        known = {*recorded, *ours, *(entry["id"] for entry in before)}
        lost = ledger.latest.heads[self.side] not in {0, *held} and held <= known
        if rollback and self.side in rollback.moves:
            yield self._rollback(rollback)
            last = rollback.moves[self.side]["after"]
            entries = rollback.moves[self.side]["entries"]
            reached = self.line.index(last) if last in self.line and not entries else 0
            undone = undone if lost else []
            fresh = [at for at in fresh if past[at]["id"] not in entries and at >= reached]
        redone = [at for at in fresh if past[at]["id"] in recorded or past[at]["id"] in ours]
        if undone:
            yield self._movement("loss" if lost else "undo", undone, recorded)
        if redone:
            yield self._movement("redo", [past[at] for at in redone], recorded)
        yield from (self._new(at) for at in fresh if at not in redone)

    def _rollback(self, rollback: Rollback) -> Step:
        steps = [s for s in self.job.ledger.numbered(rollback.steps) if s.side == self.side]
        verb = "Bring back" if rollback.reverses else "Roll back"
        return Step(
            0,
            0,
            self.side,
            "reversal" if rollback.reverses else "rollback",
            _several(verb, [step.description for step in steps]),
            targets=[step.number for step in steps],
        )

    def _movement(
        self, kind: Literal["undo", "redo", "loss"], entries: list[Json], recorded: dict[int, int]
    ) -> Step:
        verb = "Lost by OpenRefine" if kind == "loss" else kind.title()
        return Step(
            0,
            0,
            self.side,
            kind,
            _several(verb, [entry["description"] for entry in entries]),
            targets=[recorded[entry["id"]] for entry in entries if entry["id"] in recorded],
        )

    def _new(self, at: int) -> Step:
        entry, operation = self.sheet.history.past[at], self.sheet.operations[at]
        columns, records = self._touched(at)
        edit = operation is None and bool(columns)
        return Step(
            0,
            0,
            self.side,
            "edit" if edit else "operation",
            entry["description"],
            entry=entry["id"],
            parent=self.line[at],
            operation=operation,
            columns=columns,
            reshapes=operations.reshapes(operation),
            labelled=edit and not self.labelled.isdisjoint(records),
        )

    def _touched(self, at: int) -> tuple[list[str], list[str]]:
        """The columns that an entry changed and, if it has no operation, the records."""
        operation = self.sheet.operations[at]
        origins = self.known.origins | self.version.origins
        if operation and (name := operations.subject(operation)):
            return [origins.get(name, name)], []
        hand = None if operation else operations.by_hand(self.sheet.history.past[at]["description"])
        if hand and hand.column:
            then = next(version for place, version in self.versions.items() if place > at)
            origin = (origins | then.origins).get(hand.column, hand.column)
            return [origin], then.ids[hand.row : hand.row + 1]
        if self.line[at] == self.base and at == len(self.sheet.operations) - 1:
            return list(self.changed), [r for records in self.changed.values() for r in records]
        return [], []

    @cached_property
    def labelled(self) -> set[str]:
        side = self.job.ledger.side
        return {
            record
            for left, right, _ in self.job.store.labels()
            for holder, record in ((side("left"), left), (side("right"), right))
            if holder == self.side
        }


def _several(verb: str, descriptions: list[str]) -> str:
    more = f" (and {len(descriptions) - 1} more)" if len(descriptions) > 1 else ""
    return f"{verb}: {descriptions[0]}{more}"
