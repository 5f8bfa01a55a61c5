"""Errors that a user can act on. Each names its cause and, where there is one, the remedy."""

import logging
from collections.abc import Iterable


class EmcleanError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(EmcleanError):
    """A file, table, label or option cannot be used as given."""


class TooFewLabelsError(InputError):
    """The labels cannot support a measurement."""


class RefineError(EmcleanError):
    """OpenRefine is missing or refused a request."""


class UnreachableError(RefineError):
    """OpenRefine does not answer. It may be restarting."""


class JobError(EmcleanError):
    """A job cannot be opened, or cannot do what was asked in its present state."""


def explained(culprit: str, error: Exception) -> str:
    """What to tell the user. An error that we did not raise on purpose is also logged."""
    if isinstance(error, EmcleanError):
        return str(error)
    logging.getLogger(__name__).error("%s failed", culprit, exc_info=error)
    return f"{culprit} failed: {error!r}"


def listed(names: Iterable[object], most: int = 12) -> str:
    """Quoted names for a message, cut short where there are many."""
    quoted = [f'"{name}"' for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
