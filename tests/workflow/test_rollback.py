import pytest

from emclean_refine.model.errors import JobError, UnreachableError
from emclean_refine.workflow import rollback
from tests.support import RUIN, where


def states(session):
    return [step["state"] for step in session.poll()["steps"] if step["state"]]


def by_id(project, column):
    cells = project.cells()
    return dict(zip(cells["id"], cells[column], strict=True))


def test_the_last_steps_are_undone_and_the_rollback_can_be_reversed(session):
    session.left.transform("title", RUIN)
    session.left.do("row-removal", where("id", "C1000"))
    ruined = session.poll()["f1"]
    rollback.roll_back(session.job, [1, 2])
    assert (states(session), session.left.history().past) == (["rolled back"] * 2, [])
    assert session.poll()["f1"] == session.first["f1"]
    rollback.reverse(session.job)
    status = session.poll()
    assert [step["kind"] for step in status["steps"][2:]] == ["rollback", "reversal"]
    assert (states(session), status["f1"]) == (["kept"] * 2, ruined)


def test_earlier_steps_are_restored_by_record_id_and_other_work_stays(session):
    right = session.right
    years = by_id(right, "year")
    assert None in years.values()
    right.transform("year", RUIN)
    session.poll()
    right.sort("title")
    right.star(2)
    right.edit(0, "year", "by hand")
    right.transform("author", "value.toUppercase()")
    session.poll()
    history, work = right.history().past, right.cells()
    rollback.roll_back(session.job, [1])
    assert by_id(right, "year") == years | {work["id"][0]: "by hand"}
    assert right.history().past[: len(history)] == history
    assert (right.starred(), right.cells()["author"]) == ([2], work["author"])
    assert states(session) == ["rolled back", *["kept"] * 4]
    rollback.reverse(session.job)
    assert (right.cells(), states(session)) == (work, ["kept"] * 5)


def test_undoing_a_rollback_in_openrefine_brings_its_steps_back(session):
    session.left.transform("title", RUIN)
    session.left.star(0)
    session.poll()
    rollback.roll_back(session.job, [1])
    session.left.undo()
    assert states(session) == ["kept", "kept"]
    session.left.redo()
    assert states(session) == ["rolled back", "kept"]


def test_a_rollback_is_reversed_even_after_new_work_erased_the_redo_list(session):
    session.left.transform("title", RUIN)
    session.poll()
    rollback.roll_back(session.job, [1])
    session.left.star(5)
    rollback.reverse(session.job)
    assert (set(session.left.cells()["title"]), session.left.starred()) == ({"x"}, [5])
    assert states(session) == ["kept", "kept"]
    rollback.roll_back(session.job, [1])
    assert session.poll()["f1"] == session.first["f1"]


def test_cells_are_restored_where_the_id_column_is_gone(session, frames):
    session.left.transform("title", RUIN)
    session.poll()
    session.left.do("column-removal", columnName="id")
    rollback.roll_back(session.job, [1])
    assert session.left.cells()["title"] == frames[0]["title"].tolist()


def test_what_cannot_be_restored_is_refused_and_nothing_changes(session):
    session.left.do("row-removal", where("id", "C1000"))
    session.poll()
    session.left.transform("title", RUIN)
    session.left.transform("title", 'value + "y"')
    session.left.star(0)
    session.poll()
    before = session.left.history()
    for number in (1, 2):
        with pytest.raises(JobError, match=f"Step {number} cannot be rolled back"):
            rollback.roll_back(session.job, [number])
    assert session.left.history() == before


def test_an_edit_that_races_the_undo_is_kept(session, frames, monkeypatch):
    session.left.transform("title", RUIN)
    session.poll()
    go_to = session.job.client.go_to

    def raced(project, entry):
        monkeypatch.undo()
        session.left.edit(0, "author", "just now")
        return go_to(project, entry)

    monkeypatch.setattr(session.job.client, "go_to", raced)
    rollback.roll_back(session.job, [1])
    cells = session.left.cells()
    assert (cells["author"][0], cells["title"]) == ("just now", frames[0]["title"].tolist())
    assert states(session) == ["rolled back", "kept"]


def test_an_interrupted_rollback_is_finished_on_resuming(open_job, monkeypatch):
    session = open_job()
    session.left.transform("title", RUIN)
    session.right.transform("title", RUIN)
    session.poll()
    go_to = session.job.client.go_to

    def dying(project, entry):
        go_to(project, entry)
        raise UnreachableError

    monkeypatch.setattr(session.job.client, "go_to", dying)
    with pytest.raises(UnreachableError):
        rollback.roll_back(session.job, [1, 2])
    session.close()
    resumed = open_job()
    assert (states(resumed), resumed.first["f1"]) == (["rolled back"] * 2, session.first["f1"])
