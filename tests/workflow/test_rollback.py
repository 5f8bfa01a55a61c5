import contextlib
import itertools

import pytest

from emclean_refine.model.errors import JobError
from emclean_refine.workflow import loop, rollback
from tests.support import RUIN, where


def states(session):
    return [step["state"] for step in session.poll()["steps"] if step["state"]]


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
    years = right.by_id("year")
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
    assert right.by_id("year") == years | {work["id"][0]: "by hand"}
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


def cut_short(job, monkeypatch, moment):
    """Fail just before the job's nth write to its store, or just after that change to a project."""
    moments = itertools.count(1)
    writing, post = job.writing, job.client.post

    def reached():
        if next(moments) == moment:
            raise KeyboardInterrupt

    def posting(command, *more, **form):
        answer = post(command, *more, **form)
        if command in ("apply-operations", "undo-redo"):
            reached()
        return answer

    monkeypatch.setattr(job, "writing", lambda: reached() or writing())
    monkeypatch.setattr(job.client, "post", posting)


@pytest.mark.parametrize("moment", range(2, 9))
def test_a_rollback_and_its_reversal_are_finished_wherever_they_were_cut(
    session, monkeypatch, moment
):
    job, left, right = session.job, session.left, session.right

    def tables():
        return left.cells()["title"], right.cells()["year"]

    clean = tables()
    left.transform("title", RUIN)
    right.transform("year", RUIN)
    right.star(0)
    loop.tick(job)
    ruined = tables()
    for begin, expected in (
        (lambda: rollback.roll_back(job, [1, 2]), clean),
        (lambda: rollback.reverse(job), ruined),
    ):
        cut_short(job, monkeypatch, moment)
        with contextlib.suppress(KeyboardInterrupt):
            begin()
        monkeypatch.undo()
        left.star(moment)
        loop.tick(job)
        assert tables() == expected
    kinds = [step.kind for step in job.ledger.steps]
    assert sorted(kinds[3:]) == ["operation"] * 2 + ["reversal"] * 2 + ["rollback"] * 2
    assert len(job.ledger.kept(job.ledger.steps)) == 5
