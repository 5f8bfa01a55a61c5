"""Results cached by the content of the columns that they came from."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from emclean_refine.model.tables import Texts

T = TypeVar("T")


class ContentCache(Generic[T]):
    """Keeps the most recently used results, so that a transform recomputes one attribute."""

    def __init__(self, compute: Callable[..., T], size: int = 128) -> None:
        self._compute = compute
        self._size = size
        self._results: OrderedDict[bytes, T] = OrderedDict()

    def __call__(self, *columns: Texts) -> T:
        content = hashlib.sha1(usedforsecurity=False)
        for column in columns:
            content.update("\0".join([str(len(column)), *column]).encode(errors="surrogatepass"))
        key = content.digest()
        if key not in self._results:
            self._results[key] = self._compute(*columns)
            if len(self._results) > self._size:
                self._results.popitem(last=False)
        self._results.move_to_end(key)
        return self._results[key]
