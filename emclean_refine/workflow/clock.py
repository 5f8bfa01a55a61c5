"""The budget: wall-clock time that runs from the first Start or change, and can be paused."""

import math
from collections.abc import Callable

from emclean_refine.model.job import Json


class Clock:
    def __init__(self, stored: Json, budget: float | None, now: Callable[[], float]) -> None:
        """Time between two runs of the bridge is not cleaning time, so it begins stopped."""
        self.budget = budget  # minutes
        self.paused: bool = stored["paused"]
        self._now = now
        self._spent: float = stored["spent"]
        self._since: float | None = None

    @property
    def spent(self) -> float:
        if self._since is None:
            return self._spent
        return min(self._spent + self._now() - self._since, self._limit)

    @property
    def _limit(self) -> float:
        return math.inf if self.budget is None else self.budget * 60

    @property
    def over(self) -> bool:
        return self.spent >= self._limit

    @property
    def running(self) -> bool:
        return self._since is not None and not self.over

    def start(self) -> None:
        self.paused = False
        self.wake()

    def wake(self) -> None:
        """The user is cleaning: run, unless they paused."""
        if self._since is None and not self.paused and not self.over:
            self._since = self._now()

    def pause(self) -> None:
        self._stop()
        self.paused = True

    def extend(self, minutes: float) -> None:
        self._stop()
        self.budget = max(self.budget or 0, self.spent / 60) + minutes
        self.start()

    def _stop(self) -> None:
        self._spent, self._since = self.spent, None

    def stored(self) -> Json:
        return {"spent": self.spent, "paused": self.paused}
