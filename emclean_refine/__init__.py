"""Clean the columns that matter for entity matching, inside OpenRefine."""

from importlib import import_module
from typing import TYPE_CHECKING

from emclean_refine.model.errors import EmcleanError

if TYPE_CHECKING:
    from emclean_refine.api import evaluate, match, pipelines, rank, suggest

__all__ = ["EmcleanError", "evaluate", "match", "pipelines", "rank", "suggest"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and `status` do not wait for pandas.
    if name in __all__:
        return getattr(import_module("emclean_refine.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
