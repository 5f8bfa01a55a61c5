"""The panel's findings and proposals, and what its Apply button does."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Sequence

from emclean_refine.bridge.background import Background
from emclean_refine.model.errors import EmcleanError, JobError
from emclean_refine.model.job import Json, Side, cell_text
from emclean_refine.model.ledger import Ledger
from emclean_refine.proposals import apart, summary
from emclean_refine.proposals.apart import Found, Request
from emclean_refine.proposals.candidates import Edits
from emclean_refine.repairs.repair import Repair
from emclean_refine.workflow import identity
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import follow

LATEST_EDITS = 20


def _key(ledger: Ledger) -> Hashable:
    return ledger.latest.number, ledger.labels["revision"]


def _name(repair: Repair) -> str:
    """Names what a repair does, so that a stale button can never apply another."""
    return hashlib.sha256(repr(repair.rules).encode()).hexdigest()[:16]


class Repairs:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._found: tuple[Hashable, Found] = None, Found()
        self._search = Background(job, "The search for repairs", _key, self._work)

    def _current(self) -> Found:
        key, found = self._found
        return found if key == _key(self._job.ledger) else Found()

    def state(self, side: Side) -> Json:
        ledger, found = self._job.ledger, self._current()
        # No search begins before F1 is current, which new labels put off too.
        result = self._search.get() if ledger.current or self._found[0] == _key(ledger) else None
        return {
            "searching": result is None,
            "problem": result if isinstance(result, str) else found.warning,
            "proposals": [
                {**summary.of_proposal(each), "id": _name(each.repair)} for each in found.proposals
            ],
            "findings": [
                {**summary.of_finding(each), "facets": each.facets(side)} for each in found.findings
            ],
        }

    def _work(self, ledger: Ledger) -> bool:
        """Shows each proposal as it comes. The user's next change ends the search at once."""
        job, key, options = self._job, _key(ledger), ledger.options
        edits = hand_edits(job, ledger)
        request = Request(
            job.tables(ledger.latest), job.labels(), options.engine, options.seed, edits
        )
        for found in apart.run(request, lambda: key == _key(job.ledger)):
            self._found = key, found
            job.announce()
        return True

    def apply(self, names: Sequence[str]) -> None:
        """Make the named proposals ordinary history in both projects, or in neither."""
        job = self._job
        with job.lock:
            follow(job)
            chosen = [p.repair for p in self._current().proposals if _name(p.repair) in names]
            if len(chosen) != len(names):
                raise JobError("The tables have changed since that was proposed. Look again.")
            heads = job.ledger.latest.heads
            try:
                for side, rule in (rule for repair in chosen for rule in repair.rules):
                    project = job.project(side)
                    job.client.apply(project, rule.operation(list(job.client.columns(project))))
            except EmcleanError:
                for side, head in heads.items():
                    job.client.go_to(job.project(side), head)
                raise
            follow(job)


def hand_edits(job: Job, ledger: Ledger) -> Edits:
    """By attribute, the latest cells that were edited by hand, before and after."""
    steps = [step for step in ledger.kept(ledger.steps) if step.kind == "edit"][-LATEST_EDITS:]
    transformed = {(s.snapshot, s.side, c) for s in ledger.steps if s.operation for c in s.columns}
    edited = dict.fromkeys((s.snapshot, s.side, column) for s in steps for column in s.columns)
    found = defaultdict(list)
    for number, side, origin in (each for each in edited if each not in transformed):
        versions = [job.version(side, ledger.snapshots[at]) for at in (number - 1, number)]
        for record in identity.changed_records(versions[0], versions[1], origin):
            old, new = (
                cell_text(each.columns[each.named(origin) or origin][each.ids.index(record)])
                for each in versions
            )
            for key, attribute in ledger.latest.attributes.items():
                if attribute["origins"][side] == origin:
                    found[ledger.latest.name(key)].append((old, new))
    return found
