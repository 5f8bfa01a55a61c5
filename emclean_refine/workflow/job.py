"""An open job: its store, its OpenRefine and its clock."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from emclean_refine.files.labels import COLUMNS, PAIR
from emclean_refine.model.job import Side, Snapshot, Version
from emclean_refine.model.recent import Recent
from emclean_refine.model.tables import Tables
from emclean_refine.openrefine.client import Client
from emclean_refine.store.database import Store
from emclean_refine.store.versions import Versions
from emclean_refine.workflow import identity
from emclean_refine.workflow.clock import Clock


class Job:
    def __init__(
        self, store: Store, client: Client, now: Callable[[], float] = time.monotonic
    ) -> None:
        self.store = store
        self.client = client
        self.versions = Versions(store)
        self.ledger = store.read()
        self._texts: Recent[Any] = Recent()
        self.clock = Clock(self.ledger.clock, self.ledger.options.budget, now)
        self.lock = threading.RLock()  # held by whoever follows or changes the projects
        self.changed = threading.Condition()
        self.revision = 0
        self.notice: str | None = None  # about something that the job did, or could not do, unasked

    @contextlib.contextmanager
    def writing(self) -> Iterator[Store]:
        """One transaction, after which the ledger is read anew and those who wait are told."""
        with self.changed:
            with self.store.transaction():
                yield self.store
                self.store.set(clock=self.clock.stored())
            self.ledger = self.store.read()
            self.announce()

    def announce(self) -> None:
        with self.changed:
            self.revision += 1
            self.changed.notify_all()

    def project(self, side: Side) -> int:
        return self.ledger.setup.sources[side].project

    def version(self, side: Side, snapshot: Snapshot | None = None) -> Version:
        return self.versions.get(side, (snapshot or self.ledger.latest).heads[side])

    def tables(self, snapshot: Snapshot) -> Tables:
        versions = {side: self.version(side, snapshot) for side in snapshot.heads}
        attributes = list(map(snapshot.attribute, snapshot.attributes))
        return identity.tables(self.ledger.setup, versions, attributes, self._texts)

    def labels(self) -> pd.DataFrame:
        labels = pd.DataFrame(self.store.labels(), columns=COLUMNS, dtype=object)
        return (
            labels.astype({"label": bool}).assign(test=False).sort_values(PAIR, ignore_index=True)
        )

    @contextlib.contextmanager
    def relabelling(self, **about: object) -> Iterator[Store]:
        with self.writing() as store:
            yield store
            revision = self.ledger.labels["revision"] + 1
            store.set(labels=self.ledger.labels | about | {"revision": revision})

    def set_labels(self, labels: pd.DataFrame, digest: str | None) -> None:
        with self.relabelling(digest=digest) as store:
            store.replace_labels(labels[COLUMNS].itertuples(index=False))
