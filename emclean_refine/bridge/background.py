"""Work that a panel wants but F1 must not wait for. It starts when asked, once F1 is current."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from emclean_refine.model.errors import explained
from emclean_refine.model.ledger import Ledger
from emclean_refine.workflow.job import Job

T = TypeVar("T")


class Background(Generic[T]):
    """`key` gives all that the result of `work` depends on, so a stale one is never handed out."""

    def __init__(
        self, job: Job, name: str, key: Callable[[Ledger], Hashable], work: Callable[[Ledger], T]
    ) -> None:
        self._job, self._name, self._key, self._work = job, name, key, work
        self._done: tuple[Hashable, T | str] | None = None
        self._busy = threading.Lock()

    def get(self) -> T | str | None:
        """The result for the job as it is, or why there is none; None while it is being made."""
        ledger, done = self._job.ledger, self._done
        if done and done[0] == self._key(ledger):
            return done[1]
        if ledger.measured == ledger.latest.number and self._busy.acquire(blocking=False):
            threading.Thread(target=self._run, args=[ledger], daemon=True).start()
        return None

    def wait(self, seconds: float) -> T | str | None:
        with self._job.changed:
            self._job.changed.wait_for(lambda: self.get() is not None, seconds)
        return self.get()

    def _run(self, ledger: Ledger) -> None:
        try:
            self._done = self._key(ledger), self._work(ledger)
        except Exception as error:  # an engine is anyone's code, and must not end the job
            self._done = self._key(ledger), explained(self._name, error)
        self._busy.release()
        self._job.announce()
