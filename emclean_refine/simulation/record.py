"""A job's ledger kept in memory, as if OpenRefine had recorded the simulated user's steps."""

from dataclasses import replace
from typing import Any

from emclean_refine.evaluation import Evaluation
from emclean_refine.model.job import Options, Rollback, Round, Setup, Snapshot, Source, Step
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.tables import Tables
from emclean_refine.workflow.measuring import measured


def opened(tables: Tables, options: Options) -> Ledger:
    """One project stands for both tables, since the user always restores both."""
    columns = {a.name: {"left": a.left, "right": a.right} for a in tables.attributes}
    attributes: dict[str, Any] = {
        name: {"origins": both, "columns": both} for name, both in columns.items()
    }
    return Ledger(
        Setup({"left": Source(0, "simulated", None)}, list(tables.attributes), {}, None),
        options,
        pasts={"left": []},
        clock={"spent": 0.0, "paused": False},
        labels={"revision": 0},
        standing=None,
        snapshots=[Snapshot(0, {"left": 0}, 0.0, attributes)],
        steps=[],
        measurements=[],
        rounds=[],
        rollbacks=[],
    )


def with_round(ledger: Ledger, turn: Round) -> Ledger:
    return replace(ledger, rounds=[*ledger.rounds[: turn.number - 1], turn])


def with_step(
    ledger: Ledger, attribute: str, minutes: float, before: Evaluation, after: Evaluation
) -> Ledger:
    number, spent = len(ledger.steps) + 1, ledger.clock["spent"] + 60 * minutes
    step = Step(number, number, "left", "operation", "Restore", number, columns=[attribute])
    return replace(
        ledger,
        pasts={"left": [*ledger.pasts["left"], {"id": number}]},
        clock=ledger.clock | {"spent": spent},
        snapshots=[*ledger.snapshots, replace(ledger.latest, number=number, seconds=spent)],
        steps=[*ledger.steps, step],
        measurements=[*ledger.measurements, measured(number, number - 1, before, after)],
    )


def rolled_back(ledger: Ledger, turn: Round) -> Ledger:
    past = [entry for entry in ledger.pasts["left"] if entry["id"] not in turn.steps]
    rollback = Rollback(
        len(ledger.rollbacks) + 1, turn.steps, finished=True, moves={"left": {"entries": []}}
    )
    return replace(ledger, pasts={"left": past}, rollbacks=[*ledger.rollbacks, rollback])
