import pytest

from emclean_refine.model.errors import JobError
from emclean_refine.workflow import loop, mirror
from emclean_refine.workflow.summary import summary
from tests.support import RUIN, STRIP_NOTES, where


def clean(session, attribute, expression):
    loop.start(session.job, attribute)
    for project in (session.left, session.right):
        project.transform(attribute, expression)
        session.poll()
    loop.done(session.job)
    return session.poll()


def ranked(status):
    return [row["attribute"] for row in status["ranking"]]


def test_an_attribute_that_raises_f1_is_a_solution_until_it_is_undone(session):
    assert ranked(session.first)[0] == "title"
    status = clean(session, "title", STRIP_NOTES)
    assert status["solutions"] == ["title"]
    assert status["rounds"][0]["gain"] == pytest.approx(status["f1"] - session.first["f1"])
    assert "title" not in ranked(status)
    session.left.undo()
    session.right.undo()
    status = session.poll()
    assert (status["solutions"], ranked(status)[0]) == ([], "title")


def test_declining_gives_the_next_attribute(session):
    loop.skip(session.job, "title")
    assert ranked(session.poll()) == ranked(session.first)[1:]


@pytest.mark.parametrize("roll_back", [True, False])
def test_a_rollback_is_offered_and_never_done_unasked(session, roll_back):
    status = clean(session, "title", RUIN)
    assert (status["rounds"][0]["verdict"], session.left.cells()["title"][0]) == ("no gain", "x")
    loop.settle(session.job, roll_back=roll_back)
    status = session.poll()
    assert (status["f1"] == session.first["f1"]) == roll_back
    assert not loop.offers(session.job.ledger)
    assert "title" not in ranked(status)


def test_an_automatic_rollback_covers_both_projects(open_job):
    session = open_job(rollback="auto")
    status = clean(session, "title", RUIN)
    assert status["rounds"][0]["verdict"] == "rolled back"
    assert session.left.history().past == session.right.history().past == []


def test_other_work_during_a_round_neither_earns_it_credit_nor_is_rolled_back(open_job):
    session = open_job(rollback="auto")
    session.right.transform("title", STRIP_NOTES)
    session.poll()
    loop.start(session.job, "year")
    session.left.transform("year", "value")
    session.poll()
    session.left.transform("title", STRIP_NOTES)
    cleaned = session.poll()["f1"]
    loop.done(session.job)
    status = session.poll()
    assert (status["solutions"], status["f1"]) == ([], cleaned)


def test_cleaning_before_start_counts(session):
    session.left.transform("title", STRIP_NOTES)
    loop.start(session.job, "title")
    loop.done(session.job)
    assert session.poll()["solutions"] == ["title"]


def test_the_budget_is_wall_clock_time_with_pause(open_job):
    session = open_job(budget=2)
    job = session.job
    session.now += 500  # reading the advice is free
    loop.start(job, "title")
    session.now += 50
    loop.pause(job, True)
    session.now += 500
    session.left.transform("title", STRIP_NOTES)
    assert session.poll()["steps"][0]["seconds"] == 50
    loop.pause(job, False)
    session.now += 100
    status = session.poll()
    assert (status["seconds"], status["solutions"]) == (120, ["title"])
    with pytest.raises(JobError, match="time is up"):
        loop.start(job, "author")
    loop.extend(job, 10)
    loop.start(job, "author")
    assert session.poll()["budget"] == 12


def test_without_enough_labels_nothing_is_judged_or_rolled_back(open_job, books, frames, write):
    four = write("four.csv", frames[2].groupby("label").head(2))
    status = clean(open_job([*books[:2], four], rollback="auto"), "title", RUIN)
    assert (status["f1"], status["rounds"][0]["verdict"]) == (None, "unjudged")
    assert "Too few labels" in status["problem"]
    assert len(status["ranking"]) == 3


def test_a_step_is_done_in_the_other_table_under_its_column_names(open_job, books, frames, write):
    right = frames[1].rename(columns={"title": "TITLE", "year": "Year"})
    session = open_job(
        [write("l.csv", frames[0].assign(shelf="A")), write("r.csv", right), books[2]]
    )
    session.left.transform("title", 'cells.year.value + cells["year"].value', where("year", "1999"))
    session.left.transform("title", RUIN, where("shelf", "B"))
    session.poll()
    assert mirror.offered(session.job.ledger) == {1}
    mirror.mirror(session.job, 1)
    expected = right["TITLE"].mask(right["Year"] == "1999", "19991999").tolist()
    assert session.right.cells()["TITLE"] == expected != right["TITLE"].tolist()
    with pytest.raises(JobError, match='"shelf", which has no partner'):
        mirror.mirror(session.job, 2)


def test_minutes_follow_the_users_pace_and_the_time_that_is_left(open_job):
    session = open_job(strategy="gain", budget=130, costs={"year": 20})
    before = {row["key"]: row for row in session.first["ranking"]}
    loop.start(session.job, "title")
    session.now += 120 * 60
    session.left.transform("title", STRIP_NOTES)
    loop.done(session.job)
    after = {row["key"]: row for row in session.poll()["ranking"]}
    assert after["author"]["minutes"] > 2 * before["author"]["minutes"]
    assert [(rows["year"]["minutes"], rows["year"]["fits"]) for rows in (before, after)] == [
        (20, True),
        (20, False),
    ]


def test_the_new_f1_is_stored_before_the_ranking_is_renewed(session):
    session.right.transform("title", STRIP_NOTES)
    loop.tick(session.job)
    session.measurer.advance()
    status = summary(session.job.ledger)
    assert (status["judged"], status["current"]) == (True, False)
    assert status["f1"] == session.poll()["f1"] > session.first["f1"]
