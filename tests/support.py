"""A user's hands: on OpenRefine, on a job, and on the command line."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

from emclean_refine.openrefine.client import ALL_ROWS
from emclean_refine.workflow import loop, opening
from emclean_refine.workflow.clock import Clock
from emclean_refine.workflow.inputs import Inputs
from emclean_refine.workflow.measuring import Measurer
from emclean_refine.workflow.summary import summary

STRIP_NOTES = r'value.replace(/\[.*?\]/, "").trim()'
RUIN = '"x"'
AWKWARD = 'it\'s "x"\\/y'
MARKUP = "<img src=x onerror=alert(1)>"


def until(probe, seconds=60):
    """The first true result of `probe`."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def panel_url(refine, project):
    token = refine.get("get-csrf-token")["token"]
    return f"{refine.url}/extension/emclean/call?project={project}&csrf_token={token}"


def call(refine, project, action, **details):
    """What the panel of that project gets for a click."""
    return requests.post(panel_url(refine, project), json={"action": action, **details}).json()


def where(column, *values):
    selection = [{"v": {"v": value, "l": value}} for value in values]
    facet = {"type": "list", "name": column, "columnName": column, "expression": "value"}
    return {"facets": [{**facet, "selection": selection}], "mode": "row-based"}


class Project:
    def __init__(self, client, project):
        self.client, self.id = client, project

    def do(self, op, rows=ALL_ROWS, **details):
        return self.client.apply(self.id, {"op": f"core/{op}", "engineConfig": rows, **details})

    def transform(self, column, expression, rows=ALL_ROWS):
        details = {"expression": f"grel:{expression}", "onError": "keep-original"}
        return self.do("text-transform", rows, columnName=column, **details)

    def add_column(self, name, base, expression):
        details = {"expression": f"grel:{expression}", "onError": "set-to-blank"}
        self.do(
            "column-addition",
            baseColumnName=base,
            newColumnName=name,
            columnInsertIndex=1,
            **details,
        )

    def sort(self, column):
        order = {"column": column, "valueType": "string", "reverse": True}
        criteria = [{**order, "blankPosition": 2, "errorPosition": 1}]
        self.do("row-reorder", mode="row-based", sorting={"criteria": criteria})

    def edit(self, row, column, value):
        self.client.edit(self.id, row, column, value)

    def star(self, row):
        self.client.mark(self.id, row, "star")

    def starred(self):
        rows = self.client.post("get-rows", self.id, start=0, limit=1000)["rows"]
        return [row["i"] for row in rows if row["starred"]]

    def undo(self, count=1):
        self.client.go_to(self.id, [0, *self.history().done][-1 - count])

    def redo(self):
        self.client.go_to(self.id, self.history().undone[0])

    def history(self):
        return self.client.history(self.id)

    def cells(self):
        return self.client.read(self.id).columns

    def by_id(self, column):
        cells = self.cells()
        return dict(zip(cells["id"], cells[column], strict=True))


class Session:
    """A job that polls and measures only when told to."""

    def __init__(self, client, folder, files, choices):
        *tables, labels = files
        self.said, self.now = [], 0.0
        self._stack = contextlib.ExitStack()
        inputs = Inputs(*map(str, tables), url=client.url)
        self.job = job = self._stack.enter_context(
            opening.opened(folder, inputs, labels, choices, self.said.append)
        )
        job.clock = Clock(job.ledger.clock, job.ledger.options.budget, lambda: self.now)
        self.measurer = Measurer(job)
        self.left = Project(client, job.project("left"))
        self.right = Project(client, job.project(job.ledger.side("right")))
        self.first = self.poll()

    def poll(self):
        for _ in range(2):  # a verdict may call for a rollback, which is then measured
            loop.tick(self.job)
            self.measurer.catch_up()
        return summary(self.job.ledger)

    def close(self):
        self._stack.close()


class Process:
    def __init__(self, words, folder):
        logs = Path(tempfile.mkdtemp(dir=folder))
        self._out, self._err = logs / "out", logs / "err"
        with self._out.open("w") as out, self._err.open("w") as err:
            command = [sys.executable, "-m", "emclean_refine", *map(str, words)]
            self.process = subprocess.Popen(command, cwd=folder, stdout=out, stderr=err)

    def _await(self, probe):
        until(lambda: probe() or self.process.poll() is not None, 120)
        assert probe(), self.stderr

    @property
    def stderr(self):
        return self._err.read_text()

    @property
    def address(self):
        self._await(lambda: self._out.read_text().endswith("\n"))
        return self._out.read_text().strip()

    def says(self, text):
        self._await(lambda: text in self.stderr)

    def close(self):
        self.process.terminate()
        return self.process.wait(120)
