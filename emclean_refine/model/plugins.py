"""Engines and strategies are found by entry point, the built-in ones included."""

import inspect
from importlib.metadata import entry_points
from typing import Any, Literal

from emclean_refine.model.errors import InputError, listed

GROUPS = {"engine": "emclean_refine.engines", "strategy": "emclean_refine.strategies"}


def load(kind: Literal["engine", "strategy"], written: str) -> Any:
    """A new instance of the plug-in `NAME[:ARGUMENT]`. Any argument is passed to it as text."""
    name, _, argument = written.partition(":")
    found = entry_points(group=GROUPS[kind])
    if name not in found.names:
        raise InputError(f'There is no {kind} "{name}". Choose from {listed(sorted(found.names))}.')
    try:
        factory = found[name].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f'The {kind} "{name}" cannot be loaded: {error}.') from error
    arguments = [argument] if argument else []
    try:
        inspect.signature(factory).bind(*arguments)
    except TypeError as error:
        remedy = f"takes no argument. Write {name}" if argument else f"is written {name}:ARGUMENT"
        raise InputError(f'The {kind} "{name}" {remedy}.') from error
    return factory(*arguments)


def anchored(written: str) -> str:
    """An engine's name as a job stores it, which means the same from any folder.

    An engine whose argument holds a path says so with the attribute `anchored_argument`.
    """
    argument = getattr(load("engine", written), "anchored_argument", None)
    return f"{written.partition(':')[0]}:{argument}" if argument else written
