"""OpenRefine's HTTP API, with its habits smoothed over.

It sends errors as HTTP 200, voids tokens on a restart, answers "ok" to operations that it skipped,
and serves rows while they are changing. Nothing above this module needs to know.
"""

import contextlib
import csv
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import requests

from emclean_refine.model.errors import RefineError, UnreachableError, listed
from emclean_refine.model.job import Cell, Json, cell_text

ALL_ROWS: Json = {"facets": [], "mode": "row-based"}
IMPORT_OPTIONS = {
    "encoding": "UTF-8",
    "separator": ",",
    "headerLines": 1,
    "guessCellValueTypes": False,
    "trimStrings": False,
    "storeBlankRows": True,
}
TIMEOUT = (3, 600)  # seconds to connect, and to answer
PAGE = 100_000
READ_TRIES = 20
LIST_TRIES = 5
FORM_BYTES = 2**20  # that OpenRefine takes by default
COPY_NAME = "emclean-refine scratch copy of {}"


class RefusedError(RefineError):
    """OpenRefine answered a command with an error."""


class DeletedError(RefineError):
    """A project is no longer there."""


@dataclass(frozen=True)
class History:
    past: list[Json]  # id and description, oldest first
    future: list[Json]  # what was undone, the next to redo first

    @property
    def done(self) -> list[int]:
        return [entry["id"] for entry in self.past]

    @property
    def undone(self) -> list[int]:
        return [entry["id"] for entry in self.future]

    @property
    def head(self) -> int:
        return int(self.past[-1]["id"]) if self.past else 0


@dataclass(frozen=True)
class Sheet:
    """A project's cells together with the history that produced them."""

    history: History
    operations: list[Json | None]  # one for each past entry; a hand edit has none
    columns: dict[str, list[Cell]]
    rows: int

    def text(self) -> pd.DataFrame:
        return text_frame(self.columns)


def text_frame(columns: dict[str, list[Cell]], ids: list[str] | None = None) -> pd.DataFrame:
    texts = {name: _texts(cells) for name, cells in columns.items()}
    return pd.DataFrame(texts, None if ids is None else pd.Index(ids, dtype=object), dtype=object)


def _texts(cells: list[Cell]) -> list[str]:
    texts = [cell if isinstance(cell, str) else cell_text(cell) for cell in cells]
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:  # GREL counts in UTF-16, and can cut a character in half
        return [text.encode(errors="replace").decode() for text in texts]
    return texts


def imported(text: str) -> str:
    """A text as a project gets it. Older releases make each line end a line feed, so we do too."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Client:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        self._session = requests.Session()
        self._session.trust_env = False  # the user's tables must not travel through a proxy
        # Newer releases compress their answers, which on loopback only takes time.
        self._session.headers["Accept-Encoding"] = "identity"
        self._token = ""

    def project_url(self, project: int) -> str:
        return f"{self.url}/project?project={project}"

    def version(self) -> str:
        try:
            return str(self.get("get-version")["version"])
        except UnreachableError:
            raise
        except (RefineError, KeyError) as error:
            raise RefineError(f"Something other than OpenRefine answers at {self.url}.") from error

    def projects(self) -> dict[int, str]:
        found = self.get("get-all-project-metadata")["projects"]
        return {int(project): about["name"] for project, about in found.items() if about}

    def find(self, wanted: str) -> tuple[int, str]:
        """The id and name of the project with that id or name."""
        projects = self.projects()
        found = [item for item in projects.items() if str(item[0]) == wanted]
        found = found or [item for item in projects.items() if item[1] == wanted]
        if len(found) > 1:
            raise RefineError(
                f'{len(found)} projects are named "{wanted}". '
                f"Name one by its id: {listed(f'refine:{project}' for project, _ in found)}."
            )
        if not found:
            held = listed(projects.values()) or "none"
            raise RefineError(f'OpenRefine at {self.url} has no project "{wanted}". It has {held}.')
        return found[0]

    def history(self, project: int) -> History:
        answer = self._listing("get-history", project)
        return History(answer["past"], answer["future"])

    def _listing(self, command: str, project: int) -> Json:
        """OpenRefine fails to list a history that grows meanwhile, so it is asked again."""
        for _ in range(LIST_TRIES - 1):
            with contextlib.suppress(RefusedError):
                return self.get(command, project)
        return self.get(command, project)

    def operations(self, project: int) -> list[Json | None]:
        return [e.get("operation") for e in self._listing("get-operations", project)["entries"]]

    def read(self, project: int) -> Sheet:
        """A project at one moment. A read that overlaps a change is made again."""
        for _ in range(READ_TRIES):
            history, failure = self.history(project), None
            try:
                rows, columns = self.select(project, ALL_ROWS)
            except RefusedError as error:
                failure = error
            # Cells change before the history says so. This call alone waits for a change to end.
            operations = self.operations(project)
            if self.history(project) == history:
                if failure:
                    raise failure
                return Sheet(history, operations, columns, len(rows))
        raise RefineError("The project keeps changing while it is being read.")

    def columns(self, project: int) -> dict[str, int]:
        """Each column's name and cell index."""
        model = self.get("get-models", project)["columnModel"]["columns"]
        return {column["name"]: column["cellIndex"] for column in model}

    def select(self, project: int, engine: Json) -> tuple[list[int], dict[str, list[Cell]]]:
        """The positions and the cells of the rows that the facets choose."""
        indexes = self.columns(project)
        positions: list[int] = []
        columns: dict[str, list[Cell]] = {name: [] for name in indexes}
        start = 0
        while True:
            page = self.post("get-rows", project, start=start, limit=PAGE, engine=engine)
            positions += [row["i"] for row in page["rows"]]
            rows = [row["cells"] for row in page["rows"]]
            for name, at in indexes.items():
                columns[name] += [row[at] if at < len(row) else None for row in rows]
            if len(positions) >= page["filtered"] or not rows:
                return positions, columns
            # From OpenRefine 3.9 `start` is a position, and before it a count of chosen rows.
            start = page.get("nextPageStart") or len(positions)

    def create(self, name: str, table: pd.DataFrame) -> int:
        text = table.to_csv(index=False, quoting=csv.QUOTE_ALL, lineterminator="\n")
        content = imported(text).encode()
        form = {"format": "text/line-based/*sv", "options": json.dumps(IMPORT_OPTIONS)}
        return self._upload("create-project-from-upload", name, ("table.csv", content), form)

    @contextlib.contextmanager
    def copied(self, project: int) -> Iterator[int]:
        """A copy of a project with its history, deleted when the block ends."""
        archive = "copy.tar.gz", self._export(project)
        copy = self._upload("import-project", COPY_NAME.format(project), archive, {})
        try:
            yield copy
        finally:
            self.delete(copy)

    def discard_copies(self, project: int) -> None:
        """Those that a killed run had no time to delete."""
        for copy, name in self.projects().items():
            if name == COPY_NAME.format(project):
                self.delete(copy)

    def _upload(self, command: str, name: str, file: tuple[str, bytes], form: Json) -> int:
        self._renew_token()
        response = self._send(
            "POST",
            f"command/core/{command}",
            params={"csrf_token": self._token},
            files={"project-file": file},
            data={"project-name": name, **form},
        )
        found = parse_qs(urlsplit(response.headers.get("Location", "")).query).get("project")
        # A failed import can redirect too.
        if not found or not self.columns(int(found[0])):
            raise RefineError(
                f"OpenRefine could not import {name}. It may need more memory or, as newer "
                "releases do, refuse a cell of over a million characters."
            )
        return int(found[0])

    def delete(self, project: int) -> None:
        self.post("delete-project", project)

    def save(self, project: int) -> None:
        """Make OpenRefine write a project to disk now, which only an export does."""
        self._export(project)

    def _export(self, project: int) -> bytes:
        self._renew_token()
        params = {"project": project, "csrf_token": self._token}
        return self._send("POST", "command/core/export-project/saved.tar.gz", params=params).content

    def parse(self, project: int, expression: str) -> None:
        """Refuse an expression that does not parse, which `apply` would take for a no-op."""
        self.post("preview-expression", project, cellIndex=-1, rowIndices=[], expression=expression)

    def apply(self, project: int, operation: Json) -> Json:
        """Apply one operation and return its history entry."""
        self.settle(project)
        before = set(self.history(project).done)
        self.post("apply-operations", project, operations=[operation])
        self.settle(project)
        past = self.history(project).past
        added = [at for at, entry in enumerate(past) if entry["id"] not in before]
        if len(added) > 1:  # the user changed something at the same moment
            applied = self.operations(project)
            added = [
                at
                for at in added
                if all(
                    (applied[at] or {}).get(key) == operation.get(key)
                    for key in ("op", "columnName", "expression")
                )
            ]
        if not added:
            raise RefineError(f"OpenRefine skipped the operation {operation['op']}.")
        return past[added[0]]

    def edit(self, project: int, row: int, column: str, cell: Cell) -> None:
        """Set one cell, as a user does by hand."""
        kinds = {bool: "boolean", int: "number", float: "number", dict: "date"}
        at, kind = self.columns(project)[column], kinds.get(type(cell), "text")
        self.post("edit-one-cell", project, row=row, cell=at, value=cell_text(cell), type=kind)

    def mark(self, project: int, row: int, mark: str) -> None:
        """Star, unstar, flag or unflag one row, as a user does by hand."""
        field = "starred" if mark.endswith("star") else "flagged"
        self.post("annotate-one-row", project, row=row, **{field: not mark.startswith("un")})

    def undo(self, project: int, entries: list[int]) -> bool:
        """Undo these entries if they are the last ones done. True if none of them is done now."""
        history = self.history(project)
        if entries and history.done[-len(entries) :] == entries:
            known = {*history.done, *history.undone}
            history = self.go_to(project, [0, *history.done][-len(entries) - 1])
            # No call is conditional, so the user's newest change may have been undone with these.
            if history.undone and history.undone[-1] not in known:
                history = self.go_to(project, history.undone[-1])
        return set(entries).isdisjoint(history.done)

    def redo(self, project: int, entries: list[int]) -> bool:
        """Redo these entries if they are the next to redo. True if all of them are done now."""
        history = self.history(project)
        if history.undone[: len(entries)] == entries:
            history = self.go_to(project, entries[-1])
        return set(entries).issubset(history.done)

    def go_to(self, project: int, entry: int) -> History:
        """Undo or redo until `entry` is the last one done; 0 undoes all."""
        self.post("undo-redo", project, lastDoneID=entry)
        self.settle(project)
        return self.history(project)

    def settle(self, project: int) -> None:
        """Wait until the project has no operation running."""
        deadline = time.monotonic() + TIMEOUT[1]
        while self.get("get-processes", project)["processes"]:
            if time.monotonic() > deadline:
                raise RefineError("OpenRefine is still busy with a long operation.")
            time.sleep(0.02)

    def get(self, command: str, project: int | None = None) -> Json:
        response = self._send("GET", f"command/core/{command}", params={"project": project})
        return self._answer(response, command, project)

    def post(self, command: str, project: int | None = None, **form: Any) -> Json:
        """A core command or, where `command` has a slash, any path."""
        path = command if "/" in command else f"command/core/{command}"
        data = {k: v if isinstance(v, str) else json.dumps(v) for k, v in form.items()}

        def send() -> requests.Response:
            params = {"project": project, "csrf_token": self._token}
            return self._send("POST", path, params=params, data=data)

        if not self._token:
            self._renew_token()
        response = send()
        if len(response.content) < 500 and b"csrf_token" in response.content:
            self._renew_token()
            response = send()
        if response.status_code == 500 and len(response.request.body or "") > FORM_BYTES:
            raise RefineError(
                f"OpenRefine refused {command}, perhaps because it is over 1 MiB. "
                "Raise REFINE_MAX_FORM_CONTENT_SIZE in its refine.ini."
            )
        return self._answer(response, command, project)

    def _renew_token(self) -> None:
        self._token = self.get("get-csrf-token")["token"]

    def _send(self, method: str, path: str, **request: Any) -> requests.Response:
        # The time to connect also bounds the sending of the whole body.
        timeout = TIMEOUT[1] if "files" in request else TIMEOUT
        try:
            return self._session.request(
                method, f"{self.url}/{path}", timeout=timeout, allow_redirects=False, **request
            )
        except ValueError as error:
            raise RefineError(
                f'"{self.url}" is not an address like http://127.0.0.1:3333.'
            ) from error
        except requests.RequestException as error:
            raise UnreachableError(
                f"OpenRefine does not answer at {self.url}. Start it, or name another with --url."
            ) from error

    def _answer(self, response: requests.Response, command: str, project: int | None) -> Json:
        if response.status_code == 503:
            raise UnreachableError(f"OpenRefine at {self.url} is starting or stopping.")
        try:
            hook = _unwrapped if command == "get-rows" else None
            answer = json.loads(response.content, object_hook=hook) if response.ok else None
        except ValueError:
            answer = None
        if isinstance(answer, dict) and "error" not in (answer.get("code"), answer.get("status")):
            return answer
        if project is not None and project not in self.projects():
            raise DeletedError(f"OpenRefine at {self.url} has no project {project} any more.")
        cause = (
            answer.get("message") if isinstance(answer, dict) else f"HTTP {response.status_code}"
        )
        raise RefusedError(f"OpenRefine refused {command}: {cause}")


def _unwrapped(item: Json) -> Any:
    """A plain cell's value. Dropping its wrapper during the parse halves the time of a read."""
    return item["v"] if "v" in item and "t" not in item else item
