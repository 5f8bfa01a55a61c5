"""Several things at once: the user and a rollback, two bridges, two tabs, a flood of edits."""

import contextlib
import random

from playwright.sync_api import expect

from emclean_refine.store.database import Store
from emclean_refine.store.versions import Versions
from tests.support import RUIN, STRIP_NOTES


def test_an_edit_made_at_any_moment_of_a_rollback_stays(job, relay):
    left, right = job.left, job.right
    wanted = {left: left.by_id("title"), right: right.by_id("year")}
    moments = [(change, later) for change in (1, 2, 3) for later in (0, 1)]
    for row, (change, later) in enumerate(moments):
        project, column = (left, "title") if change == 1 else (right, "year")
        left.transform("title", RUIN)
        right.transform("year", RUIN)
        right.star(row)
        ruins = [step["number"] for step in job.settled()["steps"][-3:] if step["columns"]]
        relay.once(lambda p=project, at=row, c=column: p.edit(at, c, "by hand"), change, later)
        assert "error" not in job.call("roll-back", steps=ruins)
        assert relay.sprung.wait(60)
        wanted[project][project.cells()["id"][row]] = "by hand"
        steps = job.settled()["steps"]
        assert {left: left.by_id("title"), right: right.by_id("year")} == wanted
        assert [step["state"] for step in steps if step["kind"] == "edit"] == ["kept"] * (row + 1)
        assert [steps[number - 1]["state"] for number in ruins] == ["rolled back"] * 2
    assert job.settled()["f1"] == job.true_f1()


def test_a_second_bridge_gets_neither_the_job_nor_its_projects(job, spawn):
    run = job.call("state")["run"]
    projects = [f"refine:{project.id}" for project in (job.left, job.right)]
    rivals = {
        "Another bridge is running the job": spawn(*job.words),
        "Another bridge serves these projects": spawn(
            "clean", *projects, "--url", job.refine.url, "--no-browser", "--job", "other"
        ),
    }
    for message, rival in rivals.items():
        assert rival.process.wait(120) == 2
        assert message in rival.stderr
    job.left.transform("title", STRIP_NOTES)
    assert (len(job.settled()["steps"]), job.call("state")["run"]) == (1, run)


def test_two_tabs_show_one_job_and_a_click_in_a_stale_one_does_no_harm(job, open_panel):
    one, two = (open_panel(job.address) for _ in range(2))
    start = one.score(0)
    one.press("Start")
    two.transform(RUIN)
    assert one.score(1) == two.score(1) < start
    expect(one.grid).not_to_contain_text("The ")

    held = []
    two.page.route(
        "**/extension/emclean/call?*",
        lambda route: (
            held.append(route)
            if route.request.post_data_json["action"] == "state"
            else route.continue_()
        ),
    )
    while not held:
        two.page.wait_for_timeout(50)
    one.press("Roll back step 1")
    assert one.score(2) == start
    two.press("Roll back step 1")
    two.shows("no longer in the tables")
    # Once its grid has moved on, the F1 that it has cannot be current.
    two.page.evaluate("Refine.update({everythingChanged: true})")
    expect(two.root.locator(".emclean-score.emclean-stale")).to_be_visible()


def test_200_quick_edits_are_200_steps_and_each_stored_table_is_the_true_one(job):
    rng, left = random.Random(0), job.left
    years, states = left.cells()["year"], {}
    for count in range(200):
        row = rng.randrange(40)  # some cells are edited twice within a poll
        left.edit(row, "year", f"edit {count}")
        years[row] = f"edit {count}"
        states[count] = list(years)
    status = job.settled()
    assert [step.entry for step in job.ledger().steps] == (done := left.history().done)
    assert [step["kind"] for step in status["steps"] if step["measured"]] == ["edit"] * 200
    assert status["f1"] == job.true_f1()
    with contextlib.closing(Store(job.folder)) as store:
        versions = Versions(store)
        for head in versions.heads("left") - {0}:
            assert versions.get("left", head).columns["year"] == states[done.index(head)]
