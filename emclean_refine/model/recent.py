"""A cache that threads may share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the most recently used results."""

    def __init__(self) -> None:
        self._results: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Recent, ()  # another process starts with nothing

    def get(self, key: Hashable, compute: Callable[[], T], keep: int) -> T:
        found = self._results.get(key)
        return self.put(key, compute() if found is None else found, keep)

    def put(self, key: Hashable, result: T, keep: int) -> T:
        with self._lock:
            self._results[key] = result
            self._results.move_to_end(key)
            while len(self._results) > keep:
                self._results.popitem(last=False)
        return result
