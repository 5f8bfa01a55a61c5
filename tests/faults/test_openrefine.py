from playwright.sync_api import expect

from emclean_refine.openrefine import launcher
from tests.faults.running import Running, java
from tests.support import STRIP_NOTES, until, where


def test_a_restart_loses_nothing_and_what_a_kill_loses_can_be_brought_back(
    spawn, books, tmp_path, open_panel, monkeypatch
):
    monkeypatch.setattr(launcher, "SAVE_MINUTES", 60)  # never, between the work and the kill
    port, workspace = launcher.free_port(), tmp_path / "own"
    with launcher.running(workspace, port) as refine:
        job = Running(spawn, tmp_path / "job", books, refine)
        job.right.transform("title", STRIP_NOTES)
        saved = job.settled()["f1"]
        panel = open_panel(job.address)
        panel.score(1)
    job.command.says("Waiting for it to come back")
    panel.shows("OpenRefine does not answer")
    expect(panel.f1).to_be_hidden()

    with launcher.running(workspace, port) as refine:
        assert panel.score(1) == round(100 * saved, 1)
        job.left.transform("title", STRIP_NOTES)
        job.left.do("row-removal", where("id", "C1000"))
        job.settled()  # or the bridge would copy the project to read the edit, and that saves it
        job.left.edit(0, "author", "by hand")
        job.left.star(2)
        cleaned, cells = job.settled()["f1"], job.left.cells()
        panel.score(5)
        java(refine).kill()

    with launcher.running(workspace, port):
        panel.shows("has lost 4 steps")
        assert panel.score(6) == round(100 * saved, 1) < round(100 * cleaned, 1)
        panel.press("Bring back the lost work")
        assert (job.left.cells(), job.left.starred()) == (cells, [2])
        assert panel.score(10) == round(100 * cleaned, 1)
        expect(panel.root).not_to_contain_text("has lost")


def test_a_deleted_project_ends_the_job_and_its_labels_and_recipe_stay(job, cli, tmp_path, frames):
    job.right.transform("title", STRIP_NOTES)
    job.settled()
    job.refine.delete(job.right.id)
    [fault] = until(lambda: job.call("state")["faults"])
    assert f"no project {job.right.id} any more. The job cannot go on." in fault
    history = job.left.history()
    assert "no project" in job.call("roll-back", steps=[1])["error"]
    assert (job.left.history(), job.command.close()) == (history, 0)

    cli("export-labels", "--job", job.folder, "--out", "labels.csv")
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == len(frames[2]) + 1
    cli("recipe", "--job", job.folder, "--out", "recipe.json")
    assert "core/text-transform" in (tmp_path / "recipe.json").read_text()
