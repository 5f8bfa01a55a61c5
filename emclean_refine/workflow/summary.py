"""A job as JSON, for `status` and the panel. It needs the store alone."""

import contextlib
import time
from pathlib import Path

from emclean_refine.model.job import Json, Step
from emclean_refine.model.ledger import Ledger
from emclean_refine.store.database import Store

PATIENCE = 5  # seconds to wait for a bridge that is measuring
UNRANKED = {"solutions": None}  # in the basis of a standing whose F1 alone is renewed


def status(folder: Path) -> Json:
    with contextlib.closing(Store.existing(folder)) as store:
        return summary(settled(store))


def settled(store: Store) -> Ledger:
    """The stored job. If a running bridge is about to finish a measurement, that is waited for."""
    deadline = time.monotonic() + PATIENCE
    while not (ledger := store.read()).current and time.monotonic() < deadline:
        from emclean_refine.store import lock  # slow to import, and seldom needed

        if not lock.taken(store.folder):
            break
        time.sleep(0.03)
    return ledger


def judged(ledger: Ledger) -> bool:
    """Whether the standing's F1 is that of the job as it is now. Its ranking may not be yet."""
    basis = ledger.standing["basis"] if ledger.standing else {}
    return all(basis.get(key) == ledger.basis[key] for key in ("snapshot", "labels", "options"))


def recommended(ranking: list[Json]) -> Json | None:
    """The row of a ranking to clean next; None if nothing is left, or worth cleaning."""
    return next((row for row in ranking if not row["empty"] and row.get("worth", True)), None)


def summary(ledger: Ledger) -> Json:
    standing = ledger.standing or {"evaluation": None, "problem": None, "ranking": []}
    evaluation, name = standing["evaluation"], ledger.latest.name
    cleaning = ledger.basis["cleaning"]
    closed = {*ledger.solutions, *ledger.passed} - {cleaning}
    measured = [m for m in ledger.measurements if m.f1_after is not None]
    by_hand = [s for s in ledger.steps if s.labelled and ledger.measurement(s)]
    ranking = [row for row in standing["ranking"] if row["key"] not in closed]
    best = recommended(ranking)
    return {
        "f1": evaluation and evaluation["f1"],
        "current": ledger.current,
        "judged": judged(ledger),
        "evaluation": evaluation,
        "problem": standing["problem"],
        "f1_start": _start(ledger) if evaluation else None,
        "hand_gain": ledger.gain(by_hand),
        "seconds": ledger.clock["spent"],
        "budget": ledger.options.budget,
        "tables": {
            side: {"name": source.name, "project": source.project}
            for side, source in ledger.setup.sources.items()
        },
        "ranking": ranking,
        "next": best and best["key"],
        "solutions": list(map(name, ledger.solutions)),
        "rounds": [
            {
                "attribute": name(turn.attribute),
                "key": turn.attribute,
                "verdict": ledger.verdict(turn),
                "gain": ledger.gain(ledger.numbered(turn.steps)),
                "steps": turn.steps,
                "minutes": (turn.ended - turn.began) / 60,
            }
            for turn in ledger.rounds
        ],
        "curve": [[ledger.snapshots[m.number].seconds, m.f1_after] for m in measured],
        "steps": [_step(ledger, step) for step in ledger.steps],
    }


def _start(ledger: Ledger) -> float | None:
    """The F1 before any step, as the steps' effects imply it: labels may have changed since."""
    if not (ledger.standing and ledger.standing["evaluation"]):
        return None
    through = ledger.standing["basis"]["snapshot"]
    effects = (
        m.f1_after - m.f1_before
        for m in ledger.measurements
        if m.f1_before is not None and m.f1_after is not None and m.number <= through
    )
    return round(float(ledger.standing["evaluation"]["f1"] - sum(effects)), 10)


def _step(ledger: Ledger, step: Step) -> Json:
    found, operation = ledger.measurement(step), step.operation or {}
    return {
        "number": step.number,
        "table": step.side,
        "kind": step.kind,
        "description": step.description,
        "operation": operation.get("op"),
        "expression": None if operation.get("edits") else operation.get("expression"),
        "columns": step.columns,
        "state": ledger.state(step) if step.entry else None,
        "targets": step.targets,
        "labelled": step.labelled,
        "seconds": ledger.snapshots[step.snapshot].seconds,
        "measured": found is not None,
        "together": [s.number for s in ledger.together(step) if s is not step],
        "f1_before": found and found.f1_before,
        "f1_after": found and found.f1_after,
        "fixed": found.fixed if found else [],
        "broken": found.broken if found else [],
        "chance": bool(found and found.chance),
    }
