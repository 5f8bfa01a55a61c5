"""Results cached by the content of the columns that they came from."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from emclean_refine.model.recent import Recent
from emclean_refine.model.tables import Texts

T = TypeVar("T")


def fingerprint(*columns: Texts) -> bytes:
    content = hashlib.sha1(usedforsecurity=False)
    for column in columns:
        content.update(
            "\0".join([str(len(column)), *column.tolist()]).encode(errors="surrogatepass")
        )
    return content.digest()


class SameCells(Generic[T]):
    """A function of the column at some place, remembered for its two latest contents."""

    def __init__(self, compute: Callable[[Texts], T]) -> None:
        self._compute = compute
        self._known: dict[Hashable, list[tuple[list[str], T]]] = {}

    def get(self, place: Hashable, cells: Texts) -> T:
        # Lists of the very same strings compare far faster than they could be hashed.
        texts, known = cells.tolist(), self._known.get(place, [])
        found = next((each for each in known if each[0] == texts), None)
        found = found or (texts, self._compute(cells))
        self._known[place] = [found, *(each for each in known if each is not found)][:2]
        return found[1]


class ContentCache(Generic[T]):
    """A function of columns, remembered so that a transform recomputes one attribute."""

    def __init__(self, compute: Callable[..., T], size: int = 128) -> None:
        self._compute = compute
        self._size = size
        self._recent: Recent[T] = Recent()

    def __call__(self, *columns: Texts) -> T:
        return self._recent.get(fingerprint(*columns), lambda: self._compute(*columns), self._size)
