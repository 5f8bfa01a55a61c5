"""Taking steps back, and bringing them back, without touching the user's other work.

Steps that are the last in a project's history are undone. Otherwise a new step restores their
cells by record id: to undo and reapply later work would lose stars, flags and reconciliation.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from emclean_refine.model.errors import JobError, RefineError, UnreachableError
from emclean_refine.model.job import Cell, Json, Rollback, Side, Step, Version
from emclean_refine.model.ledger import Ledger
from emclean_refine.store.versions import Versions
from emclean_refine.workflow import addressing, identity
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import Change, follow


def roll_back(job: Job, numbers: Iterable[int]) -> None:
    """Take back those of the steps that are kept, in both projects."""
    follow(job)
    ledger = job.ledger
    steps = ledger.kept(ledger.numbered(numbers))
    if not steps:
        raise JobError("Those steps are no longer in the tables.")
    stuck = [
        step
        for side in ledger.setup.sources
        for own in [[step for step in steps if step.side == side]]
        if own and not _last(ledger, side, _entries(own))
        for step in own
        if _span(ledger, job.versions, step, own) is None
    ]
    message = (
        f"Step {', '.join(str(step.number) for step in stuck)} cannot be rolled back on its own: "
        "it changed rows or columns, or was recorded together with other work, and there is later "
        "work. OpenRefine's Undo / Redo tab takes back both."
    )
    if len(stuck) == len(steps):
        raise JobError(message)
    _run(job, Rollback(len(ledger.rollbacks) + 1, [s.number for s in steps if s not in stuck]))
    job.notice = message if stuck else None


def reversible(ledger: Ledger) -> Rollback | None:
    """The last rollback, while its steps are still out of the tables."""
    last = ledger.rollbacks[-1] if ledger.rollbacks else None
    if (
        last
        and last.reverses is None
        and last.moves
        and not ledger.kept(ledger.numbered(last.steps))
    ):
        return last
    return None


def reverse(job: Job) -> None:
    follow(job)
    rollback = reversible(job.ledger)
    if rollback is None:
        raise JobError("There is no rollback to reverse.")
    reversal = Rollback(rollback.number + 1, rollback.steps, reverses=rollback.number)
    for side in rollback.moves:
        steps = [step for step in job.ledger.numbered(rollback.steps) if step.side == side]
        undone = job.client.history(job.project(side)).undone
        if not (
            _to_undo(job.ledger, reversal, side, steps)
            or undone[: len(steps)] == _entries(steps)
            or all(_span(job.ledger, job.versions, step, steps) for step in steps)
        ):
            raise JobError("The rollback changed rows or columns, and later work rests on that.")
    _run(job, reversal)


def _run(job: Job, rollback: Rollback) -> None:
    # Stored before anything moves, so that a crash leaves no project half changed.
    with job.writing() as store:
        store.put(rollback)
    finish(job)


def unfinished(ledger: Ledger) -> Rollback | None:
    return next((last for last in ledger.rollbacks[-1:] if not last.finished), None)


def finish(job: Job) -> None:
    """Carry out the last rollback, if it is unfinished. A crash may cut this anywhere."""
    if (rollback := unfinished(job.ledger)) is None:
        return
    failure, snapshot = None, job.ledger.latest.number
    for side in job.ledger.setup.sources:
        steps = [step for step in job.ledger.numbered(rollback.steps) if step.side == side]
        if steps and side not in rollback.moves:
            try:
                move = _move(job, rollback, side, steps) | {"snapshot": snapshot}
            except UnreachableError:
                raise
            except (RefineError, JobError) as error:
                failure = error
                break
            rollback = replace(rollback, moves=rollback.moves | {side: move})
            with job.writing() as store:
                store.put(rollback)
    if all(move["snapshot"] == snapshot for move in rollback.moves.values()):
        follow(job, rollback)  # otherwise it was recorded just before a crash
    with job.writing() as store:
        store.put(replace(rollback, finished=True))
    if failure:
        job.notice = f"The rollback stopped: {failure}"
        raise JobError(job.notice) from failure


def _move(job: Job, rollback: Rollback, side: Side, steps: list[Step]) -> Json:
    """What to do follows from the ledger, which stands still until the rollback is finished."""
    client, project, ledger = job.client, job.project(side), job.ledger
    client.settle(project)
    before = after = ledger.latest.heads[side]
    own, made = _entries(steps), []
    undoing = _to_undo(ledger, rollback, side, steps)
    if undoing and client.undo(project, undoing):
        after = [0, *_done(ledger, side)][-len(undoing) - 1]
    elif rollback.reverses and before == steps[0].parent and client.redo(project, own):
        after = own[-1]
    elif made := _restore(job, rollback, side, steps):
        after = made[-1]
    return {"before": before, "after": after, "entries": made}


def _entries(steps: Iterable[Step]) -> list[int]:
    return [step.entry for step in steps if step.entry]


def _done(ledger: Ledger, side: Side) -> list[int]:
    return [entry["id"] for entry in ledger.pasts[side]]


def _last(ledger: Ledger, side: Side, entries: list[int]) -> bool:
    return bool(entries) and _done(ledger, side)[-len(entries) :] == entries


def _to_undo(ledger: Ledger, rollback: Rollback, side: Side, steps: Sequence[Step]) -> list[int]:
    """The history entries whose undoing would move these steps and nothing else, if any."""
    entries = _entries(steps)
    if rollback.reverses:
        entries = ledger.rollbacks[rollback.reverses - 1].moves[side]["entries"]
    return entries if _last(ledger, side, entries) else []


def _restore(job: Job, rollback: Rollback, side: Side, steps: Sequence[Step]) -> list[int]:
    """Set the steps' cells with new history entries: all that it takes, or none."""
    client, project = job.client, job.project(side)
    now, made = job.version(side), []
    if client.history(project).head != job.ledger.latest.heads[side]:
        # The user has worked since, or an interrupted run has done a part.
        sheet, known = client.read(project), set(_done(job.ledger, side))
        now = Change(job, side, sheet).version
        made = [
            entry
            for entry, operation in zip(sheet.history.done, sheet.operations, strict=True)
            if entry not in known and addressing.guarded(operation)
        ]
    try:
        for operation in _restoration(job, rollback, side, steps, now):
            made.append(client.apply(project, operation)["id"])
    except UnreachableError:
        raise
    except RefineError:
        client.undo(project, made)
        raise
    return made


def surrounding(
    ledger: Ledger, versions: Versions, step: Step
) -> tuple[int, int, list[Step]] | None:
    """The nearest stored versions before and after a step, and all steps between them, in order."""
    stored = versions.heads(step.side)
    by_entry = {s.entry: s for s in ledger.steps if s.side == step.side and s.entry}
    between: list[Step] = []
    before = step.parent or 0
    while before not in stored:
        if before not in by_entry:
            return None
        between.insert(0, by_entry[before])
        before = by_entry[before].parent or 0
    for later in by_entry.values():
        if later.snapshot == step.snapshot and later.number >= step.number:
            between.append(later)
            if later.entry in stored:
                return before, later.entry, between
    return None


def _span(
    ledger: Ledger, versions: Versions, step: Step, group: Sequence[Step]
) -> tuple[int, int] | None:
    """The stored versions around a step, unless other work on its columns lies between them."""
    found = None if step.reshapes or not step.columns else surrounding(ledger, versions, step)
    if found is None or any(
        s not in group and set(s.columns) & set(step.columns) for s in found[2]
    ):
        return None
    return found[:2]


def restored(
    ledger: Ledger, versions: Versions, now: Version, steps: Sequence[Step], *, forward: bool
) -> dict[str, dict[str, Cell]]:
    """By column and record, `now` with the steps' cells set back, or forward.

    A cell that has changed since is left.
    """
    wanted: dict[str, dict[str, Cell]] = {}
    for step in steps if forward else reversed(steps):
        span = _span(ledger, versions, step, steps)
        if span is None:
            raise JobError(f"Step {step.number} is no longer the last in its project.")
        start, goal = (versions.get(step.side, head) for head in (span if forward else span[::-1]))
        for origin in step.columns:
            if now.named(origin) and (records := identity.changed_records(start, goal, origin)):
                cells = wanted.setdefault(origin, _cells(now, origin))
                old, new = _cells(start, origin), _cells(goal, origin)
                cells.update({r: new[r] for r in records if r in cells and cells[r] == old[r]})
    return wanted


def _restoration(
    job: Job, rollback: Rollback, side: Side, steps: Sequence[Step], now: Version
) -> Iterator[Json]:
    wanted = restored(job.ledger, job.versions, now, steps, forward=bool(rollback.reverses))
    id_column = job.ledger.setup.sources[side].id_column
    # The id column goes last, since the other columns find their rows by it.
    for origin in sorted(wanted, key=lambda each: each == id_column):
        column = now.named(origin) or origin
        yield from addressing.unless_edited(now, id_column, column, wanted[origin])


def _cells(version: Version, origin: str) -> dict[str, Cell]:
    return dict(zip(version.ids, version.columns[version.named(origin) or origin], strict=True))
