import random

import pandas as pd
import pytest

import emclean_refine
from emclean_refine.workflow import loop
from tests.support import RUIN, STRIP_NOTES, where


def test_a_transform_is_a_step_whose_f1_is_that_of_a_fresh_evaluation(session, frames):
    session.left.transform("title", STRIP_NOTES)
    [step] = session.poll()["steps"]
    before = emclean_refine.evaluate(*frames)
    after = emclean_refine.evaluate(pd.DataFrame(session.left.cells()), *frames[1:])
    assert (step["f1_before"], step["f1_after"]) == (before.f1, after.f1)
    assert step["expression"] == f"grel:{STRIP_NOTES}"
    mended = before.pairs["wrong"] & ~after.pairs["wrong"]
    assert step["fixed"] == before.pairs[mended][["left_id", "right_id"]].to_numpy().tolist()
    assert len(step["broken"]) == (after.pairs["wrong"] & ~before.pairs["wrong"]).sum()


def test_undo_and_redo_are_steps(session):
    session.left.transform("title", STRIP_NOTES)
    cleaned = session.poll()["f1"]
    session.left.undo()
    status = session.poll()
    assert (status["f1"], status["steps"][0]["state"]) == (session.first["f1"], "undone")
    session.left.redo()
    status = session.poll()
    assert [step["kind"] for step in status["steps"]] == ["operation", "undo", "redo"]
    assert (status["f1"], status["steps"][0]["state"]) == (cleaned, "kept")


def test_steps_of_one_poll_are_measured_together(session):
    session.left.transform("title", STRIP_NOTES)
    session.left.edit(0, "author", "Nobody")
    session.left.star(3)
    merge = [{"from": ["TERN", "Tern Eds."], "to": "Tern Editions"}]
    session.right.do("mass-edit", columnName="publisher", expression="value", edits=merge)
    steps = session.poll()["steps"]
    assert [step["columns"] for step in steps] == [["title"], ["author"], [], ["publisher"]]
    assert [step["kind"] for step in steps] == ["operation", "edit", "operation", "operation"]
    assert steps[1]["together"] == [1, 3, 4]
    assert len({(step["f1_before"], step["f1_after"]) for step in steps}) == 1


def test_a_backlog_is_measured_at_once_and_loses_no_step(session):
    for row in range(6):
        session.left.edit(row, "year", "1900")
        loop.tick(session.job)
    steps = session.poll()["steps"]
    assert [len(step["together"]) for step in steps] == [5] * 6


def test_gain_from_hand_edits_of_labelled_rows_is_kept_apart(session, frames):
    left, right, labels = frames
    session.right.transform("title", STRIP_NOTES)
    before = session.poll()["f1"]
    for row in left.index[
        left["id"].isin(labels["left_id"]) & left["title"].str.contains("[", regex=False)
    ][:40]:
        session.left.edit(row, "title", left["title"][row].split(" [")[0])
    status = session.poll()
    assert status["hand_gain"] == pytest.approx(status["f1"] - before)
    assert status["hand_gain"] > 0
    session.right.edit(int(right.index[~right["id"].isin(labels["right_id"])][0]), "title", "x")
    assert not session.poll()["steps"][-1]["labelled"]


def test_a_labelled_match_whose_row_is_removed_counts_as_missed(session, frames):
    for project in (session.left, session.right):
        project.transform("title", STRIP_NOTES)
    before = session.poll()["evaluation"]
    match = frames[2].query("label == '1'").iloc[0]
    session.left.do("row-removal", where("id", match["left_id"]))
    status = session.poll()
    assert status["steps"][-1]["broken"] == [[match["left_id"], match["right_id"]]]
    assert status["evaluation"]["pairs"] == before["pairs"]
    session.left.undo()
    assert session.poll()["evaluation"] == before


@pytest.mark.parametrize("seed", range(6))
def test_records_keep_their_identity_through_any_history(open_job, frames, books, write, seed):
    rng = random.Random(seed)
    session = open_job([write("l.csv", frames[0].assign(truth=frames[0]["id"])), *books[1:]])
    left = session.left
    moves = [
        lambda: left.sort(rng.choice(["title", "author", "year"])),
        lambda: left.do("row-removal", where("truth", *rng.sample(list(frames[0]["id"]), 5))),
        lambda: left.edit(rng.randrange(50), "id", rng.choice(["", "C1001", "new"])),
        lambda: left.transform("id", '"C" + (1000 + rowIndex)'),
        lambda: left.transform("author", "value.toUppercase()"),
        lambda: left.history().past and left.undo(),
        lambda: left.history().future and left.redo(),
    ]
    for _ in range(12):
        for move in rng.choices(moves, k=rng.randint(1, 2)):
            move()
        loop.tick(session.job)
        version = session.job.version("left")
        assert version.ids == version.columns["truth"]


def test_added_rows_and_a_removed_id_column_disturb_no_record(session, frames):
    split = {"keyColumnName": "id", "mode": "separator", "separator": "&", "regex": False}
    session.left.do("multivalued-cell-split", columnName="publisher", **split)
    session.poll()
    session.left.do("column-removal", columnName="id")
    session.left.sort("title")
    session.poll()
    titles = session.job.tables(session.job.ledger.latest).left["title"]
    assert len(titles) > len(frames[0])
    assert titles[frames[0]["id"]].tolist() == frames[0]["title"].tolist()


def test_attributes_follow_their_columns(session):
    def names():
        return {row["attribute"] for row in session.poll()["ranking"]}

    session.left.do("column-rename", oldColumnName="title", newColumnName="Titel")
    assert names() == {"Titel", "author", "publisher", "year"}
    assert session.poll()["f1"] == session.first["f1"]
    session.right.do("column-removal", columnName="year")
    assert names() == {"Titel", "author", "publisher"}
    session.left.add_column("bare", "Titel", STRIP_NOTES)
    assert "bare" not in names()
    session.right.add_column("bare", "title", STRIP_NOTES)
    assert "bare" in names()
    assert session.poll()["f1"] > session.first["f1"] + 0.05
    split = {"mode": "separator", "separator": " ", "regex": False, "maxColumns": 2}
    for project in (session.left, session.right):
        project.do("column-split", columnName="author", removeOriginalColumn=True, **split)
    assert names() == {"Titel", "bare", "author 1", "author 2", "publisher"}
    session.left.undo(3)
    assert "title" in names()


def test_a_cleaned_copy_that_takes_a_columns_name_takes_its_place(session):
    session.left.add_column("copy", "title", STRIP_NOTES)
    session.left.do("column-removal", columnName="title")
    session.left.do("column-rename", oldColumnName="copy", newColumnName="title")
    status = session.poll()
    assert "title" in [row["attribute"] for row in status["ranking"]]
    assert status["f1"] > session.first["f1"]


def test_a_failing_engine_loses_no_step(session, monkeypatch):
    monkeypatch.setattr(session.measurer._engine, "prepare", lambda *_: 1 / 0)
    session.left.transform("title", RUIN)
    status = session.poll()
    assert (status["f1"], len(status["steps"])) == (None, 1)
    assert "ZeroDivisionError" in status["problem"]


def test_one_table_is_cleaned_for_its_duplicates(open_job, frames, books, write):
    session = open_job([write("all.csv", pd.concat(frames[:2])), books[2]])
    loop.start(session.job, "title")
    session.left.transform("title", STRIP_NOTES)
    loop.done(session.job)
    assert session.poll()["solutions"] == ["title"]
