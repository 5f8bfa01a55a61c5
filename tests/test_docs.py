import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from emclean_refine.cli import main
from tests import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, True)[1:] for line in lines if line.startswith("emclean-refine ")]


@pytest.fixture
def files(books, cli, tmp_path):
    for path in books:
        shutil.copy(path, tmp_path)


def test_the_reference_is_that_of_the_commands():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run: python -m tests.reference"


@pytest.mark.usefixtures("files")
def test_the_tutorial_runs(cli, spawn, refine, tmp_path):
    for words in commands("docs/tutorial.md"):
        if words[0] == "clean":
            run = spawn(*words, "--url", refine.url, "--no-browser")
            assert (run.address.startswith(refine.url), run.close()) == (True, 0)
        else:
            assert cli(*words).exit_code == 0, words
    assert (tmp_path / "repaired/right.csv").exists()


@pytest.mark.usefixtures("files")
def test_the_python_page_runs():
    code = "".join(blocks("docs/python.md", "python"))
    assert "one-to-one" in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_those_options(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]
    for command, *words in commands(page):
        known = {name for option in main.commands[command].params for name in option.opts}
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known


def test_the_shell_completes_commands():
    asked = {"_EMCLEAN_REFINE_COMPLETE": "bash_complete", "COMP_WORDS": "e rep", "COMP_CWORD": "1"}
    assert CliRunner().invoke(main, env=asked).stdout.split() == ["plain,replay", "plain,report"]


def test_help_and_status_load_no_heavy_library():
    code = "import sys, emclean_refine.cli, emclean_refine.workflow.summary; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pandas", "requests"}.isdisjoint(loaded)
