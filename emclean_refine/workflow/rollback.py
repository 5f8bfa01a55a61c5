"""Taking steps back, and bringing them back, without touching the user's other work.

Steps that are the last in a project's history are undone. Otherwise a new step restores their
cells by record id: to undo and reapply later work would lose stars, flags and reconciliation.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from emclean_refine.model.errors import JobError, RefineError, UnreachableError
from emclean_refine.model.job import Cell, Json, Rollback, Side, Step, Version, cell_text
from emclean_refine.model.ledger import Ledger
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import History
from emclean_refine.store.versions import Versions
from emclean_refine.workflow import identity
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import follow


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
        if own and not _last(own, [entry["id"] for entry in ledger.pasts[side]])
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
        history = job.client.history(job.project(side))
        if _target(job.ledger, reversal, side, steps, history) is None and not all(
            _span(job.ledger, job.versions, step, steps) for step in steps
        ):
            raise JobError("The rollback changed rows or columns, and later work rests on that.")
    _run(job, reversal)


def _run(job: Job, rollback: Rollback) -> None:
    # Stored before anything moves, so that a crash leaves no project half changed.
    with job.writing() as store:
        store.put(rollback)
    finish(job)


def finish(job: Job) -> None:
    """Carry out the last rollback, if it is stored but not finished."""
    if not job.ledger.rollbacks or (rollback := job.ledger.rollbacks[-1]).finished:
        return
    failure = None
    for side in job.ledger.setup.sources:
        steps = [step for step in job.ledger.numbered(rollback.steps) if step.side == side]
        if steps and side not in rollback.moves:
            try:
                move = _move(job, rollback, side, steps)
            except UnreachableError:
                raise
            except (RefineError, JobError) as error:
                failure = error
                break
            rollback = replace(rollback, moves=rollback.moves | {side: move})
            with job.writing() as store:
                store.put(rollback)
    follow(job, rollback)
    with job.writing() as store:
        store.put(replace(rollback, finished=True))
    if failure:
        raise JobError(f"The rollback stopped: {failure}") from failure


def _move(job: Job, rollback: Rollback, side: Side, steps: list[Step]) -> Json:
    client, project = job.client, job.project(side)
    client.settle(project)
    history = client.history(project)
    target = _target(job.ledger, rollback, side, steps, history)
    if target is not None:
        moved = client.go_to(project, target)
        line = [*moved.done, *moved.undone]
        if line == [*history.done, *history.undone] and moved.head == target:
            return {"before": job.ledger.latest.heads[side], "after": target, "entries": []}
        # No call is conditional, so the user's newest change may have been undone with ours.
        if moved.head == target and moved.undone:
            history = client.go_to(project, moved.undone[-1])
    entries = [client.apply(project, op)["id"] for op in _restoration(job, rollback, side, steps)]
    return {
        "before": history.head,
        "after": entries[-1] if entries else history.head,
        "entries": entries,
    }


def _last(steps: Sequence[Step], done: list[int]) -> bool:
    return done[-len(steps) :] == [step.entry for step in steps]


def _target(
    ledger: Ledger, rollback: Rollback, side: Side, steps: Sequence[Step], history: History
) -> int | None:
    """The history entry to undo or redo to, where that would move these steps and nothing else."""
    if rollback.reverses is None:
        # The second case is a rollback that was interrupted just after its undo.
        undone = history.undone[: len(steps)] == [step.entry for step in steps]
        return steps[0].parent if _last(steps, history.done) or undone else None
    move = ledger.rollbacks[rollback.reverses - 1].moves[side]
    reachable = move["before"] in [0, *history.done, *history.undone]
    return (
        int(move["before"])
        if reachable and history.head in (move["after"], move["before"])
        else None
    )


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


def _restoration(job: Job, rollback: Rollback, side: Side, steps: Sequence[Step]) -> list[Json]:
    now = job.version(side)
    wanted = restored(job.ledger, job.versions, now, steps, forward=bool(rollback.reverses))
    key, keys = _row_keys(now, job.ledger.setup.sources[side].id_column)
    found: list[Json] = []
    # The id column goes last, since the other columns find their rows by it.
    for origin in sorted(wanted, key=lambda o: o == job.ledger.setup.sources[side].id_column):
        present = _cells(now, origin)
        changes = {keys[r]: cell for r, cell in wanted[origin].items() if cell != present[r]}
        found += operations.set_cells(now.named(origin) or origin, key, changes)
    return found


def _cells(version: Version, origin: str) -> dict[str, Cell]:
    return dict(zip(version.ids, version.columns[version.named(origin) or origin], strict=True))


def _row_keys(version: Version, id_column: str | None) -> tuple[str, dict[str, str]]:
    """A GREL expression that tells the rows apart, and its value for each record."""
    if name := version.named(id_column):
        cells = version.columns[name]
        plain = all(cell and isinstance(cell, str) for cell in cells)
        if plain and len(set(map(cell_text, cells))) == len(cells):
            return operations.cell_value(name), dict(
                zip(version.ids, map(cell_text, cells), strict=True)
            )
    return operations.POSITION, {record: str(row) for row, record in enumerate(version.ids)}
