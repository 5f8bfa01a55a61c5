"""Writing links into a project, as ordinary history that can be undone and faceted."""

from collections.abc import Iterator, Sequence

import pandas as pd

from emclean_refine.model.errors import JobError, RefineError, UnreachableError, listed
from emclean_refine.model.job import Cell, Json, Side, other
from emclean_refine.model.linking import WRITTEN
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import ALL_ROWS
from emclean_refine.workflow.addressing import row_keys
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.links import Links, records
from emclean_refine.workflow.tracking import follow

BETWEEN = " | "  # the values of several partners


def write_back(job: Job, links: Links, side: Side, columns: Sequence[str]) -> None:
    """Add the partner's id, the score and the chosen columns; within one table, the cluster."""
    follow(job)
    if links.ledger.latest.number != job.ledger.latest.number:
        raise JobError("The tables have just changed. Try again when the links are renewed.")
    linking = links.linking
    found = linking.listed(linking.linked.nonzero()[0]).sort_values(
        "score", ascending=False, kind="stable"
    )
    if linking.roster.all.single:
        cells = _clusters(links, found)
    else:
        partners = records(job, links.ledger)[other(side)].data
        if unknown := [name for name in columns if name not in partners]:
            raise JobError(f"The other table has no column {listed(unknown)}.")
        cells = _partners(found, side, partners[list(columns)])
    # Stored before anything moves, so that a crash leaves no project half written.
    with job.writing() as store:
        store.set(writeback={"side": side, "cells": cells})
    finish(job)


def _partners(
    found: pd.DataFrame, side: Side, partners: pd.DataFrame
) -> dict[str, dict[str, Cell]]:
    own, ids = found[f"{side}_id"].tolist(), found[f"{other(side)}_id"].tolist()

    def gathered(values: Sequence[str]) -> dict[str, Cell]:
        cells: dict[str, list[str]] = {}
        for record, value in zip(own, values, strict=True):
            cells.setdefault(record, []).append(value)
        return {record: BETWEEN.join(each) for record, each in cells.items() if any(each)}

    best: dict[str, Cell] = dict(zip(own[::-1], found["score"].tolist()[::-1], strict=True))
    cells = {"id": gathered(ids), "score": best}
    for name in partners.columns:
        cells[f"{name} column" if name in cells else name] = gathered(
            partners[name].loc[ids].tolist()
        )
    return cells


def _clusters(links: Links, found: pd.DataFrame) -> dict[str, dict[str, Cell]]:
    roster = links.linking.roster
    groups = pd.Series(links.linking.groups, roster.all.left.index)
    groups = groups[groups.duplicated(keep=False)]
    ends = found.melt("score", ["left_id", "right_id"], value_name="record")
    best = ends.groupby("record")["score"].max().reindex(roster.distinct.left.index).fillna(1.0)
    scores = pd.Series(best.to_numpy()[roster.originals], roster.all.left.index).loc[groups.index]
    return {
        name: dict(zip(groups.index, values.tolist(), strict=True))
        for name, values in (("cluster", groups), ("score", scores))
    }


def finish(job: Job) -> None:
    """Carry out a stored write-back, from its start: columns written earlier are replaced."""
    if (plan := job.ledger.writeback) is None:
        return
    follow(job)
    project, made = job.project(plan["side"]), []
    try:
        for operation in _operations(job, plan["side"], plan["cells"]):
            made.append(job.client.apply(project, operation)["id"])
    except UnreachableError:
        raise
    except RefineError as error:
        undone = job.client.undo(project, made)
        job.notice = f"The links could not {'' if undone else 'all '}be written: {error}"
    follow(job)
    with job.writing() as store:
        store.set(writeback=None)


def _operations(job: Job, side: Side, cells: dict[str, dict[str, Cell]]) -> Iterator[Json]:
    version = job.version(side)
    key, keys = row_keys(version, job.ledger.setup.sources[side].id_column)
    kept = [name for name in version.columns if not name.startswith(WRITTEN)]
    for name in version.columns.keys() - kept:
        yield {"op": "core/column-removal", "columnName": name}
    for place, (name, values) in enumerate(cells.items(), len(kept)):
        yield {
            "op": "core/column-addition",
            "engineConfig": ALL_ROWS,
            "baseColumnName": kept[0],
            "newColumnName": WRITTEN + name,
            "columnInsertIndex": place,
            "expression": "grel:null",
            "onError": "set-to-blank",
        }
        keyed = {keys[record]: cell for record, cell in values.items() if record in keys}
        yield from operations.set_cells(WRITTEN + name, key, keyed)
