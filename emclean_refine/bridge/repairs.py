"""The panel's findings and proposals, and what its Apply button does."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from emclean_refine.bridge.background import Background
from emclean_refine.model import plugins
from emclean_refine.model.errors import EmcleanError, JobError
from emclean_refine.model.job import Json, Side, cell_text
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.tables import Engine
from emclean_refine.proposals import summary
from emclean_refine.proposals.candidates import Edits
from emclean_refine.proposals.findings import Finding
from emclean_refine.proposals.search import Proposal, Search
from emclean_refine.repairs.repair import Repair
from emclean_refine.workflow import identity
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import follow

T = TypeVar("T")

LATEST_EDITS = 20


@dataclass
class Found:
    """Grows while the search goes on, so that the first proposals show early."""

    key: Hashable
    findings: list[Finding] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    warning: str | None = None


def _key(ledger: Ledger) -> Hashable:
    return ledger.latest.number, ledger.labels["revision"]


def _name(repair: Repair) -> str:
    """Names what a repair does, so that a stale button can never apply another."""
    return hashlib.sha256(repr(repair.rules).encode()).hexdigest()[:16]


class Repairs:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._found = Found(None)
        self._search = Background(job, "The search for repairs", _key, self._work)

    @cached_property
    def _engine(self) -> Engine:
        # Not the one that measures steps, whose cache the trials would empty.
        engine: Engine = plugins.load("engine", self._job.ledger.options.engine)
        return engine

    def _current(self) -> Found:
        found = self._found
        return found if found.key == _key(self._job.ledger) else Found(None)

    def state(self, side: Side) -> Json:
        result, found = self._search.get(), self._current()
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

    def _work(self, ledger: Ledger) -> Found:
        job, tables = self._job, self._job.tables(ledger.latest)
        # The user applies any one of them, so each is measured alone.
        search = Search(
            tables,
            job.labels(),
            self._engine,
            ledger.options.seed,
            edits=hand_edits(job, ledger),
            stacked=False,
        )
        found = Found(_key(ledger), search.findings(), warning=search.warning)
        self._found = found
        job.announce()

        def while_current(parts: Sequence[T], doing: str) -> Iterator[T]:
            return takewhile(lambda _: found.key == _key(job.ledger), parts)

        for proposal in search.run(progress=while_current):
            found.proposals.append(proposal)
            job.announce()
        return found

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
