"""The panel's forms: setting up a job on a project that has none, and uploading labels."""

import base64
import contextlib
from pathlib import Path

import pandas as pd

from emclean_refine.engines import rules
from emclean_refine.features.pairing import guess
from emclean_refine.files import reading, writing
from emclean_refine.files.records import ID, Records, find_column, identify
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.job import SIDES, Attribute, Json, Options, Side, Source
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.linking import WRITTEN
from emclean_refine.openrefine.client import Client
from emclean_refine.store import lock
from emclean_refine.workflow import opening
from emclean_refine.workflow.inputs import Task
from emclean_refine.workflow.job import Job

ENGINES = ["builtin", "magellan", "magellan:mean", "rules"]


def uploaded(upload: Json) -> tuple[pd.DataFrame, str]:
    """A file comes as its content, never as a path: the panel may not read the disk."""
    name = str(upload["name"])
    return reading.parse(base64.b64decode(upload["content"]), name, reading.Reading()), name


def proposal(client: Client, project: int, partner: int | None) -> Json:
    """Both projects' columns, with the likely ids and attributes."""
    tables = [client.read(each).text() for each in (project, partner) if each]
    ids = [find_column(table, ID) for table in tables]
    data = [Records("", table, column).data for table, column in zip(tables, ids, strict=True)]
    return {
        "columns": {"left": list(tables[0].columns), "right": list(tables[-1].columns)},
        "ids": {"left": ids[0], "right": ids[-1]},
        "attributes": [[a.left, a.right] for a in guess(data[0], data[-1])],
        "ignored": {"left": [], "right": []},
        "engines": ENGINES,
    }


def pairing(job: Job, ledger: Ledger) -> Json:
    """A job's columns and attributes, in the form of a proposal."""
    columns, ids, ignored = {}, {}, {}
    for side in SIDES:
        holder = ledger.side(side)
        version = job.version(holder, ledger.latest)
        columns[side] = [name for name in version.columns if not name.startswith(WRITTEN)]
        ids[side] = version.named(ledger.setup.sources[holder].id_column)
        ignored[side] = [
            n for n in columns[side] if not ledger.setup.compares(holder, version.origins[n])
        ]
    attributes = map(ledger.latest.attribute, ledger.latest.attributes)
    return {
        "columns": columns,
        "ids": ids,
        "attributes": [[a.left, a.right] for a in attributes],
        "ignored": ignored,
    }


def chosen(form: Json) -> tuple[list[Attribute], dict[Side, list[str]]]:
    """The attributes that a form pairs, and the columns that it leaves out."""
    if not form["attributes"]:
        raise InputError("Choose at least one pair of columns to compare.")
    return [Attribute(*columns) for columns in form["attributes"]], form["ignored"]


def _engine(form: Json, folder: Path) -> str:
    """Only a named engine: the panel may neither start a command nor name a file on the disk."""
    if form["engine"] not in ENGINES:
        raise InputError(f"The panel offers the engines {listed(ENGINES)}.")
    if form["engine"] != "rules":
        return str(form["engine"])
    if not form["rules"]:
        raise InputError("Choose the file with the rules.")
    content = base64.b64decode(form["rules"]["content"])
    rules.parse(content, str(form["rules"]["name"]))
    with writing.replacing(folder / "rules.toml") as draft:
        draft.write_bytes(content)
    return f"rules:{folder / 'rules.toml'}"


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
    attributes, ignored = chosen(form)
    task = Task.of(records["left"], records.get("right"), attributes)
    labels = task.labels(*uploaded(form["labels"]), both_classes=False) if form["labels"] else None
    budget = float(form["budget"]) if form["budget"] else None
    name = "-".join(map(str, projects.values()))
    folder = jobs / opening.default_folder(f"refine:{name} {sources['left'].name}")
    options = opening.checked(Options(budget, engine=_engine(form, folder)), [])
    stack.enter_context(lock.held(folder))
    job = opening.create(folder, client, sources, task, options, client.url, ignored)
    stack.callback(job.store.close)
    if labels is not None:
        job.set_labels(labels, None)
    return job
