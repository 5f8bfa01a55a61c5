"""The Python interface, on pandas DataFrames. Without `right`, the task is within `left`."""

from collections.abc import Mapping, Sequence

import pandas as pd

from emclean_refine import evaluation
from emclean_refine.files.records import as_text, identify
from emclean_refine.model import plugins
from emclean_refine.model.job import DEFAULT_ENGINE, DEFAULT_STRATEGY, Attribute
from emclean_refine.model.tables import Engine
from emclean_refine.ranking.ranker import Ranker
from emclean_refine.ranking.strategies import Strategy
from emclean_refine.workflow.inputs import Task


def rank(
    left: pd.DataFrame,
    right: pd.DataFrame | None,
    labels: pd.DataFrame,
    strategy: str | Strategy = DEFAULT_STRATEGY,
    cleaned: Sequence[str] = (),
    skipped: Sequence[str] = (),
    costs: Mapping[str, float] | None = None,
    *,
    measures: Sequence[str] = (),
    engine: str | Engine = DEFAULT_ENGINE,
    id_column: str | None = None,
    attributes: Mapping[str, str] | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The attributes in the order to clean them: `attribute`, `score` and more, best first.

    `cleaned` names the solutions so far, and `skipped` those declined or rolled back; neither is
    ranked. `measures` are written `MEASURE` or `ATTRIBUTE=MEASURE`. Test labels are not read.
    """
    task = _task(left, right, id_column, attributes)
    known = task.labels(as_text(labels), "labels")
    ranker = Ranker(strategy, _engine(engine), seed)
    return ranker.rank(task.tables, known, cleaned, skipped, costs, measures)


def evaluate(
    left: pd.DataFrame,
    right: pd.DataFrame | None,
    labels: pd.DataFrame,
    *,
    engine: str | Engine = DEFAULT_ENGINE,
    id_column: str | None = None,
    attributes: Mapping[str, str] | None = None,
    seed: int = 0,
) -> evaluation.Evaluation:
    """`.f1`, `.precision`, `.recall` and `.interval`: on the test split, or cross-validated."""
    task = _task(left, right, id_column, attributes)
    known = task.labels(as_text(labels), "labels", with_test=True)
    return evaluation.evaluate(task.tables, known, _engine(engine), seed)


def _task(
    left: pd.DataFrame,
    right: pd.DataFrame | None,
    id_column: str | None,
    attributes: Mapping[str, str] | None,
) -> Task:
    return Task.of(
        identify(as_text(left), "The left table", id_column),
        None if right is None else identify(as_text(right), "The right table", id_column),
        [Attribute(*columns) for columns in (attributes or {}).items()],
    )


def _engine(engine: str | Engine) -> Engine:
    found: Engine = plugins.load("engine", engine) if isinstance(engine, str) else engine
    return found
