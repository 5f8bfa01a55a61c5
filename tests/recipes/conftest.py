import json

import pytest

from tests.recipes.support import table


@pytest.fixture
def export(cli, tmp_path):
    """Polls a job and exports its recipe as recipe.json. Gives the file's content."""

    def exported(session, *options):
        session.poll()
        result = cli("recipe", "--job", session.job.store.folder, "--out", "recipe.json", *options)
        assert result.exit_code == 0, result.stderr
        return json.loads((tmp_path / "recipe.json").read_bytes())

    return exported


@pytest.fixture
def replay(cli, refine):
    """Replays recipe.json through the shared server, into `out`."""
    return lambda *words: cli("replay", "recipe.json", *words, "--out", "out", "--url", refine.url)


@pytest.fixture
def replayed(replay, tmp_path):
    """The same where it must succeed. Gives the tables that it wrote, as lists of rows."""

    def tables(*words):
        result = replay(*words)
        assert result.exit_code == 0, result.stderr
        return [table(path) for path in sorted((tmp_path / "out").iterdir())]

    return tables


@pytest.fixture
def operations(write):
    """Writes OpenRefine's own format as recipe.json."""
    return lambda *steps: write("recipe.json", json.dumps(steps))
