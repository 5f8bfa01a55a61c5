import pytest

from emclean_refine.model.errors import JobError
from tests.support import STRIP_NOTES, Project


def test_resuming_keeps_options_and_catches_up_with_changes_made_meanwhile(open_job):
    first = open_job(budget=5)
    first.close()
    first.left.transform("title", STRIP_NOTES)
    status = open_job().first
    assert (status["budget"], len(status["steps"])) == (5, 1)
    assert status["tables"] == first.first["tables"]


def test_resuming_says_that_a_file_has_changed_and_takes_new_labels(open_job, frames, books, write):
    files = [write("l.csv", frames[0]), books[1], write("labels.csv", frames[2])]
    open_job(files).close()
    write("l.csv", frames[0].head(5))
    write("labels.csv", frames[2].head(100))
    resumed = open_job(files)
    assert "l.csv has changed" in resumed.said[0]
    assert resumed.first["evaluation"]["pairs"] == 100


def test_numbered_rows_keep_their_labels_and_labels_for_another_numbering_are_not_taken(
    open_job, frames, books, write
):
    left, _, labels = frames
    numbered = labels.assign(
        left_id=labels["left_id"].map({v: k + 1 for k, v in left["id"].items()})
    )
    files = [write("l.csv", left.drop(columns="id")), books[1], write("labels.csv", numbered)]
    session = open_job(files)
    session.left.sort("title")
    assert session.poll()["f1"] == session.first["f1"]
    session.close()
    write("l.csv", left.drop(columns="id")[::-1])
    write("labels.csv", numbered.head(100))
    resumed = open_job(files)
    assert "may no longer fit" in resumed.said[-1]
    assert resumed.first["evaluation"]["pairs"] == len(labels)


def test_a_job_on_projects_changes_nothing_in_them_and_follows_an_undo_to_before_it(
    open_job, refine, frames, books
):
    left, right = (Project(refine, refine.create("mine", frame)) for frame in frames[:2])
    left.sort("author")
    left.transform("title", STRIP_NOTES)
    history = left.history()
    session = open_job([f"refine:{left.id}", f"refine:{right.id}", books[2]])
    assert (session.first["steps"], left.history()) == ([], history)
    left.undo(2)
    assert session.poll()["f1"] < session.first["f1"]
    assert session.job.version("left").ids == frames[0]["id"].tolist()


def test_a_folder_is_refused_to_a_second_bridge_and_to_other_inputs(open_job, books, refine):
    session = open_job()
    with pytest.raises(JobError, match="Another bridge"):
        open_job()
    session.close()
    with pytest.raises(JobError, match="Name another folder"):
        open_job([books[1], books[0], None])
    refine.delete(session.left.id)
    with pytest.raises(JobError, match='lacks "catalogue"'):
        open_job()
