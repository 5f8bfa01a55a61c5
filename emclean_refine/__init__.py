"""Clean the columns that matter for entity matching, inside OpenRefine."""

from importlib import import_module
from typing import TYPE_CHECKING

from emclean_refine.model.errors import EmcleanError

if TYPE_CHECKING:
    from emclean_refine.api import evaluate, match, rank, suggest
    from emclean_refine.metalearn.choice import pipelines

__all__ = ["EmcleanError", "evaluate", "match", "pipelines", "rank", "suggest"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and `status` do not wait for pandas, nor
    # matching for scikit-learn.
    if name in __all__:
        module = "metalearn.choice" if name == "pipelines" else "api"
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
