import contextlib
import re

from playwright.sync_api import expect

from tests.faults.running import full_disk, java
from tests.support import RUIN, STRIP_NOTES


def test_the_bridge_says_so_refuses_what_it_cannot_store_and_catches_up(job, open_panel):
    panel = open_panel(job.address)
    start = panel.score(0)
    job.left.transform("author", RUIN)
    panel.score(1)
    with full_disk(job.command.process.pid):
        history = job.left.history()
        assert "disk full" in job.call("roll-back", steps=[1])["error"]
        assert job.left.history() == history
        pair = [project.cells()["id"][0] for project in (job.left, job.right)]
        assert "disk full" in job.call("answer", pair=pair, label=True)["error"]
        job.left.undo()
        job.left.transform("title", STRIP_NOTES)
        panel.shows("Is the disk full?")
        expect(panel.root.locator(".emclean-score.emclean-stale")).to_be_visible()
        assert job.call("download", shape="labels", format="csv")["file"]["content"]
    assert panel.score(3) == round(100 * job.true_f1(), 1) > start
    expect(panel.root).not_to_contain_text("disk full")


def test_what_openrefine_cannot_store_leaves_no_project_half_changed(job, relay):
    job.right.transform("year", RUIN)
    job.right.star(0)
    job.settled()
    for action, details, project in (
        ("roll-back", {"steps": [1]}, job.right),
        ("write-back", {"columns": []}, job.left),
    ):
        cells = project.cells()
        with contextlib.ExitStack() as stack:
            relay.once(lambda: stack.enter_context(full_disk(java(job.refine).pid)), 2)
            answer = job.call(action, **details)
        assert re.search("OpenRefine (refused|skipped)", answer.get("error") or answer["notice"])
        assert project.cells() == cells
        assert [step["state"] for step in job.settled()["steps"]] == ["kept"] * 2
