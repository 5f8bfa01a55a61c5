"""Doing a step again in the other table."""

from emclean_refine.model.errors import JobError
from emclean_refine.model.job import Json, Step, other
from emclean_refine.model.ledger import Ledger
from emclean_refine.openrefine import operations
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import follow

MIRRORED = ("core/text-transform", "core/mass-edit", "core/column-addition", "core/column-split")


def counterpart(ledger: Ledger, step: Step) -> Json:
    """The step's operation, on the columns that are paired with its own."""
    if not step.operation or step.operation["op"] not in MIRRORED or len(ledger.setup.sources) < 2:
        raise JobError("That step cannot be done in the other table.")
    then, partners = ledger.snapshots[step.snapshot - 1], {}
    for key in ledger.latest.attributes:
        now = ledger.latest.attribute(key)
        earlier = then.attribute(key) if key in then.attributes else now
        partners[earlier.column(step.side)] = now.column(other(step.side))

    def partner(column: str) -> str:
        # OpenRefine ignores a facet on a missing column, and would change every row.
        if column not in partners:
            raise JobError(f'The step uses "{column}", which has no partner in the other table.')
        return partners[column]

    return operations.map_columns(step.operation, partner)


def offered(ledger: Ledger) -> set[int]:
    """The kept steps that could be done in the other table, and have not been."""
    kept = [step for step in ledger.kept(ledger.steps) if step.operation]
    done = [(step.side, operations.map_columns(step.operation or {}, str)) for step in kept]
    found = set()
    for step in kept:
        try:
            if (other(step.side), counterpart(ledger, step)) not in done:
                found.add(step.number)
        except JobError:
            continue
    return found


def mirror(job: Job, number: int) -> None:
    follow(job)
    [step] = job.ledger.numbered([number])
    operation = counterpart(job.ledger, step)
    if number not in offered(job.ledger):  # a second click, from another tab
        raise JobError("That step has been done in the other table already, or taken back.")
    job.client.apply(job.project(other(step.side)), operation)
    follow(job)
