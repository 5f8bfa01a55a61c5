"""The two threads of a running job: one polls OpenRefine, the other reruns matching."""

import contextlib
import logging
import threading
import time

from emclean_refine.bridge.links import LinksDesk
from emclean_refine.bridge.repairs import Repairs
from emclean_refine.model.errors import EmcleanError, UnreachableError
from emclean_refine.model.job import Measurement
from emclean_refine.openrefine.client import DeletedError
from emclean_refine.workflow import loop, recovery
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.measuring import Measurer
from emclean_refine.workflow.opening import Say

POLL_SECONDS = 0.25
RETRY_SECONDS = 1.0
QUIET_SECONDS, QUIET_POLL_SECONDS = 20, 0.75  # a panel that sees a change asks for a poll at once

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, job: Job, say: Say) -> None:
        self.job = job
        self.started = time.time()  # tells this run's revisions from those of an earlier one
        self.faults: dict[str, str] = {}  # by thread: why it cannot do its work at present
        self._say = say
        self._measurer = Measurer(job)
        self.links = LinksDesk(job)
        self.repairs = Repairs(job)
        self._stopping = threading.Event()
        self._nudged = threading.Event()
        self._poller = threading.Thread(target=self._poll, daemon=True)
        self._poller.start()
        threading.Thread(target=self._measure, daemon=True).start()

    def nudge(self) -> None:
        """Poll now: the panel has seen the user change something."""
        self._nudged.set()

    def stop(self) -> None:
        """Record the last changes. A measurement under way is left for the next run."""
        self._stopping.set()
        self.nudge()
        self._poller.join()
        with contextlib.suppress(EmcleanError), self.job.writing():
            pass

    def _poll(self) -> None:
        with contextlib.suppress(EmcleanError), self.job.lock:
            for source in self.job.ledger.setup.sources.values():
                self.job.client.discard_copies(source.project)
        last, seen, since = False, -1, 0.0
        while not last:
            last = self._stopping.is_set()
            self._nudged.clear()
            try:
                with self.job.lock:
                    recovery.finish(self.job)
                    loop.tick(self.job)
                self._report("poll", None)
            except Exception as error:
                self._report("poll", error)
            if seen != self.job.ledger.latest.number:
                seen, since = self.job.ledger.latest.number, time.monotonic()
            pause = QUIET_POLL_SECONDS if time.monotonic() - since > QUIET_SECONDS else POLL_SECONDS
            if not self._stopping.is_set():
                self._nudged.wait(RETRY_SECONDS if "poll" in self.faults else pause)

    def _measure(self) -> None:
        job = self.job
        while True:
            with job.changed:
                job.changed.wait_for(lambda: self._stopping.is_set() or not job.ledger.current)
            if self._stopping.is_set():
                return
            try:
                if measurement := self._measurer.advance():
                    self._tell(measurement)
                self._report("measure", None)
            except Exception as error:
                if not self._stopping.is_set():
                    self._report("measure", error)
                self._stopping.wait(RETRY_SECONDS)

    def _report(self, thread: str, error: Exception | None) -> None:
        """A fault is said once and tried again, since most pass: a restart, a full disk."""
        message = None if error is None else self._explained(error)
        if message == self.faults.get(thread):
            return
        if message is None:
            del self.faults[thread]
        else:
            self.faults[thread] = message
            if not isinstance(error, EmcleanError):
                log.error("The bridge hit a fault", exc_info=error)
        self._say(message or "The job is running again.")
        self.job.announce()

    def _explained(self, error: Exception) -> str:
        if isinstance(error, UnreachableError):
            own = " If it does not, press Ctrl-C and run the same command again."
            waiting = "OpenRefine does not answer. Waiting for it to come back."
            return waiting if self.job.ledger.setup.url else waiting + own
        if isinstance(error, DeletedError):
            folder = self.job.store.folder
            return f"{error} The job cannot go on. Its labels and steps stay in {folder}."
        return str(error)

    def _tell(self, measurement: Measurement) -> None:
        ledger = self.job.ledger
        steps = [step for step in ledger.steps if ledger.measurement(step) == measurement]
        for step in steps:
            self._say(f"{step.number}. {ledger.setup.sources[step.side].name}: {step.description}")
        if measurement.f1_after is not None:
            before = "" if measurement.f1_before is None else f"{measurement.f1_before:.1%} -> "
            self._say(f"{'   ' if steps else ''}F1 {before}{measurement.f1_after:.1%}")
