import multiprocessing
import sys
import time
from dataclasses import replace

import pytest

from emclean_refine.bridge.repairs import Repairs
from emclean_refine.model.errors import JobError, RefineError
from emclean_refine.workflow import loop
from tests.support import RUIN, until

SLOW = f'command:"{sys.executable}" -c "import time; time.sleep(600)"'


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


def test_a_change_ends_the_search_and_the_next_waits_for_f1(session):
    job, repairs = session.job, Repairs(session.job)
    with job.writing() as store:  # an engine that would take ten minutes
        store.set(options=replace(job.ledger.options, engine=SLOW))
    with job.writing() as store:
        store.set(standing=job.ledger.standing | {"basis": job.ledger.basis})
    assert repairs.state("left")["searching"]
    until(multiprocessing.active_children)
    session.left.transform("author", RUIN)
    loop.tick(job)
    until(lambda: not multiprocessing.active_children(), 10)
    for _ in range(5):
        assert repairs.state("left")["searching"]
        time.sleep(0.1)
        assert not multiprocessing.active_children()


def test_a_finished_search_is_not_made_again(session, monkeypatch):
    repairs = Repairs(session.job)
    found = proposals(repairs)
    monkeypatch.setattr("emclean_refine.proposals.apart.run", None)
    session.poll()
    assert (proposals(repairs), multiprocessing.active_children()) == (found, [])
