import pytest

from tests.browser import Panel, chromium


@pytest.fixture(scope="package")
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
def clean(spawn, open_panel, refine, books):
    """Runs `clean` against the shared server, and opens its panel."""

    def running(files=books, *options):
        labels = ["--labels", files[-1]] if files[-1] else []
        command = spawn(
            "clean",
            *files[:-1],
            *labels,
            "--url",
            refine.url,
            "--no-browser",
            "--job",
            "job",
            *options,
        )
        return open_panel(command.address)

    return running
