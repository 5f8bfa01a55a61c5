"""After a crash: finishing what the bridge had begun, and doing again what OpenRefine lost."""

from emclean_refine.model.errors import JobError
from emclean_refine.model.job import Step
from emclean_refine.model.ledger import Ledger
from emclean_refine.openrefine import operations
from emclean_refine.workflow import rollback, writeback
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import follow


def finish(job: Job) -> None:
    """This comes before any other work, which would take a half-made change for the user's."""
    if rollback.unfinished(job.ledger) or job.ledger.writeback:
        with job.lock:
            rollback.finish(job)
            writeback.finish(job)


def lost(ledger: Ledger) -> list[Step]:
    """The steps that OpenRefine had not saved when it died. As with a redo, new work ends this."""
    found = []
    for loss in {step.side: step for step in ledger.steps if step.kind == "loss"}.values():
        gone = [
            step
            for step in ledger.numbered(loss.targets)
            if ledger.state(step) == "undone"
            and (step.operation or operations.by_hand(step.description))
        ]
        since = [s for s in ledger.steps[loss.number :] if s.side == loss.side and s.entry]
        if all(new.description == old.description for new, old in zip(since, gone, strict=False)):
            found += gone[len(since) :]
    return found


def bring_back(job: Job) -> None:
    """Do the lost steps again, as new ones."""
    follow(job)
    if not (steps := lost(job.ledger)):
        raise JobError("No lost step is left to bring back.")
    for step in steps:
        if step.operation:
            job.client.apply(job.project(step.side), step.operation)
        elif hand := operations.by_hand(step.description):
            _by_hand(job, step, hand)
        follow(job)


def _by_hand(job: Job, step: Step, hand: operations.ByHand) -> None:
    span = rollback.surrounding(job.ledger, job.versions, step)
    if span is None or any(other.operation for other in span[2]):
        raise JobError(f"Step {step.number} was recorded among other work. Do it again by hand.")
    then, now = job.versions.get(step.side, span[1]), job.version(step.side)
    record, project = then.ids[hand.row], job.project(step.side)
    if record not in now.ids or (hand.column and hand.column not in now.columns):
        raise JobError(f"What step {step.number} changed is no longer in the table.")
    row = now.ids.index(record)
    if hand.column:
        job.client.edit(project, row, hand.column, then.columns[hand.column][hand.row])
    elif hand.mark:
        job.client.mark(project, row, hand.mark)
