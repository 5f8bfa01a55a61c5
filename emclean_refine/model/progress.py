"""How long work tells whoever waits for it."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, parts: Sequence[T], doing: str, /) -> Iterable[T]:
        """Yield the parts of a piece of work, and show how many have been taken."""


def _silent(parts: Sequence[T], doing: str) -> Iterable[T]:
    return parts


SILENT: Progress = _silent
