"""The Python interface, on pandas DataFrames. Without `right`, the task is within `left`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from emclean_refine import evaluation
from emclean_refine.engines.builtin import Builtin
from emclean_refine.files.records import as_text, identify
from emclean_refine.model import plugins
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.job import DEFAULT_ENGINE, DEFAULT_STRATEGY, SIDES, Attribute
from emclean_refine.model.linking import SHAPES, Policy, Relation, Shape
from emclean_refine.model.tables import Engine
from emclean_refine.proposals import summary
from emclean_refine.proposals.search import Search
from emclean_refine.ranking.ranker import Ranker
from emclean_refine.ranking.strategies import Strategy
from emclean_refine.recipes import proposed
from emclean_refine.workflow.inputs import Task
from emclean_refine.workflow.matching import Request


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
    engine: Any = DEFAULT_ENGINE,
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
    engine: Any = DEFAULT_ENGINE,
    id_column: str | None = None,
    attributes: Mapping[str, str] | None = None,
    seed: int = 0,
) -> evaluation.Evaluation:
    """`.f1`, `.precision`, `.recall` and `.interval`: on the test split, or cross-validated."""
    task = _task(left, right, id_column, attributes)
    known = task.labels(as_text(labels), "labels", with_test=True)
    return evaluation.evaluate(task.tables, known, _engine(engine), seed)


def match(
    left: pd.DataFrame,
    right: pd.DataFrame | None = None,
    labels: pd.DataFrame | None = None,
    pairs: pd.DataFrame | None = None,
    *,
    shape: Shape = "links",
    relation: Relation | None = None,
    threshold: float | None = None,
    precision: float | None = None,
    explain: bool = False,
    engine: Any = DEFAULT_ENGINE,
    id_column: str | None = None,
    attributes: Mapping[str, str] | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The links: `left_id`, `right_id`, `score` and more; for one table, all pairs of a cluster.

    With `pairs`, just those are judged. Links have the ids as the tables hold them; the other
    shapes are all text. `.attrs` holds what `match --json` prints, and the `review` queue.
    """
    if shape not in SHAPES:
        raise InputError(f"The shape is one of {listed(SHAPES)}.")
    task = _task(left, right, id_column, attributes)
    known = None if labels is None else task.labels(as_text(labels), "labels", both_classes=False)
    asked = None if pairs is None else task.pairs(as_text(pairs), "pairs")
    request = Request(_engine(engine), seed, Policy(relation, threshold, precision), shape, explain)
    result = request.run(task, known, asked)

    def typed(table: pd.DataFrame) -> pd.DataFrame:
        for side, given in zip(SIDES, (left, left if right is None else right), strict=True):
            records = task.records.get(side, task.records["left"])
            places = records.cells.index.get_indexer(pd.Index(table[f"{side}_id"]))
            table[f"{side}_id"] = _own_ids(given, records.id_column)[places]
        return table

    table = typed(result.table) if shape == "links" else result.table
    review = [] if result.review is None else typed(result.review).to_dict("records")
    table.attrs = {"summary": result.summary, "review": review}
    return table


def suggest(
    left: pd.DataFrame,
    right: pd.DataFrame | None,
    labels: pd.DataFrame,
    *,
    out: str | Path | None = None,
    engine: Any = DEFAULT_ENGINE,
    id_column: str | None = None,
    attributes: Mapping[str, str] | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The repairs to make, in order: `description`, `verdict`, `gain`, `grel` and more.

    `.attrs["findings"]` says what is wrong, and `out` gets the recipe. Test labels are not read.
    """
    task = _task(left, right, id_column, attributes)
    search = Search(task.tables, task.labels(as_text(labels), "labels"), _engine(engine), seed)
    proposals = list(search.run())
    if out:
        proposed.save(Path(out), task, proposals)
    return summary.table(search, proposals)


def _own_ids(table: pd.DataFrame, id_column: str | None) -> "pd.Index[Any]":
    if id_column is None:
        return pd.RangeIndex(1, len(table) + 1)
    if id_column in table.index.names and id_column not in table.columns:
        return table.index.get_level_values(id_column)
    ids: pd.Index[Any] = pd.Index(table.iloc[:, list(map(str, table.columns)).index(id_column)])
    return ids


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


def _engine(engine: Any) -> Engine:
    """From its name, itself, or a scikit-learn classifier."""
    if isinstance(engine, str):
        engine = plugins.load("engine", engine)
    elif not hasattr(engine, "prepare"):
        if not hasattr(engine, "fit"):
            raise InputError("The engine is a name, an Engine or a scikit-learn classifier.")
        engine = Builtin(engine)
    found: Engine = engine
    return found
