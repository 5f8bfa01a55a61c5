import pytest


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
