"""Real parts, shared by the suite. A missing OpenRefine or browser is a failure, not a skip."""

import contextlib

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings

from emclean_refine import demo
from emclean_refine.bridge.service import Bridge
from emclean_refine.cli import main
from emclean_refine.openrefine import launcher
from tests.browser import Panel, chromium
from tests.support import Process, Session

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def refine(tmp_path_factory):
    with launcher.running(tmp_path_factory.mktemp("work space")) as client:
        yield client


@pytest.fixture(scope="session")
def books(tmp_path_factory):
    """The demo's left table, right table and labels, as files."""
    return demo.write(tmp_path_factory.mktemp("books"))


@pytest.fixture
def frames(books):
    return [pd.read_csv(path, dtype=str, keep_default_na=False) for path in books]


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or a DataFrame to a file, and gives its path."""

    def to_file(name, content):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return to_file


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def spawn(tmp_path):
    """Starts the real command as a process of its own, and ends it after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *words: stack.enter_context(contextlib.closing(Process(words, tmp_path)))


@pytest.fixture
def open_job(refine, books, tmp_path):
    """Opens a job on the real server, in this process, with a clock that the test moves."""
    with contextlib.ExitStack() as stack:

        def opened(files=books, **choices):
            session = Session(refine, tmp_path / "job", files, choices)
            return stack.enter_context(contextlib.closing(session))

        yield opened


@pytest.fixture
def session(open_job):
    return open_job()


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_panel(browser):
    """Opens a project's page. Any script error or alert on it fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    panels = []

    def opened(address):
        panels.append(Panel(context, address))
        return panels[-1]

    yield opened
    context.close()
    assert [fault for panel in panels for fault in panel.faults] == []


@pytest.fixture
def bridge(session):
    with Bridge(session.job.client.url, session.said.append) as served:
        served.add(session.job)
        assert served.announce()
        yield served
