"""Engines and strategies are found by entry point, the built-in ones included."""

from importlib.metadata import entry_points
from typing import Any, Literal

from emclean_refine.model.errors import InputError, listed

GROUPS = {"engine": "emclean_refine.engines", "strategy": "emclean_refine.strategies"}


def load(kind: Literal["engine", "strategy"], name: str) -> Any:
    """A new instance of the named plug-in."""
    found = entry_points(group=GROUPS[kind])
    if name not in found.names:
        raise InputError(f'There is no {kind} "{name}". Choose from {listed(sorted(found.names))}.')
    return found[name].load()()
