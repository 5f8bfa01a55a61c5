"""Results cached by the content of the columns that they came from."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from emclean_refine.model.tables import Texts

T = TypeVar("T")


def fingerprint(*columns: Texts) -> bytes:
    content = hashlib.sha1(usedforsecurity=False)
    for column in columns:
        content.update(
            "\0".join([str(len(column)), *column.tolist()]).encode(errors="surrogatepass")
        )
    return content.digest()


class Recent(Generic[T]):
    """Keeps the most recently used results."""

    def __init__(self) -> None:
        self._results: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T], keep: int) -> T:
        found = self._results.get(key)
        result = compute() if found is None else found
        with self._lock:
            self._results[key] = result
            self._results.move_to_end(key)
            while len(self._results) > keep:
                self._results.popitem(last=False)
        return result


class ContentCache(Generic[T]):
    """A function of columns, remembered so that a transform recomputes one attribute."""

    def __init__(self, compute: Callable[..., T], size: int = 128) -> None:
        self._compute = compute
        self._size = size
        self._recent: Recent[T] = Recent()

    def __call__(self, *columns: Texts) -> T:
        return self._recent.get(fingerprint(*columns), lambda: self._compute(*columns), self._size)
