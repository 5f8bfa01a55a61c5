"""The panel's forms: setting up a job on a project that has none, and uploading labels."""

import base64
import contextlib
from pathlib import Path

import pandas as pd

from emclean_refine.features.pairing import guess
from emclean_refine.files import reading
from emclean_refine.files.records import ID, Records, find_column, identify
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Attribute, Json, Options, Side, Source
from emclean_refine.openrefine.client import Client
from emclean_refine.store import lock
from emclean_refine.workflow import opening
from emclean_refine.workflow.inputs import Task
from emclean_refine.workflow.job import Job


def uploaded(upload: Json) -> tuple[pd.DataFrame, str]:
    """A file comes as its content, never as a path: the panel may not read the disk."""
    name = str(upload["name"])
    return reading.parse(base64.b64decode(upload["content"]), name, reading.Reading()), name


def proposal(client: Client, project: int, partner: int | None) -> Json:
    """Both projects' columns, with the likely ids and attributes."""
    tables = [client.read(each).text() for each in (project, partner) if each]
    ids = [find_column(table, ID) for table in tables]
    data = [
        table.drop(columns=[column] if column else [])
        for table, column in zip(tables, ids, strict=True)
    ]
    return {
        "columns": {"left": list(tables[0].columns), "right": list(tables[-1].columns)},
        "ids": {"left": ids[0], "right": ids[-1]},
        "attributes": [[a.left, a.right] for a in guess(data[0], data[-1])],
    }


def set_up(
    client: Client, project: int, form: Json, jobs: Path, stack: contextlib.ExitStack
) -> Job:
    """The job that a form describes. It stays locked and open until `stack` closes."""
    projects: dict[Side, int] = {"left": project}
    if form["partner"]:
        projects["right"] = int(form["partner"])
    sources: dict[Side, Source] = {}
    records: dict[Side, Records] = {}
    for side, each in projects.items():
        name = client.find(str(each))[1]
        records[side] = identify(client.read(each).text(), f'Project "{name}"', form["ids"][side])
        sources[side] = Source(each, name, records[side].id_column)
    if not form["attributes"]:
        raise InputError("Choose at least one pair of columns to compare.")
    attributes = [Attribute(*columns) for columns in form["attributes"]]
    task = Task.of(records["left"], records.get("right"), attributes)
    labels = task.labels(*uploaded(form["labels"])) if form["labels"] else None
    budget = float(form["budget"]) if form["budget"] else None
    options = opening.checked(Options(budget), [])
    name = "-".join(map(str, projects.values()))
    folder = jobs / opening.default_folder(f"refine:{name} {sources['left'].name}")
    stack.enter_context(lock.held(folder))
    job = opening.create(folder, client, sources, task, options, client.url)
    stack.callback(job.store.close)
    if labels is not None:
        job.set_labels(labels, None)
    return job
