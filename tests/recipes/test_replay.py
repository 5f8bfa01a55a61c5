import contextlib
import json
import signal

import pandas as pd
import psutil
import pytest

from emclean_refine.files.reading import Reading, read
from emclean_refine.model.errors import RefineError
from emclean_refine.openrefine.client import Client
from emclean_refine.recipes import document
from emclean_refine.recipes.plan import Choices
from emclean_refine.recipes.recipe import Origin, Recipe
from emclean_refine.recipes.replay import Replay
from emclean_refine.workflow.inputs import Inputs
from tests.recipes.support import TIDY, TOWNS, as_csv, live, split, table, transform
from tests.support import AWKWARD, MARKUP, Project, until, where

TIDIED = [["1", "Mill", "HARBR", "007"], ["2", "Inn", "HARBR", "08"], ["3", "Forge", "LEA", "9"]]
SKIPPED = transform("town", "value", {"facets": [{"type": "list", "columnName": "town"}]})
SLOW = transform("title", "value + forRange(0, 300000, 1, n, n.toString().md5()).length()")


@pytest.fixture
def towns(write):
    return write("towns.csv", TOWNS)


@pytest.fixture
def project(refine, towns):
    return Project(refine, refine.create("towns", read(towns, Reading())))


def refused(result, *causes):
    assert result.exit_code == 2, result.output
    for cause in causes:
        assert cause in result.stderr


def test_a_renamed_column_stops_everything_until_it_is_mapped_or_skipped(
    operations, replay, replayed, write, tmp_path
):
    operations(*TIDY)
    path = write("next.csv", TOWNS.replace("town", "place"))
    refused(replay(path), "Nothing was changed", "Step 2", '--map "town=NEW"', "--skip 2")
    assert not (tmp_path / "out").exists()
    assert replayed(path, "--map", "town=place") == [[["id", "title", "place", "code"], *TIDIED]]
    assert replayed(path, "--skip", "2")[0][1] == ["1", "Mill", "Harbr", "007"]


@pytest.mark.parametrize(
    "step",
    [
        transform("title", '"x"', where("place", "Lea")),
        transform("title", 'if(cells["place"].value == "Lea", "x", value)'),
    ],
)
def test_columns_in_facets_and_expressions_are_checked_and_mapped(
    operations, replay, replayed, towns, step
):
    operations(step)
    refused(replay(towns), 'needs the column "place"')
    [rows] = replayed(towns, "--map", "place=town")
    assert [row[1] for row in rows[1:]] == [" Mill ", "Inn", "x"]


def test_a_mapping_follows_a_column_into_its_parts(operations, replayed, write):
    rename = {"op": "core/column-rename", "oldColumnName": "a 2", "newColumnName": "last"}
    operations(split("a"), transform("a 1", "value.toUppercase()"), rename)
    assert replayed(write("t.csv", "b\nx y\n"), "--map", "a=b") == [[["b 1", "last"], ["X", "y"]]]


def test_untouched_cells_come_out_as_they_went_in(operations, replayed, write):
    texts = [" 007 ", "a\r\nb", "a\nb", "c\rd", "\u00a0書庫😀", MARKUP, "=1+1", "", '"\\', "1.50"]
    rows = [["n", AWKWARD, "x\r\ny"], *([f"{n} ", text, text] for n, text in enumerate(texts))]
    order = {"column": "n", "valueType": "string", "reverse": True}
    operations(
        transform("n", "value.trim()"),
        {"op": "core/row-reorder", "mode": "row-based", "sorting": {"criteria": [order]}},
        transform("x\ny", '"new"', where("n", "1")),
    )
    expected = [[n.strip(), a, "new" if n == "1 " else b] for n, a, b in reversed(rows[1:])]
    assert replayed(write("t.csv", as_csv(rows))) == [[rows[0], *expected]]


def test_columns_that_are_new_to_a_recipe_outlive_its_reordering(replayed, write, towns):
    reorder = {"op": "core/column-reorder", "columnNames": ["town", "id"]}
    origin = Origin(columns=["id", "title", "town"])
    write("recipe.json", document.dumps(Recipe.of([("left", reorder, "", None)], {"left": origin})))
    assert replayed(towns)[0][0] == ["town", "id", "code"]


def test_a_dry_run_shows_changes_and_makes_none(operations, replay, project, towns, tmp_path):
    operations(*TIDY, {"op": "core/row-removal", "engineConfig": where("id", "3")})
    projects = project.client.projects()
    assert 'row 1, title: " Mill " -> "Mill"' in replay(towns, "--dry-run").stdout
    steps = json.loads(replay(f"refine:{project.id}", "--dry-run", "--json").stdout)["steps"]
    counts = [(step["changes"]["cells"], step["changes"]["rows_removed"]) for step in steps]
    assert counts == [(1, 0), (3, 0), (1, 0), (0, 1)]
    assert (project.history().past, project.client.projects()) == ([], projects)
    assert not (tmp_path / "out").exists()


def test_code_and_network_need_trust(operations, replay, replayed, towns):
    fetch = {"op": "core/column-addition-by-fetching-urls", "baseColumnName": "town"}
    operations(
        transform("town", "jython:return value.upper()"),
        transform("title", "clojure:value"),
        fetch,
        {"op": "other/upload"},
    )
    refused(replay(towns), "runs Jython", "runs Clojure", "reaches the network", "other/upload")
    [rows] = replayed(towns, "--trust", "--skip", "2", "--skip", "3", "--skip", "4")
    assert rows[1][2] == "HARBR"


def test_a_project_is_changed_step_by_step(operations, replay, project):
    operations(*TIDY)
    assert replay(f"refine:{project.id}").exit_code == 0
    assert (live(project)[1:], len(project.history().past)) == (TIDIED, 3)


@pytest.mark.parametrize(
    ("steps", "cause", "begun"),
    [
        ([transform("town", "value.nonsense()")], "Unknown function", False),
        ([split("code"), transform("code 9", "value")], 'no column "code 9"', False),
        ([SKIPPED], "OpenRefine ", True),  # "skipped" or, in newer releases, "refused"
    ],
)
def test_a_failing_step_leaves_projects_and_files_as_they_were(
    operations, replay, project, towns, tmp_path, steps, cause, begun
):
    operations(TIDY[0], *steps)
    before = live(project)
    refused(replay(f"refine:{project.id}", towns), cause, f"--skip {len(steps) + 1}")
    assert (live(project), project.history().past) == (before, [])
    assert bool(project.history().future) == begun
    assert not (tmp_path / "out").exists()


def test_a_failure_in_one_project_takes_back_the_other(write, replay, project, refine):
    other = refine.create("other", pd.DataFrame({"town": ["x"]}))
    steps = [("left", TIDY[0], "", None), ("right", SKIPPED, "", None)]
    write("recipe.json", document.dumps(Recipe.of(steps)))
    refused(replay(f"refine:{project.id}", f"refine:{other}"), "Step 2")
    assert project.history().past == []


def test_an_edit_during_a_replay_calls_it_off_and_is_not_lost(operations, project):
    def say(message):
        if message.startswith("Step 2"):
            project.edit(0, "town", "mine")

    inputs = Inputs(f"refine:{project.id}", url=project.client.url)
    with pytest.raises(RefineError, match="Someone else changed"):
        Replay(document.load(operations(*TIDY)), inputs, Choices(), say).run(None)
    assert project.history().past == []
    assert "Edit single cell" in project.history().future[-1]["description"]


def test_ctrl_c_puts_a_project_back(operations, spawn, project):
    path = operations(TIDY[0], *[SLOW] * 20)
    command = spawn("replay", path, f"refine:{project.id}", "--url", project.client.url)
    command.says("Step 2 ")
    command.process.send_signal(signal.SIGINT)
    assert command.process.wait(60) == 130
    history = project.history()
    assert (history.past, len(history.future) > 0) == ([], True)


def test_its_own_openrefine_is_gone_afterwards_even_if_an_earlier_run_was_killed(
    operations, spawn, towns, tmp_path
):
    def ended(processes):
        return all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes)

    servers = []
    for ending in (signal.SIGKILL, signal.SIGINT):
        command = spawn("replay", operations(*[SLOW] * 20), towns, "--out", "out")
        command.says("Step 1 ")
        servers += psutil.Process(command.process.pid).children(recursive=True)
        command.process.send_signal(ending)
        command.process.wait(60)
    until(lambda: ended(servers), 5)
    assert len(servers) > 1
    assert not (tmp_path / "out").exists()


def test_a_recipe_without_steps_needs_no_openrefine(operations, cli, towns, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENREFINE_HOME", str(tmp_path))
    assert cli("replay", operations(), towns, towns, "--out", "out").exit_code == 0
    assert table(tmp_path / "out/left.csv") == table(tmp_path / "out/right.csv") == table(towns)


def test_another_executor_takes_the_place_of_openrefine(towns, tmp_path, monkeypatch):
    class Trimmer:
        def __init__(self, frame):
            self.cells = frame.to_dict("list")

        def columns(self):
            return list(self.cells)

        def check(self, operation):
            assert operation["expression"] == "value.trim()"

        def apply(self, operation):
            name = operation["columnName"]
            self.cells = self.cells | {name: [cell.strip() for cell in self.cells[name]]}
            return "Trimmed"

        def read(self):
            return self.cells

    def executor(frames, steps):
        return contextlib.nullcontext({side: Trimmer(frame) for side, frame in frames.items()})

    monkeypatch.setattr(Client, "__init__", None)
    recipe = Recipe.of([("left", TIDY[0], "Trim title", None)])
    Replay(recipe, Inputs(str(towns)), Choices(), print, executor).run(tmp_path / "out")
    assert table(tmp_path / "out/left.csv")[1][1] == "Mill"


def test_one_table_of_two_is_replayed_only_when_asked(write, replay, replayed, towns):
    steps = [("left", TIDY[0], "", None), ("right", TIDY[1], "", None)]
    write("recipe.json", document.dumps(Recipe.of(steps)))
    refused(replay(towns), "Step 2 is for the right table", "--table")
    assert replayed(towns, "--table", "right")[0][1][1:3] == [" Mill ", "HARBR"]


def test_inputs_are_not_overwritten_and_bad_options_are_named(operations, cli, replay, write):
    operations(*TIDY)
    path = write("left.csv", TOWNS)
    refused(cli("replay", "recipe.json", path, "--out", "."), "one of the inputs")
    refused(cli("replay", "recipe.json", path), "--out")
    refused(replay(path, "--skip", "4"), "the recipe has 3 steps")
    refused(replay(path, "--map", "town"), "--map")
    assert path.read_text() == TOWNS
