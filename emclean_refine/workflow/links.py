"""A job's links over the whole tables, and the user's answers about them."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import pandas as pd

from emclean_refine.files import labels as label_files
from emclean_refine.files.records import Records
from emclean_refine.matching.linker import Linker
from emclean_refine.matching.linking import Linking
from emclean_refine.model import plugins
from emclean_refine.model.errors import JobError
from emclean_refine.model.job import SIDES, Side
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.linking import Policy
from emclean_refine.openrefine.client import text_frame
from emclean_refine.store.database import Store
from emclean_refine.workflow.job import Job


@dataclass(frozen=True, eq=False)
class Links:
    ledger: Ledger
    linker: Linker
    linking: Linking
    labels: pd.DataFrame


def basis(ledger: Ledger) -> Hashable:
    return ledger.latest.number, ledger.labels["revision"], ledger.options.policy


class JobLinker:
    """Blocks and compares once for each snapshot; an answer only changes what is learnt."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._engine = plugins.load("engine", job.ledger.options.engine)
        self._last: Links | None = None

    def __call__(self, ledger: Ledger) -> Links:
        labels, policy, last = self._job.labels(), ledger.options.policy, self._last
        if (
            last
            and last.ledger.latest.number == ledger.latest.number
            and last.ledger.options.relation == policy.relation
            and last.linker.covers(labels)
        ):
            linker = last.linker
        else:
            tables = self._job.tables(ledger.latest)
            linker = Linker(tables, labels, self._engine, ledger.options.seed, policy.relation)
        self._last = Links(ledger, linker, linker.link(labels, policy), labels)
        return self._last


def records(job: Job, ledger: Ledger) -> dict[Side, Records]:
    """The tables as they are, with all their columns."""
    found = {}
    for side, source in ledger.setup.sources.items():
        version = job.version(side, ledger.latest)
        cells = text_frame(version.columns, version.ids)
        found[side] = Records(source.name, cells, version.named(source.id_column))
    return found


def answer(job: Job, left_id: str, right_id: str, label: bool | None) -> None:
    """None is "unsure": the pair is not asked again, and teaches nothing."""
    ledger = job.ledger
    for side, record in zip(SIDES, (left_id, right_id), strict=True):
        if record not in job.version(ledger.side(side)).ids:
            raise JobError("One of those records is no longer in its table.")
    pair = [left_id, right_id] if "right" in ledger.setup.sources else sorted([left_id, right_id])
    with job.relabelling() as store:
        store.put_answer(pair[0], pair[1], label)


def take_back(job: Job) -> tuple[str, str]:
    """Remove the last answer, and give its pair."""
    with job.relabelling() as store:
        if not (answers := store.answers()):
            raise JobError("There is no answer to go back to.")
        store.drop_answer(*answers[-1][:2])
    return answers[-1][:2]


def set_policy(job: Job, policy: Policy) -> None:
    with job.writing() as store:
        store.set(options=replace(job.ledger.options, **vars(policy)))


def labels_table(store: Store) -> pd.DataFrame:
    """All of a job's labels, as a file holds them."""
    unsure = [row for row in store.answers() if row[2] is None]
    rows = [
        (left, right, label_files.spelt(label)) for left, right, label in [*store.labels(), *unsure]
    ]
    return pd.DataFrame(rows, columns=label_files.COLUMNS, dtype=object)
