"""Changing which columns of a running job are compared."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from emclean_refine.features.pairing import pair_up
from emclean_refine.model.errors import JobError
from emclean_refine.model.job import Attribute, Side
from emclean_refine.workflow import identity
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.links import records
from emclean_refine.workflow.tracking import follow


def pair_anew(job: Job, chosen: Sequence[Attribute], ignored: Mapping[Side, Sequence[str]]) -> None:
    """Both name columns as they are called now. The change is measured as a snapshot of its own."""
    follow(job)
    ledger = job.ledger
    if ledger.cleaning:
        raise JobError("An attribute is being cleaned. Press Done first.")
    tables = records(job, ledger)
    pair_up(tables["left"], tables.get("right"), chosen)
    versions = {side: job.version(side) for side in tables}
    left, right = versions["left"].origins, versions[ledger.side("right")].origins
    setup = replace(
        ledger.setup,
        attributes=[Attribute(left[each.left], right[each.right]) for each in chosen],
        ignored={
            side: [
                origin for name, origin in version.origins.items() if name in ignored.get(side, ())
            ]
            for side, version in versions.items()
        },
    )
    snapshot = replace(
        ledger.latest,
        number=ledger.latest.number + 1,
        seconds=job.clock.spent,
        attributes=identity.attributes(setup, versions),
    )
    with job.writing() as store:
        store.set(setup=setup)
        store.put(snapshot)
