"""One bridge for one OpenRefine: its jobs, and the answers that their panels get."""

import contextlib
import secrets
import threading
import time
from pathlib import Path
from types import TracebackType
from typing import NoReturn

from emclean_refine.bridge import actions, forms, pipelines, server
from emclean_refine.bridge.runner import Runner
from emclean_refine.bridge.view import view
from emclean_refine.model.errors import EmcleanError, JobError
from emclean_refine.model.job import Json, Side
from emclean_refine.openrefine import extension
from emclean_refine.openrefine.client import Client
from emclean_refine.recipes import export
from emclean_refine.store import lock
from emclean_refine.store.database import Store
from emclean_refine.workflow import recovery
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.opening import SUFFIX, Say

ANNOUNCE_SECONDS = 2
NEWS_SECONDS = 2  # that a panel's request waits for a change


class Bridge:
    """With a folder for `jobs` it serves every project of the server, and sets up new jobs."""

    def __init__(self, url: str, say: Say, jobs: Path | None = None, port: int = 0) -> None:
        self._url, self._terminal, self._jobs = url, say, jobs
        self._panel = extension.version()  # of the extension, as it last said
        self._client = Client(url)
        self._token = secrets.token_urlsafe(32)
        self._projects: dict[int, tuple[Runner, Side]] = {}
        self._setting_up = threading.Lock()
        self._stack = contextlib.ExitStack()
        app = server.application(self._token, self.answer)
        self.port = self._stack.enter_context(server.serving(app, port))

    def __enter__(self) -> "Bridge":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._stack.close()

    def _say(self, message: str) -> None:
        with contextlib.suppress(OSError):  # a log on a full disk must not end the job
            self._terminal(message)

    def add(self, job: Job) -> None:
        runner = Runner(job, self._say)
        self._stack.callback(runner.stop)
        for side, source in job.ledger.setup.sources.items():
            self._projects[source.project] = runner, side

    def resume_jobs(self) -> None:
        """Run each stored job whose projects this server has."""
        projects = self._client.projects()
        for folder in sorted(self._jobs.glob(f"*{SUFFIX}") if self._jobs else []):
            try:
                store = self._stack.enter_context(contextlib.closing(Store.existing(folder)))
                if all(s.project in projects for s in store.read().setup.sources.values()):
                    self._stack.enter_context(lock.held(folder))
                    store.set(standing=None)  # another release or other rules may have made it
                    self.add(Job(store, Client(self._url)))
                    self._say(f"Resuming the job in {folder}.")
            except EmcleanError as error:
                self._say(str(error))

    def announce(self) -> bool:
        """Tell the extension where to send the panels' calls. False if it is not loaded."""
        projects = [*map(str, self._projects), *([extension.ANY_PROJECT] if self._jobs else [])]
        found = extension.announce(self._client, self.port, self._token, projects)
        if found is None:
            return False
        if found.version != self._panel and (problem := extension.mismatch(found.version)):
            self._say(problem)
        self._panel = found.version
        if found.taken:
            raise JobError(f"Another bridge serves these projects at {self._url}. Stop it first.")
        return True

    def run(self) -> NoReturn:
        while True:
            time.sleep(ANNOUNCE_SECONDS)
            with contextlib.suppress(EmcleanError):
                self.announce()

    def answer(self, project: int, call: Json) -> Json:
        if call["action"] == "ping":
            return {}
        # A page that was open during an upgrade still runs the old panel.
        if problem := extension.mismatch(self._panel, call.get("version", self._panel)):
            return {"mode": "mismatch", "notice": problem}
        if call["action"] in pipelines.ACTIONS:
            return pipelines.ACTIONS[call["action"]](Client(self._url), project, call)
        if project not in self._projects:
            return self._answer_without_job(project, call)
        runner, side = self._projects[project]
        job = runner.job
        if call["action"] not in ("state", "nudge", "browse", "download"):
            recovery.finish(job)
        if call["action"] == "state":
            with job.changed:
                job.changed.wait_for(lambda: job.revision != call.get("revision"), NEWS_SECONDS)
        elif call["action"] == "nudge":
            runner.nudge()
            return {}
        elif call["action"] == "recipe":
            return {"file": export.download(job, call["table"])}
        elif call["action"] == "repair":
            runner.repairs.apply(call["repairs"])
        elif call["action"] in runner.links.actions:
            if own := runner.links.actions[call["action"]](call, side):
                return own
        else:
            actions.perform(job, call)
        return view(runner, side, call.get("tab"))

    def _answer_without_job(self, project: int, call: Json) -> Json:
        if self._jobs is None:
            return {"mode": "down"}
        client = Client(self._url)
        if call["action"] == "propose":
            return forms.proposal(client, project, int(call["partner"] or 0))
        if call["action"] == "set-up":
            with self._setting_up:
                if {project, int(call["partner"] or 0)} & self._projects.keys():
                    raise JobError("One of these projects is in a job already.")
                job = forms.set_up(client, project, call, self._jobs, self._stack)
                self.add(job)
            self._say(f"The new job is stored in {job.store.folder}.")
            return view(*self._projects[project], None)
        free = [
            {"project": each, "name": name}
            for each, name in client.projects().items()
            if each != project and each not in self._projects
        ]
        return {"mode": "set-up", "projects": sorted(free, key=lambda p: str(p["name"]).casefold())}
