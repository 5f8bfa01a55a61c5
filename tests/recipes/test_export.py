import json

import pandas as pd
import pytest

from emclean_refine.openrefine.operations import POSITION, set_cells
from emclean_refine.workflow import interim, rollback
from emclean_refine.workflow.links import JobLinker
from emclean_refine.workflow.writeback import write_back
from tests.recipes.support import TOWNS, live
from tests.support import RUIN, STRIP_NOTES, where

NO_IDS = "title,town\nMill,Harbr\nInn,Harbr\nForge;Smithy,Lea\n"


@pytest.fixture
def small(open_job, write):
    return lambda content: open_job([write("sample.csv", content), None])


def test_kept_steps_of_both_tables_are_exported_and_their_gain_is_measured_anew(
    session, export, replay, books
):
    session.right.transform("title", STRIP_NOTES)
    session.poll()
    session.left.transform("author", RUIN)
    session.poll()
    session.left.undo()
    session.right.transform("year", RUIN)
    rollback.roll_back(session.job, [len(session.poll()["steps"])])
    session.poll()
    session.left.transform("title", STRIP_NOTES, where("year"))
    recipe, status = export(session), session.poll()
    assert [(s["table"], s["attribute"], s["needs"]) for s in recipe["steps"]] == [
        ("right", "title", ["title"]),
        ("left", "title", ["title"]),
    ]
    assert recipe["steps"][0]["effect"]["f1_before"] == session.first["f1"]
    report = json.loads(replay(*books[:2], "--labels", books[2], "--json").stdout)
    assert [s["f1_after"] for s in report["steps"]] == [
        s["effect"]["f1_after"] for s in recipe["steps"]
    ]
    assert (report["f1_start"], report["f1"]) == (session.first["f1"], status["f1"])
    assert "when it was made" in replay(*books[:2], "--labels", books[2], "--dry-run").stdout


def test_a_hand_edit_finds_its_record_by_id_in_another_order(small, export, replayed, write):
    session = small(TOWNS)
    session.left.edit(1, "town", "Harbor")
    [step] = export(session)["steps"]
    assert step["edit"] == {
        "record": {"id": "2"},
        "column": "town",
        "old": "Harbr",
        "new": "Harbor",
    }
    [full] = replayed(write("full.csv", "town,id\nHarbr,2\nHarbr,9\nHarbr,1\n"))
    assert full == [["town", "id"], ["Harbor", "2"], ["Harbr", "9"], ["Harbr", "1"]]


def test_without_ids_a_hand_edit_finds_its_record_by_content(small, export, replayed, write):
    session = small(NO_IDS)
    session.left.edit(1, "town", "Harbor")
    session.left.add_column("first", "town", "value")
    assert '"id"' not in json.dumps(export(session))
    [full] = replayed(write("full.csv", "title,town\nInn,Harbr\nMill,Harbr\n"))
    assert full == [
        ["first", "title", "town"],
        ["Harbor", "Inn", "Harbor"],
        ["Harbr", "Mill", "Harbr"],
    ]


def test_an_edit_whose_record_is_absent_or_differs_is_listed(
    small, export, replay, write, tmp_path
):
    session = small(TOWNS)
    for row in range(3):
        session.left.edit(row, "town", "Harbor")
    export(session)
    result = replay(write("next.csv", "id,town\n2,Port\n3,Lea\n"))
    assert 'the record with id "1" is absent' in result.stdout
    assert 'has "Port" in town, not "Harbr"' in result.stdout
    assert (tmp_path / "out/left.csv").read_text() == "id,town\n2,Port\n3,Harbor\n"


def test_edits_hidden_by_later_work_of_the_same_poll_are_exact(small, export, refine):
    session = small(TOWNS)
    projects = refine.projects()
    session.left.transform("town", "value.toLowercase()")
    session.left.edit(0, "town", "one")
    session.left.edit(0, "town", "two")
    session.left.sort("title")
    session.left.transform("town", RUIN)
    edits = [step["edit"] for step in export(session)["steps"] if "edit" in step]
    assert [(e["record"], e["old"], e["new"]) for e in edits] == [
        ({"id": "1"}, "harbr", "one"),
        ({"id": "1"}, "one", "two"),
    ]
    assert refine.projects() == projects


def test_an_edit_that_cannot_be_told_is_named(small, export, monkeypatch):
    monkeypatch.setattr(interim, "MOST_CELLS", 0)
    session = small(TOWNS)
    session.left.edit(0, "town", "one")
    session.left.transform("town", RUIN)
    recipe = export(session)
    assert len(recipe["steps"]) == 1
    assert "step 1 (Edit single cell on row 1, column town) is left out" in recipe["notes"][0]


def test_a_step_rolled_back_under_later_work_is_left_out(small, export, replayed, tmp_path):
    session = small(NO_IDS)
    session.left.transform("town", RUIN)
    session.poll()
    session.left.edit(0, "town", "Harbor")
    session.left.transform("title", "value.toUppercase()")
    session.poll()
    rollback.roll_back(session.job, [1])
    recipe = export(session)
    assert (len(recipe["steps"]), recipe["notes"]) == (2, [])
    assert replayed(tmp_path / "sample.csv") == [live(session.left, ["id"])]


def test_a_step_that_read_rolled_back_values_is_named(small, export, replay, tmp_path):
    session = small(TOWNS)
    session.left.transform("town", RUIN)
    session.poll()
    session.left.transform("title", "cells.town.value")
    session.poll()
    rollback.roll_back(session.job, [1])
    [note] = export(session)["notes"]
    assert "step 2" in note
    assert "rollback of step 1" in note
    assert note in replay(tmp_path / "sample.csv").stderr


def test_steps_that_rest_on_the_added_numbers_get_their_own(small, export, replayed, tmp_path):
    session = small(NO_IDS)
    cells = {"columnName": "title", "keyColumnName": "id", "separator": ";"}
    session.left.do("multivalued-cell-split", mode="separator", regex=False, **cells)
    session.left.transform("title", "value.toUppercase()")
    session.left.do("multivalued-cell-join", **cells)
    assert '"id"' not in json.dumps(export(session))
    assert replayed(tmp_path / "sample.csv") == [live(session.left, ["id"])]
    session.left.do("row-removal", where("id", "2"))
    assert "picks rows by their number" in export(session)["notes"][0]


def test_a_recipe_is_not_written_over_the_job_or_its_tables(small, cli, tmp_path):
    small(TOWNS)
    for path in ("sample.csv", "job/job.sqlite"):
        result = cli("recipe", "--job", "job", "--out", path)
        assert (result.exit_code, "one of the inputs" in result.stderr) == (2, True)
    assert (tmp_path / "sample.csv").read_text() == TOWNS


def test_an_edit_that_a_rollback_overwrote_does_not_come_back(small, export, replayed, tmp_path):
    session = small(TOWNS)
    session.left.edit(0, "town", "Port")
    session.left.edit(0, "town", "Port")
    session.poll()
    rollback.roll_back(session.job, [1])
    export(session)
    assert replayed(tmp_path / "sample.csv") == [live(session.left)]


def test_cells_that_were_set_by_position_are_left_out(open_job, refine, export):
    project = refine.create("no ids", pd.DataFrame({"town": ["Harbr", "Lea"]}))
    session = open_job([f"refine:{project}", None])
    for operation in set_cells("town", POSITION, {"0": "Harbor", "1": None}):
        refine.apply(project, operation)
    recipe = export(session)
    assert (recipe["steps"], ["by their number" in n for n in recipe["notes"]]) == ([], [True] * 2)


def test_links_written_into_a_project_are_left_out(small, export, replayed, tmp_path):
    session = small(NO_IDS + "Mill,Harbr\n")
    job, left = session.job, session.left
    for _ in range(2):  # the second time replaces the first
        write_back(job, JobLinker(job)(job.ledger), "left", [])
    left.do("column-move", columnName="match: score", index=0)
    left.do("column-rename", oldColumnName="match: cluster", newColumnName="group")
    left.add_column("group copy", "group", "value")
    left.edit(0, "group", "mine")
    left.do("column-move", columnName="town", index=3)
    left.edit(1, "town", "Harbor")
    left.do("row-flag", where("group", "mine"), flagged=True)
    recipe = export(session)
    assert [step["needs"] for step in recipe["steps"]] == [["town"], ["town", "title"]]
    assert ["reads the links" in note for note in recipe["notes"]] == [True, False]
    links = ["id", "match: score", "group", "group copy"]
    assert replayed(tmp_path / "sample.csv") == [live(left, links)]
