"""Creating a job, and resuming one."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from emclean_refine.files import labels as label_files
from emclean_refine.files import reading
from emclean_refine.files.records import ID, Records, identify
from emclean_refine.model import plugins
from emclean_refine.model.errors import InputError, JobError, RefineError
from emclean_refine.model.job import Options, Setup, Side, Snapshot, Source, Version
from emclean_refine.openrefine import launcher
from emclean_refine.openrefine.client import Client
from emclean_refine.ranking import evidence
from emclean_refine.ranking.ranker import require_costs
from emclean_refine.store import lock
from emclean_refine.store.database import Store, holds_job
from emclean_refine.store.versions import Versions
from emclean_refine.workflow import identity
from emclean_refine.workflow.inputs import Inputs, Task, project_name
from emclean_refine.workflow.job import Job

SUFFIX = ".emclean"
WORKSPACE = "workspace"

Say = Callable[[str], None]


def default_folder(left: str) -> Path:
    name = project_name(left) or Path(left).stem
    return Path("".join(c if c.isalnum() or c in "-_ ." else "_" for c in name)[:100] + SUFFIX)


@contextlib.contextmanager
def opened(
    folder: Path,
    inputs: Inputs,
    labels: Path | None,
    choices: dict[str, Any],
    say: Say,
    port: int = 0,
) -> Iterator[Job]:
    """The job in `folder`, created if there is none, with its OpenRefine running.

    `choices` holds the options that were given. Bad input is refused before anything is written.
    """
    with contextlib.ExitStack() as stack:

        def connect(url: str | None) -> Client:
            if url:
                (client := Client(url)).version()
                return client
            say("Starting OpenRefine...")
            return stack.enter_context(launcher.running(folder / WORKSPACE, port))

        if holds_job(folder):
            stack.enter_context(lock.held(folder))
            store = stack.enter_context(contextlib.closing(Store(folder)))
            ledger = store.read()
            changed = _compare(folder, ledger.setup, inputs, say)
            options = checked(
                replace(ledger.options, **choices), [a.name for a in ledger.setup.attributes]
            )
            client = connect(inputs.server or ledger.setup.url)
            _require_projects(folder, ledger.setup, inputs, client)
            # The engine may have changed behind its name, as when a file of rules is edited.
            store.set(options=options, standing=None)
            job = Job(store, client)
            say(f"Resuming the job in {folder}. Steps so far: {len(ledger.steps)}.")
            if labels and (digest := reading.digest(labels)) != ledger.labels["digest"]:
                _renew_labels(job, inputs.read_labels(labels), labels, digest, changed, say)
        else:
            task = inputs.task()
            known = task.labels(inputs.read_labels(labels), str(labels)) if labels else None
            options = checked(Options(**choices), [a.name for a in task.tables.attributes])
            if inputs.server:
                Client(inputs.server).version()
            else:
                launcher.find()
                launcher.free_port(port)
            stack.enter_context(lock.held(folder))
            client = connect(inputs.server)
            sources = {side: _source(client, inputs, side, task) for side in task.records}
            job = create(folder, client, sources, task, options, inputs.server, task.ignored)
            stack.callback(job.store.close)
            if labels and known is not None:
                job.set_labels(known, reading.digest(labels))
            say(f"The job is stored in {folder}. Run the same command again to resume it.")
        yield job


def checked(options: Options, attributes: list[str]) -> Options:
    options = replace(options, engine=plugins.anchored(options.engine))
    plugins.load("strategy", options.strategy)
    options.policy  # noqa: B018  (it checks itself)
    evidence.parse(options.measures, attributes)
    require_costs(options.costs, attributes)
    if options.budget is not None and not 0 < options.budget < float("inf"):
        raise InputError("The budget is a number of minutes above 0.")
    return options


def _source(client: Client, inputs: Inputs, side: Side, task: Task) -> Source:
    named, records = inputs.named[side], task.records[side]
    if wanted := project_name(named):
        return Source(*client.find(wanted), records.id_column)
    path, table = Path(named), records.cells
    if records.id_column is None:
        # The numbers stay with their rows through any sort, and the labels fit an export.
        table = table.reset_index(names=ID)
    project = client.create(path.stem, table)
    client.save(project)
    return Source(
        project,
        path.stem,
        records.id_column or ID,
        str(path.resolve()),
        reading.digest(path),
        numbered=records.id_column is None,
        reading={"encoding": inputs.encoding, "separator": inputs.separator},
    )


def create(
    folder: Path,
    client: Client,
    sources: dict[Side, Source],
    task: Task,
    options: Options,
    url: str | None,
    ignored: dict[Side, list[str]],
) -> Job:
    """A job without labels on projects that hold the task's tables. The caller holds its lock."""
    if len({source.project for source in sources.values()}) < len(sources):
        raise InputError("Both tables are the same project. Name it once to find its duplicates.")
    sheets = {side: client.read(source.project) for side, source in sources.items()}
    versions: dict[Side, Version] = {}
    for side, sheet in sheets.items():
        records = identify(sheet.text(), sources[side].name, sources[side].id_column)
        _require_same(records, task.records[side])
        origins = {name: name for name in sheet.columns}
        versions[side] = Version(list(records.cells.index), sheet.columns, origins)
    columns = {side: list(sheet.columns) for side, sheet in sheets.items()}
    setup = Setup(sources, list(task.tables.attributes), columns, url, ignored)
    heads = {side: sheet.history.head for side, sheet in sheets.items()}
    store = Store(folder)
    with store.creating():
        for side, version in versions.items():
            Versions(store).put(side, heads[side], version)
        store.put(Snapshot(0, heads, 0.0, identity.attributes(setup, versions)))
        store.set(
            setup=setup,
            options=options,
            pasts={side: sheet.history.past for side, sheet in sheets.items()},
            clock={"spent": 0.0, "paused": False},
            labels={"revision": 0, "digest": None},
            standing=None,
        )
    return Job(store, client)


def _require_same(found: Records, expected: Records) -> None:
    if not found.cells.index.equals(expected.cells.index) or set(expected.data) - set(found.data):
        raise RefineError(f"The project {found.name} changed while it was being read. Try again.")


def _compare(folder: Path, setup: Setup, inputs: Inputs, say: Say) -> list[Source]:
    """Refuse inputs that are not this job's; return the sources whose file has changed."""
    changed = []
    paths = {s: None if project_name(n) else Path(n) for s, n in inputs.named.items()}
    if paths.keys() != setup.sources.keys():
        raise _other_job(folder, setup)
    for side, source in setup.sources.items():
        if (path := paths[side]) is None:
            continue
        same_place = str(path.resolve()) == source.path
        if same_place and not path.exists():
            say(f"{path} is gone. The job goes on with the table in its project.")
        elif reading.digest(path) != source.digest:
            if not same_place:
                raise _other_job(folder, setup)
            changed.append(source)
            say(
                f"{path} has changed since this job began. The job goes on with the table as it "
                "was; to work on the new file, start another job with --job."
            )
    if inputs.attributes and list(inputs.attributes) != setup.attributes:
        raise JobError(f"The job in {folder} has other attributes. Start another job with --job.")
    return changed


def _require_projects(folder: Path, setup: Setup, inputs: Inputs, client: Client) -> None:
    projects = client.projects()
    for side, source in setup.sources.items():
        if source.project not in projects:
            raise JobError(
                f'OpenRefine at {client.url} lacks "{source.name}", a project of the job in '
                f"{folder}. Use the OpenRefine that has it, or start another job with --job."
            )
        names = (None, str(source.project), source.name, projects[source.project])
        if project_name(inputs.named[side]) not in names:
            raise _other_job(folder, setup)


def _other_job(folder: Path, setup: Setup) -> JobError:
    tables = " and ".join(s.path or f"refine:{s.name}" for s in setup.sources.values())
    return JobError(f"The job in {folder} is for {tables}. Name another folder with --job.")


def _renew_labels(
    job: Job, table: pd.DataFrame, path: Path, digest: str, changed: list[Source], say: Say
) -> None:
    if any(source.numbered for source in changed):
        say(
            f"{path} has changed too, and its row numbers may no longer fit this job's records. "
            "The job keeps the labels that it had."
        )
    else:
        job.set_labels(fitting_labels(job, table, str(path)), digest)
        say(f"{path} has changed since it was last read. The job now uses its labels.")


def fitting_labels(job: Job, table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Labels checked against the records that the job began with, or has now."""
    first = job.ledger.snapshots[0]
    ids = {side: {*job.version(side, first).ids, *job.version(side).ids} for side in first.heads}
    return label_files.check(table, name, ids["left"], ids.get("right"))
