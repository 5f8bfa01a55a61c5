"""`clean` as a process of its own, used as the panel uses it."""

import contextlib
import resource

import pandas as pd
import psutil

import emclean_refine
from emclean_refine.openrefine.client import Client
from emclean_refine.store.database import Store
from emclean_refine.workflow import rollback
from emclean_refine.workflow.summary import summary
from tests.support import Project, call, until


class Running:
    def __init__(self, spawn, folder, files, refine, url=None):
        """The bridge reaches `refine` at `url`, where that is given."""
        self.folder, self.refine, self.spawn = folder, refine, spawn
        *tables, self.labels = files
        self.words = ["clean", *tables, "--labels", self.labels, "--url", url or refine.url]
        self.words += ["--strategy", "basic", "--no-browser", "--job", folder]
        self.start()
        self.left, self.right = (
            Project(Client(refine.url), source.project)
            for source in self.ledger().setup.sources.values()
        )
        self.address = refine.project_url(self.left.id)

    def start(self):
        self.command = self.spawn(*self.words)
        assert self.command.address

    def kill(self):
        self.command.process.kill()
        self.command.process.wait()

    def call(self, action, **details):
        # On either of the panel's tabs the bridge would start work that these tests do not need.
        return call(self.refine, self.left.id, action, tab="neither", **details)

    def ledger(self):
        with contextlib.closing(Store(self.folder)) as store:
            return store.read()

    def settled(self):
        """The job's summary, once it has caught up with both projects."""

        def caught_up():
            ledger = self.ledger()
            heads = [project.history().head for project in (self.left, self.right)]
            busy = rollback.unfinished(ledger) or ledger.writeback or not ledger.current
            return not busy and heads == list(ledger.latest.heads.values()) and summary(ledger)

        return until(caught_up, 120)

    def true_f1(self):
        tables = (pd.DataFrame(project.cells()) for project in (self.left, self.right))
        return emclean_refine.evaluate(*tables, pd.read_csv(self.labels, dtype=str)).f1


def java(refine):
    """The process behind an OpenRefine that this test run has started."""
    port = int(refine.url.rpartition(":")[2])
    [found] = [
        child
        for child in psutil.Process().children(recursive=True)
        if child.name() == "java"
        and any(c.status == "LISTEN" and c.laddr.port == port for c in child.net_connections())
    ]
    return found


@contextlib.contextmanager
def full_disk(pid):
    """Every write of that process to a file fails."""
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
