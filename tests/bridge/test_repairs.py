import pytest

from emclean_refine.bridge.repairs import Repairs
from emclean_refine.model.errors import JobError, RefineError
from tests.support import until


def proposals(repairs):
    state = until(lambda: not (s := repairs.state("left"))["searching"] and s)
    assert state["problem"] is None
    return state["proposals"]


def test_hand_edits_become_a_proposal_that_goes_stale_with_the_tables(session):
    authors = session.left.cells()["author"]
    for row in (0, 10):
        session.left.edit(row, "author", " ".join(authors[row].split(", ")[::-1]))
    session.poll()
    repairs = Repairs(session.job)
    [rule] = [each for each in proposals(repairs) if "2 of your edits" in each["description"]]
    repairs.apply([rule["id"]])
    assert session.left.cells()["author"] == [" ".join(a.split(", ")[::-1]) for a in authors]
    with pytest.raises(JobError, match="have changed"):
        repairs.apply([rule["id"]])


def test_a_repair_that_fails_in_one_project_is_taken_back_in_the_other(session, monkeypatch):
    repairs, client = Repairs(session.job), session.job.client
    first, real = proposals(repairs)[0], client.apply

    def refusing(project, operation):
        if project == session.right.id:
            raise RefineError("Out of memory.")
        return real(project, operation)

    monkeypatch.setattr(client, "apply", refusing)
    with pytest.raises(RefineError):
        repairs.apply([first["id"]])
    assert session.left.history().done == []
    assert len(session.left.history().undone) == 1
