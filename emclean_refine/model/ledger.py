"""A job's record at one moment, and what follows from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from emclean_refine.model.job import (
    Json,
    Measurement,
    Options,
    Rollback,
    Round,
    Setup,
    Side,
    Snapshot,
    Step,
)

StepState = Literal["kept", "undone", "rolled back"]
Verdict = Literal[
    "cleaning",
    "measuring",
    "solution",
    "no gain",
    "rolled back",
    "undone",
    "unchanged",
    "unjudged",
    "skipped",
]
OPEN: tuple[Verdict, ...] = ("cleaning", "measuring", "undone")  # the attribute is still ranked


@dataclass(frozen=True, eq=False)
class Ledger:
    """Steps, rounds and rollbacks are numbered from 1, snapshots from 0, each without gaps."""

    setup: Setup
    options: Options
    pasts: dict[Side, list[Json]]  # each project's history, as last seen
    clock: Json
    labels: Json  # about them: their `revision`, and the `digest` of their file
    standing: Json | None  # the latest evaluation, ranking and advice
    snapshots: list[Snapshot]
    steps: list[Step]
    measurements: list[Measurement]
    rounds: list[Round]
    rollbacks: list[Rollback]
    writeback: Json | None = None  # links that are being written into a project

    @property
    def latest(self) -> Snapshot:
        return self.snapshots[-1]

    @property
    def measured(self) -> int:
        """The last snapshot that has been measured; -1 for none."""
        return self.measurements[-1].number if self.measurements else -1

    def side(self, side: Side) -> Side:
        """The project that holds a side: a lone table stands on both."""
        return side if side in self.setup.sources else "left"

    def numbered(self, numbers: Iterable[int]) -> list[Step]:
        return [self.steps[number - 1] for number in sorted(numbers)]

    @cached_property
    def _done(self) -> dict[Side, set[int]]:
        return {side: {entry["id"] for entry in past} for side, past in self.pasts.items()}

    def state(self, step: Step) -> StepState:
        """Whether the change that an operation or an edit made is in the table now."""
        done = self._done[step.side]
        kept, taken_back = step.entry in done, False
        for rollback in self.rollbacks:
            if step.number in rollback.steps and step.side in rollback.moves:
                taken_back = rollback.reverses is None
                entries = rollback.moves[step.side]["entries"]
                if entries and done.issuperset(entries):
                    kept = not taken_back
        return "kept" if kept else "rolled back" if taken_back else "undone"

    def kept(self, steps: Iterable[Step]) -> list[Step]:
        return [step for step in steps if step.entry and self.state(step) == "kept"]

    @cached_property
    def _measurements(self) -> dict[int, Measurement]:
        return {n: m for m in self.measurements for n in range(m.since + 1, m.number + 1)}

    def measurement(self, step: Step) -> Measurement | None:
        return self._measurements.get(step.snapshot)

    def together(self, step: Step) -> list[Step]:
        """The steps that share a step's measurement, itself among them."""
        return self._groups[self._group(step)]

    def _group(self, step: Step) -> int:
        return found.number if (found := self.measurement(step)) else step.snapshot

    @cached_property
    def _groups(self) -> dict[int, list[Step]]:
        groups: dict[int, list[Step]] = {}
        for step in self.steps:
            groups.setdefault(self._group(step), []).append(step)
        return groups

    def gain(self, steps: Sequence[Step]) -> float | None:
        """What those of the steps that are kept did to F1; None where it could not be measured."""
        kept = self.kept(steps)
        # A step measured together with these and undone since is no longer part of their effect.
        gone = {s.number for step in kept for s in self.together(step) if not self.kept([s])}
        counted = [*kept, *(step for step in self.steps if gone.intersection(step.targets))]
        total = 0.0
        for step in {self._group(step): step for step in counted}.values():
            found = self.measurement(step)
            if found is None or found.f1_before is None or found.f1_after is None:
                return None
            total += found.f1_after - found.f1_before
        return round(total, 10)

    def verdict(self, turn: Round) -> Verdict:
        """The paper's rule: an attribute is a solution if cleaning it raised F1."""
        if turn.state == "cleaning" or turn.state == "skipped":
            return turn.state
        steps = self.numbered(turn.steps)
        if not steps:
            return "unchanged"
        if not self.kept(steps):
            return "rolled back" if "rolled back" in map(self.state, steps) else "undone"
        if any(self.measurement(step) is None for step in steps):
            return "measuring"
        gain = self.gain(steps)
        return "unjudged" if gain is None else "solution" if gain > 0 else "no gain"

    @property
    def cleaning(self) -> Round | None:
        return next((turn for turn in self.rounds if turn.state == "cleaning"), None)

    @cached_property
    def solutions(self) -> list[str]:
        found = (turn.attribute for turn in self.rounds if self.verdict(turn) == "solution")
        return list(dict.fromkeys(found))

    @cached_property
    def passed(self) -> list[str]:
        """Attributes that were declined, or cleaned for nothing."""
        last = {turn.attribute: self.verdict(turn) for turn in self.rounds}
        return [
            key
            for key, verdict in last.items()
            if verdict not in OPEN and key not in self.solutions
        ]

    @cached_property
    def basis(self) -> Json:
        """Everything that the standing depends on."""
        return {
            "snapshot": self.latest.number,
            "labels": self.labels["revision"],
            "options": [
                self.options.engine,
                self.options.strategy,
                self.options.measures,
                self.options.seed,
            ],
            "minutes": [self.options.budget, self.options.costs],
            "solutions": self.solutions,
            "passed": self.passed,
            "cleaning": self.cleaning.attribute if self.cleaning else None,
        }

    @property
    def current(self) -> bool:
        """Whether the standing describes the job as it is now."""
        return self.standing is not None and self.standing["basis"] == self.basis
