"""`match` and `sample` from checked inputs to finished tables, for the command line and Python."""

from dataclasses import dataclass

import pandas as pd

from emclean_refine.files import labels as label_files
from emclean_refine.files.records import ID
from emclean_refine.matching import delivery
from emclean_refine.matching.linker import Linker, judge
from emclean_refine.matching.sampling import sample
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import SIDES, Json, Side
from emclean_refine.model.linking import Policy, Shape
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine
from emclean_refine.workflow.inputs import Task


@dataclass(frozen=True, eq=False)
class Result:
    table: pd.DataFrame
    summary: Json
    review: pd.DataFrame | None = None


@dataclass(frozen=True)
class Request:
    engine: Engine
    seed: int
    policy: Policy
    shape: Shape
    explain: bool

    def run(
        self,
        task: Task,
        labels: pd.DataFrame | None,
        asked: pd.DataFrame | None,
        progress: Progress = SILENT,
    ) -> Result:
        tables, labels = task.tables, label_files.none() if labels is None else labels
        if self.shape != "links" and (self.explain or asked is not None):
            raise InputError("Given pairs and explanations come as links, in no other shape.")
        summary: Json = {"attributes": [[a.left, a.right] for a in tables.attributes]}
        linker, review = None, None
        if asked is None or self.explain:
            linker = Linker(
                tables, labels, self.engine, self.seed, self.policy.relation, asked, progress
            )
        if linker and asked is None:
            linking = linker.link(labels, self.policy)
            table, review = delivery.deliver(linking, task.records, self.shape), linking.review()
            summary |= linking.summary() | linker.blocked() | {"inferred": not self.policy.relation}
        elif asked is not None:
            table = judge(tables, labels, asked, self.engine, self.seed, self.policy, progress)
            summary |= {"links": len(table), "pairs": len(asked)}
        if linker and self.explain:
            table = table.join(linker.explain(table, labels).add_prefix("weight_"))
        return Result(table, summary, review)


def sampled(
    task: Task, table: pd.DataFrame | None, name: str, rows: int, seed: int, progress: Progress
) -> dict[str, pd.DataFrame]:
    """`left`, and any `right` and `labels`. Rows keep their order and their cells.

    Where a table has no ids its rows are numbered anew, and the labels with them.
    """
    named = label_files.none() if table is None else task.pairs(table, name).assign(label=True)
    kept = sample(task.tables, named, rows, seed, progress)
    parts: dict[str, pd.DataFrame] = {}
    for side, records in task.records.items():
        parts[side] = records.cells[records.cells.index.isin(kept[side])]
    if table is None:
        return parts
    labels = label_files.standard(table, name, *task.ids)
    for side in SIDES:
        holder: Side = side if side in parts else "left"
        if task.records[holder].id_column is None:
            labels[f"{side}_{ID}"] = (
                parts[holder].index.get_indexer(pd.Index(labels[f"{side}_{ID}"])) + 1
            ).astype(str)
    return parts | {"labels": labels}
